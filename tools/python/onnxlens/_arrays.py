"""Between tensors and numpy arrays. Only this module imports numpy, and it is imported on first use."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import UsageError

try:
    import numpy as np
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("arrays need numpy: pip install numpy ml_dtypes", name="numpy") from missing

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def dtype_named(name: str) -> np.dtype[Any]:
    if name in np.sctypeDict:
        return np.dtype(name)
    if _core.type_facts(name) is None:
        raise UsageError(f"numpy has no type for {name}")
    try:
        scalar: type[np.generic] = getattr(importlib.import_module("ml_dtypes"), name)
    except ModuleNotFoundError as missing:
        raise ModuleNotFoundError(f"{name} needs ml_dtypes: pip install ml_dtypes", name="ml_dtypes") from missing
    return np.dtype(scalar)


def array_of(tensor: _core.Tensor, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
    tensor._stamp.check_tensor(tensor)
    held_as, elements = tensor._elements()
    array = np.array(elements, object) if held_as == "object" else np.frombuffer(elements, dtype_named(held_as))
    # OpenVINO's nf4, uint1, uint3 and uint6 have no dtype, and stay widened.
    if held_as != tensor.dtype and _core.type_facts(tensor.dtype):
        array = array.astype(tensor.dtype.numpy())
    array.flags.writeable = False
    array = array.reshape(tensor.shape)
    return np.array(array, dtype) if copy else np.asarray(array, dtype)


def type_name(dtype: Any) -> str:
    found = np.dtype(dtype)
    return "object" if found.kind in "OSUT" else found.name


def encode(values: ArrayLike) -> tuple[str, tuple[int, ...], bytes | list[Any]]:
    """The name of the type, the shape, and the elements as ONNX stores them."""
    array = np.asarray(values)
    name = type_name(array.dtype)
    facts = _core.type_facts(name)
    if facts is None:
        raise UsageError(f"ONNX has no type {name}")
    if name == "object":
        return name, array.shape, array.ravel().tolist()
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    bits = facts[1]
    if bits >= 8:
        return name, array.shape, array.tobytes()
    low_bits = np.unpackbits(array.reshape(-1, 1).view(np.uint8), axis=1, count=bits, bitorder="little")
    return name, array.shape, np.packbits(low_bits, bitorder="little").tobytes()


class Weights(Mapping[str, "NDArray[Any]"]):
    """Makes each array when it is asked for."""

    def __init__(self, tensors: Mapping[str, _core.Tensor]) -> None:
        self._tensors = tensors

    def __getitem__(self, name: str) -> NDArray[Any]:
        return array_of(self._tensors[name])

    def __contains__(self, name: object) -> bool:
        return name in self._tensors

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)

    def __repr__(self) -> str:
        return f"<{len(self):,} weights>"
