"""Results of analyses: the command's JSON, which prints as the command's text."""

from __future__ import annotations

from _collections_abc import Mapping  # Python has loaded this at its start, unlike `collections`.

from . import _core
from ._errors import InvalidModelError
from ._picture import Picture
from ._records import Record, ValueInfo, value_info
from ._stamp import check_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from typing_extensions import Unpack

    from ._options import DrawOptions, Format, Path


class Report(Record):
    """What the command gives with `--json`, as a dict whose keys are attributes too. It prints as the command does."""

    def __init__(self, forms: tuple[str, str]) -> None:
        import json

        super().__init__(json.loads(forms[0], object_hook=Record))
        self._text = forms[1].rstrip("\n")

    def __repr__(self) -> str:
        return self._text


class Cost(Report):
    """Parameters, multiply-accumulates and memory."""

    parameters: int
    macs: int
    weight_bytes: int
    peak_activation_bytes: int
    assumed: dict[str, int]
    """The sizes taken for dimensions that were left unbound."""
    rows: list[Record]
    uncosted: list[Record]
    contradictions: list[Record]
    """Nodes that cannot run on the shapes that reach them."""


class Finding(Record):
    severity: str
    """error, warning or note."""
    code: str
    message: str
    advice: str
    node: int | list[int | str] | None
    """An index in the main graph, or a path into a body or function."""
    tensors: list[str]


class Findings(Report):
    """What `check` or `lint` found. It is true if it is `ok`."""

    ok: bool
    findings: list[Finding]
    counts: dict[str, int]

    def __init__(self, forms: tuple[str, str]) -> None:
        super().__init__(forms)
        self["findings"] = [Finding(each) for each in self["findings"]]

    def __bool__(self) -> bool:
        return self.ok

    def raise_on_failure(self) -> None:
        """Raises `InvalidModelError` with the findings, unless all is `ok`."""
        if not self.ok:
            raise InvalidModelError(self._text)


class Change(Record):
    kind: str
    """input, output, opset, metadata, node, attribute, weight or rename."""
    name: str
    message: str


class Diff(Report):
    """What changed from one model to another. It is true if anything did."""

    same: bool
    changes: list[Change]

    def __init__(self, before: _core.Model, after: _core.Model, weights: bool) -> None:
        check_files(before, after)
        comparison = _core.Comparison(before, after, weights)
        super().__init__(comparison.report())
        self["changes"] = [Change(each) for each in self["changes"]]
        self._comparison = comparison
        self._models = before, after

    def __bool__(self) -> bool:
        return not self.same

    def __getstate__(self) -> dict[str, str]:
        """A copy has no models to draw."""
        return {"_text": self._text}

    def draw(self, path: Path | None = None, format: Format | None = None, **options: Unpack[DrawOptions]) -> Picture:
        """Draws the second model with the changes marked. The arguments are those of `Model.draw`."""
        check_files(*self._models)
        return Picture(*self._comparison.draw(path=path, format=format, **options))


class Shapes(Mapping[str, ValueInfo]):
    """The inferred type of every tensor, by name."""

    def __init__(self, text: str) -> None:
        import json

        report = json.loads(text)
        self._tensors: dict[str, dict[str, Any]] = report["tensors"]
        self.contradictions = [Record(each) for each in report["contradictions"]]
        """Nodes that cannot run on their inputs, and declarations that are wrong."""
        self.unknown_operators: list[str] = report["unknown_operators"]
        """Those without a shape rule."""

    def __getitem__(self, name: str) -> ValueInfo:
        entry = self._tensors[name]
        facts = _core.type_facts(entry["dtype"] or "")
        spelled = entry.get("type") or (f"tensor({facts[0]})" if facts else "unknown")
        return value_info(entry["shape"], spelled, entry["dtype"])

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)

    def __repr__(self) -> str:
        return f"<Shapes of {len(self):,} tensors>"
