"""Small models in the shapes that exporters write, for the fuzzers to start from. `seeds.py FOLDER` saves them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))
import encode as e


class Net:
    """Writes a graph as expressions: `net("Relu", x)` adds a node and returns its output."""

    def __init__(self, named: bool = False) -> None:
        self.nodes: list[bytes] = []
        self.inputs: list[bytes] = []
        self.weights: list[bytes] = []
        self.named = named
        self.scope = ""

    def __call__(self, op: str, *inputs: str, **attributes: Any) -> str:
        output = f"t{len(self.nodes)}"
        name = f"{self.scope}/{op}" if self.named else None
        self.nodes.append(e.node(op, list(inputs), [output], name, **attributes))
        return output

    def input(self, shape: list[int | str], dtype: int = e.FLOAT) -> str:
        self.inputs.append(e.value(f"x{len(self.inputs)}", shape, dtype))
        return f"x{len(self.inputs) - 1}"

    def stored(self, make: Callable[[str], bytes]) -> str:
        self.weights.append(make(f"w{len(self.weights)}"))
        return f"w{len(self.weights) - 1}"

    def weight(self, *shape: int, dtype: int = e.FLOAT) -> str:
        return self.stored(lambda name: e.external_tensor(name, list(shape), "weights.bin", dtype))

    def number(self, value: float) -> str:
        return self.stored(lambda name: e.tensor(name, [], [value], e.FLOAT if isinstance(value, float) else e.INT64))

    def integers(self, *values: int) -> str:
        return self.stored(lambda name: e.tensor(name, [len(values)], list(values), e.INT64))

    def model(self, *outputs: str, **options: Any) -> bytes:
        graph = e.graph(self.nodes, self.inputs, [e.value(name) for name in outputs], self.weights)
        return bytes(e.model(graph, domains={"com.microsoft": 1, "local": 1}, **options))


def linear(net: Net, x: str) -> str:
    return net("Add", net("MatMul", x, net.weight(4, 4)), net.weight(4))


def rms_norm(net: Net, x: str) -> str:
    variance = net("ReduceMean", net("Pow", x, net.number(2.0)), axes=[-1])
    return net("Mul", net("Div", x, net("Sqrt", net("Add", variance, net.number(1e-5)))), net.weight(4))


def layer_norm(net: Net, x: str) -> str:
    return net("Add", rms_norm(net, net("Sub", x, net("ReduceMean", x, axes=[-1]))), net.weight(4))


def gelu(net: Net, x: str) -> str:
    erf = net("Erf", net("Div", x, net.number(2**0.5)))
    return net("Mul", net("Mul", x, net("Add", erf, net.number(1.0))), net.number(0.5))


def mlp(net: Net, x: str) -> str:
    return linear(net, gelu(net, linear(net, x)))


def gated_mlp(net: Net, x: str) -> str:
    gate = linear(net, x)
    return linear(net, net("Mul", net("Mul", gate, net("Sigmoid", gate)), linear(net, x)))


def rotary(net: Net, x: str, angles: str) -> str:
    low, high = (net("Slice", x, net.integers(at), net.integers(at + 1), net.integers(-1)) for at in (0, 1))
    turned = net("Concat", net("Neg", high), low, axis=-1)
    return net("Add", net("Mul", x, net("Cos", angles)), net("Mul", turned, net("Sin", angles)))


def attention(net: Net, x: str, mask: str, angles: str | None) -> str:
    heads = net("Concat", net("Shape", x, end=2), net.integers(2, 2), axis=0)
    q, k, v = (net("Transpose", net("Reshape", linear(net, x), heads), perm=[0, 2, 1, 3]) for _ in range(3))
    if angles:
        q, v = rotary(net, q, angles), net("Concat", net.input(["batch", 2, "past", 2]), v, axis=2)
    scores = net("Div", net("MatMul", q, net("Transpose", k, perm=[0, 1, 3, 2])), net.number(2.0))
    mixed = net("MatMul", net("Softmax", net("Add", scores, mask)), v)
    return linear(net, net("Reshape", net("Transpose", mixed, perm=[0, 2, 1, 3]), net.integers(0, -1, 4)))


def transformer(named: bool, decoder: bool) -> bytes:
    net = Net(named)
    ids, keep = net.input(["batch", "sequence"], e.INT64), net.input(["batch", "sequence"], e.INT64)
    mask = net("Sub", net.number(1.0), net("Cast", net("Unsqueeze", keep, net.integers(1, 2)), to=1))
    places = net("Range", net.number(0), net("Gather", net("Shape", ids), net.number(1)), net.number(1))
    angles = net("Gather", net.weight(8, 2), places) if decoder else None
    x = net("Gather", net.weight(9, 4), ids)
    for layer in range(2):
        net.scope = f"/l.{layer}/attn"
        x = net("Add", x, attention(net, rms_norm(net, x) if decoder else x, mask, angles))
        net.scope = f"/l.{layer}/mlp"
        x = net("Add", x, gated_mlp(net, x)) if decoder else layer_norm(net, net("Add", x, mlp(net, x)))
    return net.model(x)


def convolution(net: Net, x: str, activation: str = "Relu") -> str:
    x = net("Conv", x, net.weight(4, 4, 3, 3), pads=[1, 1, 1, 1])
    return net(activation, net("BatchNormalization", x, *[net.weight(4)] * 4))


def residual(net: Net, x: str) -> str:
    return net("Add", x, convolution(net, x))


def squeezed(net: Net, x: str) -> str:
    x = net("Mul", x, net("HardSigmoid", x))
    return net("Mul", x, net("Sigmoid", net("Conv", net("GlobalAveragePool", x), net.weight(4, 4, 1, 1))))


def branches(net: Net, x: str) -> str:
    arms = [net("Conv", x, net.weight(2, 4, 1, 1)) for _ in range(2)]
    return net("Concat", *(net("Mul", arm, net("Tanh", net("Softplus", arm))) for arm in arms), axis=1)


def quantized(net: Net, x: str) -> str:
    scale = net.number(0.5)
    x = net("DequantizeLinear", net("QuantizeLinear", x, scale), scale)
    return net("Conv", x, net("DequantizeLinear", net.weight(4, 4, 1, 1, dtype=e.INT8), scale))


def image_model(named: bool, block: Callable[[Net, str], str]) -> bytes:
    net = Net(named)
    x = first = net("MaxPool", net.input(["batch", 4, "height", 8]), kernel_shape=[2, 2], strides=[2, 2])
    for layer in range(4):
        net.scope = f"/stage.{layer // 2}/block.{layer % 2}"
        x = block(net, x)
    side = net("Resize", net("Add", x, first), "", net.stored(lambda name: e.tensor(name, [4], [1, 1, 2, 2])))
    return net.model(side, net("Gemm", net("Flatten", net("GlobalAveragePool", x)), net.weight(4, 2)))


def control_flow() -> bytes:
    net = Net()
    x, flag = net.input(["batch", 4]), net.input([], e.BOOL)
    inner = e.function("local", "G", ["a"], ["b"], [e.node("Relu", ["a"], ["b"])])
    steps = [e.node("MatMul", ["a", "w"], ["m"]), e.node("G", ["m"], ["b"], domain="local")]
    outer = e.function("local", "F", ["a", "w"], ["b"], steps, domains={"local": 1})
    for _ in range(2):
        x = net("F", x, net.weight(4, 4), domain="local")
    branch = e.graph([e.node("Neg", [x], ["n"])], [], [e.value("n")])
    x = net("If", flag, then_branch=branch, else_branch=branch)
    step = [e.node("MatMul", ["s", net.weight(4, 4)], ["r"])]
    counters = [e.value("i", [], e.INT64), e.value("go", [], e.BOOL)]
    x = net("Loop", net.number(3), "", x, body=e.graph(step, [*counters, e.value("s")], [counters[1], e.value("r")]))
    x = net("Scan", x, num_scan_inputs=1, body=e.graph(step, [e.value("s")], [e.value("r")]))
    return net.model(net("ConcatFromSequence", net("SplitToSequence", x), axis=0), functions=[inner, outer])


def tangle() -> bytes:
    """Long skips and many outputs: no cut divides it."""
    net = Net()
    values = [net.input([2, 4]), net.input([2, 4])]
    for at in range(70):
        values.append(net(["Add", "Mul", "Max"][at * at % 3], values[-1], values[at * 7 % len(values) // 2]))
    return net.model(*values[-30::3])


def seeds() -> Iterator[bytes]:
    yield from (control_flow(), tangle())
    for named in (False, True):
        yield from (transformer(named, decoder) for decoder in (False, True))
        yield from (image_model(named, block) for block in (residual, squeezed, branches, quantized))


def save(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (folder / f"{number}.onnx").write_bytes(seed)


if __name__ == "__main__":
    save(Path(sys.argv[1]))
