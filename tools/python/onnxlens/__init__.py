"""See what is in an ONNX model, without loading its weights.

model = onnxlens.open("model.onnx")
print(model.inputs, model.outputs)
model.draw("model.svg")
"""

# A short script spends most of its time on imports. So nothing here imports numpy, and opening a model imports
# neither json nor typing: type checkers take any TYPE_CHECKING for true.

from . import _core
from ._builder import GraphBuilder, map_type, optional_type, sequence_type, tensor_type
from ._core import Graph, Node, Tensor, Type
from ._errors import Error, FileError, FormatError, InvalidModelError, LimitError, MissingFileError, Note, UsageError
from ._model import Model, diff, open, view
from ._picture import Picture
from ._plan import Plan
from ._records import DType, Record, ValueInfo
from ._reports import Change, Cost, Diff, Finding, Findings, Report, Shapes

__version__: str = _core.version

__all__ = [
    "Change",
    "Cost",
    "DType",
    "Diff",
    "Error",
    "FileError",
    "Finding",
    "Findings",
    "FormatError",
    "Graph",
    "GraphBuilder",
    "InvalidModelError",
    "LimitError",
    "MissingFileError",
    "Model",
    "Node",
    "Note",
    "Picture",
    "Plan",
    "Record",
    "Report",
    "Shapes",
    "Tensor",
    "Type",
    "UsageError",
    "ValueInfo",
    "diff",
    "map_type",
    "open",
    "optional_type",
    "sequence_type",
    "tensor_type",
    "view",
]
