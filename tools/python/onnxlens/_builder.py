"""Making models."""

from __future__ import annotations

from . import _core
from ._attributes import attribute, tensor
from ._errors import UsageError
from ._model import Model, open

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, overload

    from numpy.typing import ArrayLike, DTypeLike

    Shape = Sequence[int | str | None]


def _type_name(dtype: DTypeLike) -> str:
    if isinstance(dtype, str):
        return dtype
    from ._arrays import type_name

    return type_name(dtype)


def tensor_type(shape: Shape | None, dtype: DTypeLike = "float32") -> _core.Type:
    """`shape` has a size, a name or None for each axis; it is None if the rank is unknown."""
    return _core.tensor_type(_type_name(dtype), shape)


def sequence_type(element: _core.Type) -> _core.Type:
    return _core.sequence_type(element)


def optional_type(element: _core.Type) -> _core.Type:
    return _core.optional_type(element)


def map_type(key: DTypeLike, value: _core.Type) -> _core.Type:
    return _core.map_type(_type_name(key), value)


def _type_of(shape: Shape | _core.Type | None, dtype: DTypeLike) -> _core.Type:
    return shape if isinstance(shape, _core.Type) else tensor_type(shape, dtype)


def _standard_opset(opset: int | None, opsets: dict[str, int]) -> int:
    """Takes the standard's domain, by either of its names, out of `opsets`."""
    versions = {each for each in (opset, opsets.pop("", None), opsets.pop("ai.onnx", None)) if each is not None}
    if len(versions) > 1:
        raise UsageError(f"ai.onnx is given the opsets {' and '.join(map(str, sorted(versions)))}")
    return versions.pop() if versions else 17


class GraphBuilder:
    """Builds a graph. Each method returns the name of what it adds, to pass to the next.

    graph = GraphBuilder()
    x = graph.input("x", ["batch", 3])
    graph.output(graph.node("Relu", [x]))
    graph.build().save("relu.onnx")

    It writes what it is told, valid or not; `Model.check` says which.
    """

    def __init__(self, name: str = "graph") -> None:
        self._draft = _core.GraphDraft(name)
        self._names: set[str] = set()
        self._has_untyped_output = False

    def subgraph(self, name: str = "body") -> GraphBuilder:
        """A builder for the body of an If, Loop or Scan. The names that it makes up differ from this graph's."""
        body = GraphBuilder(name)
        body._names = self._names
        return body

    def input(self, name: str, shape: Shape | _core.Type | None = None, dtype: DTypeLike = "float32") -> str:
        """`shape` is as for `tensor_type`, or a whole type such as a `sequence_type`."""
        self._draft.input(name, _type_of(shape, dtype))
        self._names.add(name)
        return name

    def output(self, name: str, shape: Shape | _core.Type | None = None, dtype: DTypeLike | None = None) -> str:
        """Without `shape` and `dtype`, both are inferred."""
        untyped = shape is None and dtype is None
        self._draft.output(name, None if untyped else _type_of(shape, "float32" if dtype is None else dtype))
        self._has_untyped_output |= untyped
        return name

    def initializer(self, name: str, values: ArrayLike) -> str:
        """A weight with the array's type and shape."""
        self._draft.initializer(name, tensor(values))
        self._names.add(name)
        return name

    if TYPE_CHECKING:

        @overload
        def node(self, op: str, inputs: str | Iterable[str], outputs: str | None = None, **attributes: Any) -> str: ...
        @overload
        def node(self, op: str, inputs: str | Iterable[str], outputs: list[str], **attributes: Any) -> list[str]: ...

    def node(self, op: str, inputs: str | Iterable[str], outputs: Any = None, **attributes: Any) -> Any:
        """Adds a node, and returns `outputs`: a name, a list of names, or by default one name that it makes up.

        The keywords `name` and `domain` are the node's own. The rest are its attributes: numbers, strings, lists of
        them, arrays, types and builders. One that is None is left out.
        """
        name, domain = attributes.pop("name", ""), attributes.pop("domain", "")
        encoded = [
            attribute(key, value, _core.standard_kind(domain, op, key), strict=False)
            for key, value in attributes.items()
            if value is not None
        ]
        if outputs is None:
            outputs = self._new_name(op)
        self._draft.node(op, inputs, outputs, encoded, name, domain)
        self._names.update([outputs] if isinstance(outputs, str) else outputs)
        return outputs

    def _new_name(self, op: str) -> str:
        number = len(self._names)
        while f"{op}_{number}" in self._names:
            number += 1
        return f"{op}_{number}"

    def build(
        self,
        *,
        opset: int | None = None,
        ir_version: int = 8,
        opsets: Mapping[str, int] | None = None,
        functions: Mapping[str, GraphBuilder] | None = None,
        metadata: Mapping[str, str] | None = None,
        producer_name: str = "onnxlens",
        producer_version: str = "",
    ) -> Model:
        """The model, in memory.

        `opsets` has a version for each domain. That of ai.onnx may be given as `opset`, and is 17 by default.
        `functions` has a body for each "domain.Name", whose initializers become Constant nodes.
        """
        others = dict(opsets or {})
        opset = _standard_opset(opset, others)
        bodies = {name.rpartition(".")[::2]: body._draft for name, body in (functions or {}).items()}
        header = {"metadata": metadata, "producer_name": producer_name, "producer_version": producer_version}
        model = open(self._draft.encode(opset, ir_version, opsets=others, functions=bodies, **header))
        return model.edit(store_shapes=True).to_model() if self._has_untyped_output else model
