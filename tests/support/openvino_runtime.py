"""The OpenVINO runtime through its C interface, which conda-forge's libopenvino has without headers."""

import ctypes
import sys
from pathlib import Path


class Dimension(ctypes.Structure):
    _fields_ = [("least", ctypes.c_int64), ("most", ctypes.c_int64)]


class PartialShape(ctypes.Structure):
    _fields_ = [("rank", Dimension), ("dims", ctypes.POINTER(Dimension))]


# The start of ov_element_type_e.
DTYPES = ["unknown", "bool", "bfloat16", "float16", "float32", "float64", "int4", "int8", "int16", "int32", "int64"]


def library_path() -> Path | None:
    """The library in the environment of the running Python."""
    return min(Path(sys.prefix, "lib").glob("libopenvino_c.so.*"), default=None)


class Runtime:
    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library))
        self.core = self.get("ov_core_create", ctypes.c_void_p())

    def get(self, function, result, *arguments):
        """Calls a function whose last argument receives the result."""
        status = getattr(self.library, function)(*arguments, ctypes.byref(result))
        if status != 0:
            self.library.ov_get_last_err_msg.restype = ctypes.c_char_p
            raise RuntimeError(f"{function}: {self.library.ov_get_last_err_msg().decode()}")
        return result

    def read_model(self, path: Path) -> ctypes.c_void_p:
        return self.get("ov_core_read_model", ctypes.c_void_p(), self.core, bytes(path), None)

    def ports(self, model: ctypes.c_void_p, side: str) -> list[tuple[str, str, list[tuple[int, int]]]]:
        """The name, dtype and bounds of each "input" or "output". An open upper bound is -1."""
        found = []
        for index in range(self.get(f"ov_model_{side}s_size", ctypes.c_size_t(), model).value):
            port = self.get(f"ov_model_const_{side}_by_index", ctypes.c_void_p(), model, ctypes.c_size_t(index))
            name = self.get("ov_port_get_any_name", ctypes.c_char_p(), port).value.decode()
            dtype = DTYPES[self.get("ov_port_get_element_type", ctypes.c_int(), port).value]
            shape = self.get("ov_port_get_partial_shape", PartialShape(), port)
            found.append((name, dtype, [(max(d.least, 0), d.most) for d in shape.dims[: shape.rank.least]]))
        return found
