"""The manual's pages and code blocks, and a folder with the files that its examples name."""

import json
import re
import shutil
from dataclasses import dataclass

import ir
import places
from encode import graph, model, node, tensor, value

PAGES = [places.ROOT / "README.md", places.ROOT / "SECURITY.md", *sorted(places.ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COUNTERS = b"""layerName;execStatus;layerType;execType;realTime (ms);cpuTime (ms);
conv;EXECUTED;Convolution;jit;1.5;1.5;
"""


@dataclass
class Block:
    place: str
    text: str


def blocks(*languages):
    found = []
    for page in PAGES:
        text = page.read_text()
        for match in FENCED.finditer(text):
            if match[1] in languages:
                found.append(Block(f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}", match[2]))
    return found


def attention_layer(at, x):
    def step(op, inputs, name, **attributes):
        return node(op, inputs, [f"{name}.{at}"], f"/layers.{at}/{name}/{op}", **attributes)

    nodes = [step("MatMul", [x, f"{name}.weight.{at}"], name) for name in "qkv"] + [
        step("Transpose", [f"k.{at}"], "keys", perm=[0, 2, 1]),
        step("MatMul", [f"q.{at}", f"keys.{at}"], "scores"),
        step("Softmax", [f"scores.{at}"], "shares"),
        step("MatMul", [f"shares.{at}", f"v.{at}"], "mixed"),
        step("MatMul", [f"mixed.{at}", f"o.weight.{at}"], "o"),
        step("Add", [x, f"o.{at}"], "sum"),
    ]
    return nodes, [tensor(f"{name}.weight.{at}", [8, 8]) for name in "qkvo"]


def example_model(fc=0.5):
    """An image and a sequence of tokens go through four layers of attention."""
    nodes = [
        node("Conv", ["input", "conv.weight"], ["patches"], "conv"),
        node("ReduceMean", ["patches"], ["rows"], "rows", axes=[3], keepdims=0),
        node("Transpose", ["rows"], ["seen"], "turn", perm=[0, 2, 1]),
        node("Concat", ["seen", "tokens"], ["hidden"], "join", axis=1),
    ]
    weights = [tensor("conv.weight", [8, 3, 1, 1]), tensor("fc.weight", [8, 10], [fc] * 80)]
    for at in range(4):
        more_nodes, more_weights = attention_layer(at, f"sum.{at - 1}" if at else "hidden")
        nodes += more_nodes
        weights += more_weights
    nodes += [
        node("ReduceMean", ["sum.3"], ["features"], "pool", axes=[1], keepdims=0),
        node("MatMul", ["features", "fc.weight"], ["logits"], "fc"),
    ]
    inputs = [value("input", ["batch", 3, "height", "width"]), value("tokens", ["batch", "sequence", 8])]
    return model(graph(nodes, inputs, [value("logits", ["batch", 10])], weights))


def chain(source, op, result):
    return model(graph([node(op, [source], [result])], [value(source, [1, 8])], [value(result, [1, 8])]))


def unfused_norms():
    statistics = [tensor(name, [2], [1, 1]) for name in ("scale", "bias", "mean", "variance")]
    norm = ["scale", "bias", "mean", "variance"]
    nodes = [
        node("Conv", ["x", "w1"], ["a"]),
        node("BatchNormalization", ["a", *norm], ["b"], "bn1"),
        node("Relu", ["b"], ["c"]),
        node("Conv", ["c", "w2"], ["d"]),
        node("BatchNormalization", ["d", *norm], ["y"], "bn2"),
    ]
    weights = [tensor("w1", [2, 2, 1, 1]), tensor("w2", [2, 2, 1, 1]), *statistics]
    return model(graph(nodes, [value("x", [1, 2, 8, 8])], [value("y", [1, 2, 8, 8])], weights))


def undefined_input():
    nodes = [node("Relu", [f"t{at}"], [f"t{at + 1}"]) for at in range(7)]
    nodes.append(node("Add", ["t7", "skip"], ["y"], "residual"))
    return model(graph(nodes, [value("t0", [1])], [value("y", [1])]))


def onnxruntime_profile(encoded_names):
    events = [{"cat": "Node", "ts": 0, "dur": 9, "name": f"{name}_kernel_time", "args": {}} for name in encoded_names]
    return json.dumps([*events, {"cat": "Session", "name": "model_run", "ts": 0, "dur": 9000, "args": {}}])


def write_examples(folder):
    products = [f"/layers.{at}/{name}/MatMul" for at in range(4) for name in ("q", "k", "v", "o", "scores", "mixed")]
    net = ir.convolution_net()
    files = {
        **dict.fromkeys(["model.onnx", "upload.onnx", "old.onnx", "float.onnx", "models/a.onnx"], example_model()),
        **dict.fromkeys(["new.onnx", "int8.onnx", "models/b.onnx"], example_model(fc=0.25)),
        "body.onnx": chain("input", "Relu", "features"),
        "head.onnx": chain("x", "Softmax", "scores"),
        "m.onnx": unfused_norms(),
        "broken.onnx": undefined_input(),
        "profile.json": onnxruntime_profile(["conv", "fc", *products]).encode(),
        "model.xml": net.xml(),
        "model.bin": bytes(net.weights),
        "benchmark_average_counters_report.csv": COUNTERS,
    }
    for name in ("models", "docs", "examples"):
        (folder / name).mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    shutil.copy(places.EXAMPLE, folder / "examples")
