"""Edits. They are planned on a model's structure; the weights stay where they are until the plan is saved."""

from __future__ import annotations

import os

from . import _core
from ._attributes import attribute
from ._errors import UsageError
from ._reports import Report
from ._stamp import check_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any, TypeVar

    from typing_extensions import Unpack

    from ._model import Model
    from ._options import Changes, Dims, Names, Path, Sizes, Source, WeightPlace

    Step = Callable[[_core.Plan], tuple[str, str] | None]
    T = TypeVar("T")


def _flattened(nested: Mapping[Any, Mapping[Any, Any]], example: str) -> dict[tuple[Any, Any], Any]:
    try:
        return {(outer, inner): value for outer, each in nested.items() for inner, value in each.items()}
    except AttributeError:
        raise TypeError(f"expected a dict of dicts, as in {example}") from None


def _typed(plan: _core.Plan, attributes: Mapping[Any, Mapping[str, object]]) -> dict[Any, _core.Attribute | None]:
    entries = _flattened(attributes, 'attributes={"conv1": {"strides": [2, 2]}}')
    return {
        (node, name): None if value is None else attribute(name, value, plan.attribute_kind(node, name), strict=True)
        for (node, name), value in entries.items()
    }


def _for_library(changes: Changes) -> dict[str, Any]:
    """A copy that later changes to the caller's lists and dicts do not reach."""
    flat = _snapshot(changes)
    if dynamic := changes.get("dynamic"):
        flat["dynamic"] = _flattened(dynamic, 'dynamic={"input": {0: "batch"}}')
    if weights := changes.get("weights"):
        from ._arrays import encode

        flat["weights"] = {name: encode(array) for name, array in weights.items()}
        if any(dtype == "object" for dtype, _, _ in flat["weights"].values()):
            raise UsageError("a new weight holds numbers, not strings")
    return flat


def _snapshot(keywords: Mapping[str, Any]) -> dict[str, Any]:
    def copy(value: Any) -> Any:
        if hasattr(value, "items"):
            return {key: copy(item) for key, item in value.items()}
        return list(value) if isinstance(value, list | set) or hasattr(value, "__next__") else value

    return {name: copy(value) for name, value in keywords.items()}


class Editable:
    """What a `Model` and a `Plan` have in common. Each edit gives a new plan, and leaves its source as it is."""

    def _plan(self) -> Plan:
        raise NotImplementedError

    def edit(self, **changes: Unpack[Changes]) -> Plan:
        """Small changes. Renames are made last, so every name in one call is a name of the source.

        The model: `metadata` (None removes an entry), `producer_name`, `producer_version`, `model_version`,
            `doc_string`, `strip_traces`.
        Nodes, each by its name or index: `rename_nodes`, `unique_node_names`, `sort`, and
            `attributes={"conv1": {"strides": [2, 2], "pads": None}}`.
        Tensors: `rename={"old": "new"}`, `add_outputs`, `drop_outputs`, `add_inputs`, `drop_inputs`, `freeze_weights`.
        Shapes: `types={"x": "float32[batch,3]"}`, `dims={"batch": 1}`, `shapes={"x": [1, 3]}`,
            `dynamic={"x": {0: "batch"}}`, `store_shapes`.
        Weights: `weights={"w": array}`, `scale={"w": 0.5}`.
        """
        keywords = _for_library(changes)
        source = self._plan()
        if attributes := changes.get("attributes"):
            keywords["attributes"] = source._use(lambda plan: _typed(plan, attributes))
        return source._then(lambda plan: plan.apply(**keywords))

    def extract(
        self,
        from_: Names | None = None,
        to: Names | None = None,
        *,
        nodes: Names | Iterable[int] | None = None,
        blocks: Names | None = None,
        types: Mapping[str, str] | None = None,
    ) -> Plan:
        """The part between the tensors `from_` and `to`; or these nodes; or these blocks of the diagram."""
        keywords = _snapshot({"from_": from_, "to": to, "nodes": nodes, "blocks": blocks, "types": types})
        return self._plan()._then(lambda plan: plan.extract(**keywords))

    def merge(
        self,
        other: Model | Plan | Source,
        connect: Mapping[str, str] | Iterable[tuple[str, str]] = (),
        *,
        by_name: bool = False,
        keep_outputs: bool = False,
        prefix: str = "b_",
    ) -> Plan:
        """Adds another model. `connect` pairs outputs of this one with inputs of the other."""
        from ._model import as_model

        pairs = list(connect.items() if hasattr(connect, "items") else connect)
        keywords = {"connect": pairs, "by_name": by_name, "keep_outputs": keep_outputs, "prefix": prefix}
        model = as_model(other)._readable()
        return self._plan()._then(lambda plan: plan.merge(model, **keywords), model)

    def simplify(
        self,
        *,
        passes: Names | None = None,
        skip: Names | None = None,
        freeze_weights: bool = False,
        dims: Dims | None = None,
        shapes: Sizes | None = None,
    ) -> Plan:
        """An equivalent graph with fewer nodes. The plan's `report` says what changed."""
        start = self.edit(freeze_weights=freeze_weights, dims=dims or {}, shapes=shapes or {})
        keywords = _snapshot({"passes": passes, "skip": skip})
        return start._then(lambda plan: plan.simplify(**keywords))

    def save(self, path: Path, *, weights: WeightPlace = "keep") -> list[str]:
        """Writes the model whole or not at all, and returns the data files that it wrote beside it.

        `path` may be the source itself. `weights` says where those above 1 KiB go: "keep" them as they are, to an
        "external" file, "inline" into the model, or "strip" them.
        """
        file = os.fsdecode(path)
        return self._plan()._use(lambda plan: plan.save(file, weights))

    def to_bytes(self) -> bytes:
        """The encoded model with its external data inside, for `onnx.load_from_string` or a runtime's session."""
        return self._plan()._use(_core.Plan.to_bytes)


class Plan(Editable):
    """A model as it will be once it is saved. Edits make one."""

    def __init__(self, sources: tuple[_core.Model, ...], steps: tuple[Step, ...] = ()) -> None:
        self._sources = sources  # The model, and those that were merged into it.
        self._steps = steps
        # The library's plan changes in place. So whoever needs it takes it away, and the next one makes it anew.
        self._ready: list[_core.Plan] = []
        self.report: Report | None = None
        """What the latest `simplify` changed."""

    def _plan(self) -> Plan:
        return self

    def _take(self) -> _core.Plan:
        check_files(*self._sources)
        try:
            return self._ready.pop()
        except IndexError:
            plan = _core.Plan(self._sources[0])
        for step in self._steps:
            step(plan)
        return plan

    def _then(self, step: Step, *sources: _core.Model) -> Plan:
        plan = self._take()
        forms = step(plan)
        changed = Plan((*self._sources, *sources), (*self._steps, step))
        changed._ready.append(plan)
        changed.report = Report(forms) if forms else self.report
        return changed

    def _use(self, job: Callable[[_core.Plan], T]) -> T:
        plan = self._take()
        result = job(plan)
        self._ready.append(plan)
        return result

    def to_model(self) -> Model:
        """The result as a model in memory, weights included."""
        from ._model import open

        return open(self.to_bytes())

    def __repr__(self) -> str:
        return "<Plan: not saved until you call save(path)>"
