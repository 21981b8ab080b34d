"""From Python values to attributes, for the builder and for edits. Kinds have ONNX's names: "float", "ints"."""

from __future__ import annotations

from . import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from numpy.typing import ArrayLike

_FLOAT_LIMIT = 2.0**128 - 2.0**103  # From here on, a float32 is infinite.
_PLAIN_KINDS = ("int", "ints", "float", "floats", "string", "strings")


def tensor(values: ArrayLike) -> _core.TensorSpec:
    from ._arrays import encode

    return _core.tensor_spec(*encode(values))


def _item(value: Any) -> tuple[str, Any]:
    """The kind of a single value, and what the library takes for it."""
    from ._builder import GraphBuilder

    if isinstance(value, str | bytes):
        return "string", value
    if hasattr(value, "item") and not hasattr(value, "__len__"):  # A numpy scalar, unlike an array of rank 0.
        value = value.item()
    if isinstance(value, int | float) and _FLOAT_LIMIT <= abs(value) < float("inf"):
        raise TypeError("a float has 32 bits")
    if isinstance(value, int):
        return "int", int(value)
    if isinstance(value, float):
        return "float", value
    if isinstance(value, GraphBuilder):
        return "graph", value._draft
    if isinstance(value, _core.Type):
        return "type_proto", value
    if hasattr(value, "__array__"):
        return "tensor", tensor(value)
    raise TypeError(f"ONNX has no kind for a {type(value).__name__} here")


def _sorted_into_kind(value: Any, expected: str) -> tuple[str, Any]:
    if expected in _PLAIN_KINDS and hasattr(value, "__array__"):
        value = value.__array__().tolist()
    if not isinstance(value, list | tuple | range):
        return _item(value)
    items = [_item(each) for each in value]
    if not items:
        return expected if expected.endswith("s") else "ints", []
    kinds = {kind for kind, _ in items}
    if kinds == {"int", "float"}:
        kinds = {"float"}
    if len(kinds) > 1:
        raise TypeError("a list holds one kind")
    return f"{kinds.pop()}s", [each for _, each in items]


def attribute(name: str, value: Any, expected: str, *, strict: bool) -> _core.Attribute:
    """The kind follows the value's type, but integers become floats, and arrays lists, where those are `expected`.

    `expected` may be "unknown". If it is not, `strict` refuses any other kind.
    """
    try:
        kind, held = _sorted_into_kind(value, expected)
        if (kind, expected) in (("int", "float"), ("ints", "floats")):
            kind = expected
        if strict and expected not in (kind, "unknown"):
            raise TypeError(f"its kind is {expected}, not {kind}")
        return _core.attribute(name, kind, held)
    except TypeError as misfit:
        raise TypeError(f"attribute {name} cannot hold {value!r}: {misfit}") from None
