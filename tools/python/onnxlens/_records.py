"""Small results: dicts with the keys of the command's JSON."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    import numpy as np


class DType(str):
    """numpy's name for an element type, such as "float32". Getting one does not import numpy.

    numpy takes it wherever it takes a dtype, and it equals that dtype: `info.dtype == np.float32`.
    """

    __slots__ = ()

    def numpy(self) -> np.dtype[Any]:
        """The dtype itself; from ml_dtypes for bfloat16 and the smaller types."""
        from ._arrays import dtype_named

        return dtype_named(str(self))

    def __eq__(self, other: object) -> bool:
        numpy = sys.modules.get("numpy")
        if numpy and isinstance(other, type | numpy.dtype):
            try:
                other = numpy.dtype(other).name
            except TypeError:  # An abstract type, such as np.floating.
                return False
        return str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Escaped(str):
    """Text that is not UTF-8. Passed back as a name, it stands for the bytes that the model has."""

    _stored: bytes


def escaped(stored: bytes) -> Escaped:
    text = Escaped(stored.decode(errors="backslashreplace"))
    text._stored = stored
    return text


class Record(dict[str, "Any"]):
    """A dict whose keys can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__} has no {name!r}; it has {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self)]


class ValueInfo(Record):
    """The type of an input, an output or another value."""

    shape: list[int | str | None] | None
    """A size, a name or None for each axis. None if the rank is unknown, or this is not a tensor."""
    type: str
    """As ONNX Runtime spells it: "tensor(float)"."""
    dtype: DType | None
    """None if this is not a tensor."""


def value_info(shape: list[int | str | None] | None, type: str, dtype: str | None) -> ValueInfo:
    return ValueInfo(shape=shape, type=type, dtype=None if dtype is None else DType(dtype))
