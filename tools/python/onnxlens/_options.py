"""The types of arguments. Only type checkers import this."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Protocol, TypeAlias, TypedDict

from numpy.typing import ArrayLike

Path: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Iterable[str]
Dims: TypeAlias = Mapping[str, int]
Sizes: TypeAlias = Mapping[str, Sequence[int]]
Format: TypeAlias = Literal["svg", "png", "pdf", "dot", "mmd", "json", "html"]
WeightPlace: TypeAlias = Literal["keep", "external", "inline", "strip"]


class Message(Protocol):
    """An `onnx.ModelProto`."""

    def SerializeToString(self) -> bytes: ...


class Readable(Protocol):
    def read(self) -> bytes: ...


Source: TypeAlias = Path | bytes | bytearray | memoryview | Message | Readable


class Limits(TypedDict, total=False):
    max_nesting: int
    max_call_depth: int
    max_nodes: int
    max_rank: int
    max_piped: int


class DrawOptions(TypedDict, total=False):
    detail: Literal["overview", "ops", "raw"]
    depth: int
    expand: Names
    collapse: Names
    focus: str
    around: str | int
    hops: int
    from_: Names
    to: Names
    highlight: Names
    title: str
    direction: Literal["down", "right"]
    theme: Literal["light", "dark", "print"]
    color_by: Literal["kind", "params", "macs", "time"]
    legend: bool
    scale: float
    dims: Dims
    shapes: Sizes
    profile: Path
    external_values: bool
    stats: bool
    max_boxes: int
    max_megapixels: float


class Changes(TypedDict, total=False):
    metadata: Mapping[str, str | None]
    producer_name: str
    producer_version: str
    model_version: int
    doc_string: str
    rename: Mapping[str, str]
    rename_nodes: Mapping[str, str] | Mapping[int, str]
    unique_node_names: bool
    sort: bool
    attributes: Mapping[str, Mapping[str, object]] | Mapping[int, Mapping[str, object]]
    add_outputs: Names
    drop_outputs: Names
    add_inputs: Names
    drop_inputs: Names
    freeze_weights: bool
    types: Mapping[str, str]
    dims: Dims
    shapes: Sizes
    dynamic: Mapping[str, Mapping[int, str]]
    store_shapes: bool
    weights: Mapping[str, ArrayLike]
    scale: Mapping[str, float]
    strip_traces: bool
