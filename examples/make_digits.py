"""Writes digits.onnx: a small residual network for 28×28 pictures, laid out as an exporter would write it.

Its weights are seeded and untrained. It runs, but its answers mean nothing. Needs numpy and onnx.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Network:
    def __init__(self) -> None:
        self.random = np.random.default_rng(0)
        self.nodes: list[Any] = []
        self.weights: list[Any] = []

    def weight(self, name: str, values: Any) -> str:
        self.weights.append(numpy_helper.from_array(values.astype(np.float32), name))
        return name

    def kernel(self, scope: str, *shape: int) -> str:
        return self.weight(f"{scope}.weight", self.random.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape))

    def bias(self, scope: str, size: int) -> str:
        return self.weight(f"{scope}.bias", self.random.normal(0, 0.05, size))

    def node(self, scope: str, op: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        name = "/".join(["", *scope.split("."), op])
        output = output or f"{name}_output_0"
        self.nodes.append(helper.make_node(op, inputs, [output], name, **attributes))
        return output

    def conv(self, scope: str, x: str, before: int, after: int, stride: int = 1) -> str:
        weights = self.kernel(scope, after, before, 3, 3), self.bias(scope, after)
        return self.node(scope, "Conv", x, *weights, kernel_shape=[3, 3], pads=[1] * 4, strides=[stride] * 2)

    def block(self, scope: str, x: str, width: int) -> str:
        y = self.node(f"{scope}.relu1", "Relu", self.conv(f"{scope}.conv1", x, width, width))
        y = self.node(scope, "Add", self.conv(f"{scope}.conv2", y, width, width), x)
        return self.node(f"{scope}.relu2", "Relu", y)


def digits() -> Any:
    net = Network()
    x = net.node("stem", "Relu", net.conv("stem.conv", "image", 1, 16))
    x = net.node("stem", "MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    for index in range(3):
        x = net.block(f"blocks.block{index}", x, 16)
    x = net.node("neck", "Relu", net.conv("neck.conv", x, 16, 32, stride=2))
    x = net.node("head", "Flatten", net.node("head", "GlobalAveragePool", x), axis=1)
    x = net.node("head.fc", "Gemm", x, net.kernel("head.fc", 10, 32), net.bias("head.fc", 10), transB=1)
    net.node("head", "Softmax", x, output="probabilities", axis=1)

    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 1, 28, 28])
    probabilities = helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["batch", 10])
    model = helper.make_model(
        helper.make_graph(net.nodes, "digits", [image], [probabilities], net.weights),
        ir_version=8,
        opset_imports=[helper.make_opsetid("", 17)],
        producer_name="make_digits.py",
        model_version=1,
        doc_string="A small residual network for handwritten digits, with untrained weights.",
    )
    helper.set_model_props(model, {"classes": "0 1 2 3 4 5 6 7 8 9", "license": "MIT"})
    onnx.checker.check_model(model, full_check=True)
    return model


if __name__ == "__main__":
    onnx.save(digits(), Path(__file__).with_name("digits.onnx"))
