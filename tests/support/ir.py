"""Writes OpenVINO IR, valid or not, with the standard library.

net = Net()
net.result(net.layer("ReLU", [net.parameter("x", [1, 3])], [1, 3]))
"""

import math
import struct
from dataclasses import dataclass
from xml.sax.saxutils import quoteattr

PRECISIONS = {"f32": "FP32", "f16": "FP16", "boolean": "BOOL"}
FORMATS = {"f32": "f", "f16": "e", "i64": "q", "i32": "i", "i8": "b", "u8": "B", "boolean": "?"}


@dataclass(frozen=True)
class Port:
    layer: int
    port: int
    shape: tuple
    dtype: str


def element(tag, attributes, content=""):
    text = "".join(f" {key}={quoteattr(str(value))}" for key, value in attributes.items() if value is not None)
    return f"<{tag}{text}>{content}</{tag}>" if content else f"<{tag}{text}/>"


def listed(value):
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


def port(number, shape, dtype=None, names=None):
    dims = "".join(f"<dim>{size if isinstance(size, int) else -1}</dim>" for size in shape)
    return element(
        "port", {"id": number, "precision": dtype and PRECISIONS.get(dtype, dtype.upper()), "names": names}, dims
    )


class Net:
    """A body shares the `weights` of the net around it."""

    def __init__(self, weights=None):
        self.layers, self.edges = [], []
        self.weights = bytearray() if weights is None else weights

    def multiple(self, kind, inputs, shapes, dtype="f32", name=None, names=None, opset="opset1", inside="", **data):
        """Adds a layer and returns its outputs."""
        at = len(self.layers)
        content = element("data", {key: listed(value) for key, value in data.items()}) if data else ""
        if inputs:
            content += element("input", {}, "".join(port(n, source.shape) for n, source in enumerate(inputs)))
        outputs = [Port(at, len(inputs) + n, tuple(shape), dtype) for n, shape in enumerate(shapes)]
        if outputs:
            content += element("output", {}, "".join(port(each.port, each.shape, dtype, names) for each in outputs))
        header = {"id": at, "name": name or f"{kind}{at}", "type": kind, "version": opset}
        self.layers.append(element("layer", header, content + inside))
        for n, source in enumerate(inputs):
            ends = {"from-layer": source.layer, "from-port": source.port, "to-layer": at, "to-port": n}
            self.edges.append(element("edge", ends))
        return outputs

    def layer(self, kind, inputs, dims, **options):
        return self.multiple(kind, inputs, [dims], **options)[0]

    def parameter(self, name, shape, dtype="f32"):
        """A dimension is a size, or text such as "?" and "1..8"."""
        return self.layer("Parameter", [], shape, dtype=dtype, name=name, names=name, shape=shape, element_type=dtype)

    def constant(self, shape, values=None, dtype="f32", name=None):
        """`values` is a list, raw bytes, or None for zeros."""
        if not isinstance(values, bytes):
            values = struct.pack(f"<{math.prod(shape)}{FORMATS[dtype]}", *(values or [0] * math.prod(shape)))
        place = {"offset": len(self.weights), "size": len(values)}
        self.weights += values
        return self.layer("Const", [], shape, dtype=dtype, name=name, element_type=dtype, shape=shape, **place)

    def integers(self, *values):
        return self.constant([len(values)], list(values), "i64")

    def result(self, source):
        """Returns the layer's id."""
        self.multiple("Result", [source], [])
        return len(self.layers) - 1

    def content(self):
        return "<layers>\n{}\n</layers>\n<edges>\n{}\n</edges>".format("\n".join(self.layers), "\n".join(self.edges))

    def xml(self, version=11, tail=""):
        return f'<?xml version="1.0"?>\n<net name="n" version="{version}">\n{self.content()}{tail}\n</net>\n'.encode()

    def save(self, folder, name="m", **options):
        (folder / f"{name}.bin").write_bytes(self.weights)
        (folder / f"{name}.xml").write_bytes(self.xml(**options))
        return folder / f"{name}.xml"


WINDOW = {"strides": [1, 1], "dilations": [1, 1], "pads_begin": [1, 1], "pads_end": [1, 1], "auto_pad": "explicit"}


def convolution_net(shape=(1, 3, 8, 8)):
    """Conv, bias and ReLU as a converter writes them, with compressed weights."""
    net = Net()
    out = [shape[0], 4, *shape[2:]]
    x = net.parameter("x", shape)
    weight = net.layer("Convert", [net.constant([4, 3, 3, 3], None, "f16", "w")], [4, 3, 3, 3], destination_type="f32")
    y = net.layer("Convolution", [x, weight], out, name="conv/WithoutBiases", **WINDOW)
    y = net.layer(
        "Add", [y, net.constant([1, 4, 1, 1], [1, 2, 3, 4], name="b")], out, name="conv", auto_broadcast="numpy"
    )
    net.result(net.layer("ReLU", [y], out, name="y", names="y"))
    return net


def quantized_net():
    """Data through FakeQuantize, and a weight that is dequantized in plain steps."""
    net = Net()
    x = net.parameter("x", [2, 8])
    x = net.layer("FakeQuantize", [x, *(net.constant([1, 8]) for _ in range(4))], [2, 8], levels=256)
    weight = net.layer("Convert", [net.constant([4, 8], None, "u8")], [4, 8], destination_type="f32")
    for step in ("Subtract", "Multiply"):
        weight = net.layer(step, [weight, net.constant([4, 1])], [4, 8])
    net.result(net.layer("MatMul", [x, weight], [2, 4], names="y", transpose_a="false", transpose_b="true"))
    return net


def loop_net(kind):
    """A product for each of 5 rows, with a state that is fed back: as a TensorIterator or a Loop."""
    net = Net()
    body = Net(net.weights)
    state, row = body.parameter("state", [1, 4]), body.parameter("row", [1, 6])
    step = body.layer("Add", [body.layer("MatMul", [row, body.constant([6, 4])], [1, 4]), state], [1, 4])
    last = body.result(step)
    inputs = [net.parameter("x", [5, 6]), net.constant([1, 4])]
    rows = ""
    if kind == "Loop":
        inputs = [net.constant([], [5], "i64"), net.constant([], [True], "boolean"), *inputs]
        goes_on = body.result(body.constant([], [True], "boolean"))
        rows = element(
            "output", {"external_port_id": -1, "internal_layer_id": goes_on, "purpose": "execution_condition"}
        )
    rows += element("input", {"external_port_id": len(inputs) - 2, "internal_layer_id": row.layer, "axis": 0})
    rows += element("input", {"external_port_id": len(inputs) - 1, "internal_layer_id": state.layer})
    rows += element("output", {"external_port_id": len(inputs), "internal_layer_id": last, "axis": 0})
    back = element("back_edges", {}, element("edge", {"from-layer": last, "to-layer": state.layer}))
    inside = element("port_map", {}, rows) + back + element("body", {}, body.content())
    net.result(
        net.layer(kind, inputs, [5, 4], names="y", opset="opset5" if kind == "Loop" else "opset1", inside=inside)
    )
    return net


def branch_net():
    net = Net()
    inputs, inside = [net.parameter("flag", [], "boolean"), net.parameter("x", ["?", 4])], ""
    for side, kind in (("then", "ReLU"), ("else", "Tanh")):
        body = Net(net.weights)
        last = body.result(body.layer(kind, [body.parameter("inner", ["?", 4])], ["?", 4]))
        rows = element("input", {"external_port_id": 1, "internal_layer_id": 0})
        rows += element("output", {"external_port_id": 0, "internal_layer_id": last})
        inside += element(f"{side}_port_map", {}, rows) + element(f"{side}_body", {}, body.content())
    net.result(net.layer("If", inputs, ["?", 4], names="y", opset="opset8", inside=inside))
    return net


def stateful_net():
    net = Net()
    x = net.parameter("x", [1, "?", 4])
    state = {"opset": "opset6", "variable_id": "7"}
    past = net.layer("ReadValue", [], [1, "?", 4], variable_type="f32", variable_shape="1,?,4", **state)
    joined = net.layer("Concat", [past, x], [1, "?", 4], axis=1)
    net.layer("Assign", [joined], [1, "?", 4], **state)
    net.result(
        net.layer(
            "ScaledDotProductAttention", [x, joined, joined], [1, "?", 4], names="y", opset="opset13", causal="true"
        )
    )
    return net


def moving_net():
    """The layers whose inputs and attributes differ most from ONNX's."""
    net = Net()
    x = net.parameter("x", ["?", 6, "?", "?"])
    masks = {
        "begin_mask": [1, 0, 0],
        "end_mask": [1, 0, 0],
        "new_axis_mask": [0, 0, 0],
        "shrink_axis_mask": [0, 0, 1],
        "ellipsis_mask": [0, 0, 0],
    }
    pool = {"kernel": [3, 3], "strides": [2, 2], "pads_begin": [0, 0], "pads_end": [0, 0], "rounding_type": "ceil"}
    resize = {"opset": "opset11", "mode": "nearest", "shape_calculation_mode": "scales"}
    for output in (
        net.layer(
            "StridedSlice",
            [x, net.integers(0, 1, -1), net.integers(0, 5, 0), net.integers(1, 2, 1)],
            ["?", 2, "?"],
            names="strided",
            **masks,
        ),
        net.layer("Slice", [x, *map(net.integers, (1, 99, 3, 2))], ["?", 6, "?", "?"], names="slice", opset="opset8"),
        net.layer("MaxPool", [x], ["?", 6, "?", "?"], names="pool", **pool),
        net.layer(
            "Interpolate", [x, net.constant([1], [1.5]), net.integers(3)], ["?", 6, "?", "?"], names="resize", **resize
        ),
        net.layer("Reshape", [x, net.integers(0, 2, -1)], ["?", 2, "?"], names="reshape", special_zero="true"),
        net.layer(
            "Pad",
            [x, net.integers(0, 0, 1, 2), net.integers(0, 0, 3, 4)],
            ["?", 6, "?", "?"],
            names="pad",
            pad_mode="edge",
        ),
        net.layer(
            "GroupConvolutionBackpropData",
            [x, net.constant([2, 3, 5, 3, 3])],
            ["?", 10, "?", "?"],
            names="backprop",
            **{**WINDOW, "strides": [2, 2]},
        ),
    ):
        net.result(output)
    return net
