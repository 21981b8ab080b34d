"""Opening a model, and all that can be asked of one."""

from __future__ import annotations

import os

from . import _core
from ._errors import Error, FileError, MissingFileError, UsageError, warn
from ._picture import Picture
from ._plan import Editable, Plan
from ._reports import Cost, Diff, Findings, Report, Shapes
from ._stamp import Stamp, check_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any, Literal

    from numpy.typing import NDArray
    from typing_extensions import Self, Unpack

    from ._options import Dims, DrawOptions, Format, Limits, Names, Path, Sizes, Source
    from ._records import ValueInfo


class Model(Editable):
    """An open model; `onnxlens.open` gives one. It never changes, so several threads may use it."""

    path: str | None
    """As it was given to `open`; None for a model in memory."""
    format: str
    """onnx or openvino."""
    ir_version: int | None
    opsets: dict[str, int]
    """By domain; the standard's own is "ai.onnx"."""
    producer_name: str
    producer_version: str
    model_version: int
    domain: str
    doc_string: str
    metadata: dict[str, str]

    def __init__(self, core: _core.Model, path: str | None) -> None:
        self._core: _core.Model | None = core
        self._made: dict[str, Any] = {}
        self.path = path
        vars(self).update(core.header())

    def _checked(self) -> _core.Model:
        if self._core is None:
            raise UsageError("the model is closed")
        self._core.stamp.check()
        return self._core

    def _readable(self) -> _core.Model:
        """For a job that may read external data too."""
        core = self._checked()
        check_files(core)
        return core

    def _part(self, name: str) -> Any:
        core = self._checked()
        if name not in self._made:
            self._made[name] = getattr(core, name)()
        return self._made[name]

    def _plan(self) -> Plan:
        return Plan((self._checked(),))

    def close(self) -> None:
        """Lets go of the file. Nodes, arrays and plans that were taken from the model stay valid."""
        self._core = None
        self._made = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # What it holds.

    @property
    def graph(self) -> _core.Graph:
        """The main graph."""
        graph: _core.Graph = self._part("graph")
        return graph

    @property
    def inputs(self) -> dict[str, ValueInfo]:
        """What a caller must feed, as the file declares it: inputs that have an initializer are left out."""
        return self._checked().inputs()

    @property
    def outputs(self) -> dict[str, ValueInfo]:
        """As the file declares them."""
        return self.graph.outputs

    @property
    def nodes(self) -> tuple[_core.Node, ...]:
        """Those of the main graph, in the file's order. A body is an attribute of its node."""
        return self.graph.nodes

    @property
    def functions(self) -> dict[str, _core.Graph]:
        """The body of each function, by "domain.name"."""
        return self._checked().functions()

    @property
    def operators(self) -> dict[str, int]:
        """How many nodes use each operator, the commonest first. Bodies and functions count once."""
        return dict(self._part("totals")["operators"])

    @property
    def parameters(self) -> int:
        """The elements of the weights, without scalars and int64, bool and string tensors."""
        return int(self._part("totals")["parameters"])

    @property
    def tensors(self) -> Mapping[str, _core.Tensor]:
        """The name, type, shape and size of each weight: initializers and the tensors of Constant nodes."""
        from types import MappingProxyType

        return MappingProxyType(self._part("tensors"))

    @property
    def weights(self) -> Mapping[str, NDArray[Any]]:
        """Each of the `tensors` as a read-only array. It is a view of the file, and keeps that mapped."""
        from ._arrays import Weights

        return Weights(self.tensors)

    def find_nodes(
        self, *, op: Names | None = None, name: Names | None = None, tensor: Names | None = None
    ) -> list[_core.Node]:
        """The nodes of all graphs and functions that pass the filters. `*` and `?` are wild."""
        return self._checked().find_nodes(op=op, name=name, tensor=tensor)

    def producer_of(self, tensor: str) -> _core.Node | None:
        """The node that writes a tensor of the main graph; None for an input or initializer."""
        return self._checked().producer_of(tensor)

    def consumers_of(self, tensor: str) -> list[_core.Node]:
        """The nodes that read a tensor of the main graph."""
        return self._checked().consumers_of(tensor)

    # What follows from it.

    def info(self) -> Report:
        """The summary."""
        return Report(self._readable().info())

    def shapes(self, *, dims: Dims | None = None, shapes: Sizes | None = None, fresh: bool = False) -> Shapes:
        """Infers every tensor's type and shape.

        `dims={"batch": 1}` and `shapes={"input": [1, 3, 224, 224]}` bind dynamic dimensions. `fresh` ignores the
        shapes that the file stores for all but its inputs.
        """
        return Shapes(self._readable().shapes(dims=dims, shapes=shapes, fresh=fresh))

    def cost(
        self,
        by: Literal["op", "block", "node"] = "op",
        *,
        depth: int = 3,
        dims: Dims | None = None,
        shapes: Sizes | None = None,
        profile: Path | None = None,
    ) -> Cost:
        """Counts parameters, multiply-accumulates and memory. `profile` adds a runtime's measured times."""
        return Cost(self._readable().cost(by=by, depth=depth, dims=dims, shapes=shapes, profile=profile))

    def weight_stats(self, name: Names | None = None, *, bins: int = 0) -> Report:
        """Reads the weights, or those that fit `name`, for their range, mean, deviation, zeros and NaNs."""
        return Report(self._readable().weight_stats(name=name, bins=bins))

    def check(self, *, full: bool = False, max_findings: int = 100) -> Findings:
        """Whether it is valid ONNX. `full` also infers types and shapes, and checks those."""
        return Findings(self._readable().check(full=full, max_findings=max_findings))

    def lint(
        self,
        target: Path | Iterable[Path] | None = None,
        *,
        ignore: Names | None = None,
        fail_on: Literal["note", "warning", "error"] = "error",
        dims: Dims | None = None,
        shapes: Sizes | None = None,
        max_findings: int = 100,
    ) -> Findings:
        """Advice for deployment. `target` is a runtime, such as "tensorrt", or a file that lists operators."""
        options = {"ignore": ignore, "fail_on": fail_on, "dims": dims, "shapes": shapes, "max_findings": max_findings}
        return Findings(self._readable().lint(target=target, **options))

    def diff(self, other: Model | Plan | Source, *, weights: bool = True) -> Diff:
        """What changed from this model to the other. `weights=False` compares the structure alone."""
        return Diff(self._checked(), as_model(other)._checked(), weights)

    # Pictures.

    def draw(self, path: Path | None = None, format: Format | None = None, **options: Unpack[DrawOptions]) -> Picture:
        """Draws it, and writes the picture to `path` if there is one. The format is that of the extension, or SVG.

        What to show: `detail` ("overview", "ops", "raw"), `depth`, `expand`, `collapse`, `focus`, `around`, `hops`,
            `from_`, `to`, `highlight`, `title`, `dims`, `shapes`, `profile`, `external_values`; for HTML, `stats`.
        How: `direction` ("down", "right"), `theme` ("light", "dark", "print"), `color_by` ("kind", "params", "macs",
            "time"), `legend`, `scale`.
        Limits: `max_boxes`, `max_megapixels`.
        """
        return Picture(*self._readable().draw(path=path, format=format, **options))

    def view(self, *, browser: bool = True, **options: Unpack[DrawOptions]) -> str:
        """Opens the interactive page in the browser, and returns the path of its file.

        Only you can read the file. It stays for a day at least, since the browser reads it on each reload.
        """
        import pathlib
        import webbrowser

        path = os.fsdecode(_core.save_page(self.draw(format="html", **options).data))
        if browser and not webbrowser.open(pathlib.Path(path).as_uri()):
            warn(f"there is no browser to open {path} in; BROWSER names one")
        return path

    def __repr__(self) -> str:
        where = "in memory" if self.path is None else repr(self.path)
        return f"<Model {where}{', closed' if self._core is None else ''}>"

    def __str__(self) -> str:
        return repr(self) if self._core is None else str(self.info())

    def _repr_svg_(self) -> str | None:
        try:
            return self.draw().text
        except Error as error:
            warn(f"no diagram: {error}")
            return None


def open(
    source: Source,
    *,
    mmap: bool = True,
    partial: bool = False,
    data_dir: Path | None = None,
    external_data: bool = True,
    **limits: Unpack[Limits],
) -> Model:
    """Opens an ONNX or OpenVINO model from a path, bytes, a binary file or an `onnx.ModelProto`. It reads no weights.

    mmap: False copies the file into memory, for one that may be written to while it is open.
    partial: Uses what there is of a file that was cut short.
    data_dir: The folder of the external data, if not the model's own. A model in memory has no other.
    external_data: False reads none.
    limits: `max_nodes`, `max_nesting`, `max_call_depth`, `max_rank`, `max_piped`.
    """
    folder = None if data_dir is None else _absolute(data_dir)
    options = {"mmap": mmap, "partial": partial, "data_dir": folder, "external_data": external_data, **limits}
    if not isinstance(source, str | os.PathLike):
        return Model(_core.open_bytes(_bytes_of(source), Stamp(None, mmap), **options), None)
    name, path = os.fsdecode(source), _absolute(source)
    try:
        return Model(_core.open_path(path, name, Stamp(path, mmap), **options), name)
    except FileError as error:
        if os.path.exists(path):
            raise
        raise MissingFileError(*error.args) from None


def _absolute(path: Path) -> str:
    """External data is opened later, perhaps from another working directory."""
    name = os.fsdecode(path)
    return name if os.path.isabs(name) or not name else os.path.join(os.getcwd(), name)


def _bytes_of(source: object) -> bytes:
    """A buffer that could change is copied."""
    if hasattr(source, "SerializeToString"):
        source = source.SerializeToString()
    elif hasattr(source, "read"):
        source = source.read()
        if isinstance(source, str):
            raise TypeError('the file is open as text; open it with "rb"')
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    raise TypeError(f"a model is a path, bytes, a binary file or an onnx.ModelProto, not {type(source).__name__}")


def as_model(source: Model | Plan | Source) -> Model:
    if isinstance(source, Plan):
        return source.to_model()
    return source if isinstance(source, Model) else open(source)


def diff(before: Model | Plan | Source, after: Model | Plan | Source, *, weights: bool = True) -> Diff:
    """What changed from one model to the other; see `Model.diff`."""
    return as_model(before).diff(after, weights=weights)


def view(source: Model | Plan | Source, *, browser: bool = True, **options: Unpack[DrawOptions]) -> str:
    """Opens a model's interactive page in the browser; see `Model.view`."""
    return as_model(source).view(browser=browser, **options)
