"""One seeded change to a shared model must be reported as that change and nothing else."""

import os
import random

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import places

SEEDS = range(int(os.environ.get("ONNXLENS_SEEDS", "1")))
USUAL = {"resnet50_ts", "bert_base_nameless", "inception_v3_ts", "bert_base_int8", "loop_if", "local_functions"}
MODELS = [path for path in places.shared_models() if len(SEEDS) > 1 or path.stem in USUAL]


def graphs_in(graph):
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_in(attribute.g)


def pick_node(graph, chance, fits):
    places = [at for at, node in enumerate(graph.node) if node.op_type != "Constant" and fits(node)]
    return chance.choice(places) if places else None


def change_attribute(graph, chance):
    def numeric(node):
        return [each for each in node.attribute if each.type in (each.INT, each.FLOAT) or each.ints]

    if (at := pick_node(graph, chance, numeric)) is None:
        return None
    attribute = chance.choice(numeric(graph.node[at]))
    if attribute.ints:
        attribute.ints[0] += 1
    elif attribute.type == attribute.INT:
        attribute.i += 1
    else:
        attribute.f = 4 if attribute.f == 3 else 3
    return "attribute", "changed"


def insert_node(graph, chance):
    at = pick_node(graph, chance, lambda node: node.input and node.input[0])
    op = chance.choice(["Identity", "Relu", graph.node[at].op_type])
    graph.node.insert(at, helper.make_node(op, [graph.node[at].input[0]], ["inserted"], name="inserted"))
    graph.node[at + 1].input[0] = "inserted"
    return "node", "added"


def append_node(graph, chance):
    """The new node takes over the name of the output, so that all readers get it."""
    at = pick_node(graph, chance, lambda node: True)
    graph.node.insert(at + 1, helper.make_node("Relu", ["inner"], [graph.node[at].output[0]]))
    graph.node[at].output[0] = "inner"
    return "node", "added"


def remove_node(graph, chance):
    outputs = {value.name for value in graph.output}
    at = pick_node(
        graph, chance, lambda node: len(node.input) == len(node.output) == 1 and node.output[0] not in outputs
    )
    if at is None or graph.node[at].op_type == "If":
        return None
    removed = graph.node.pop(at)
    for inner in graphs_in(graph):
        for node in inner.node:
            node.input[:] = [removed.input[0] if name == removed.output[0] else name for name in node.input]
    return "node", "removed"


def replace_operator(graph, chance):
    graph.node[
        pick_node(graph, chance, lambda node: node.input and node.op_type not in ("If", "Loop"))
    ].op_type = "Celu"
    return "node", "changed"


def rewire(graph, chance):
    computed = {name for node in graph.node if node.op_type != "Constant" for name in node.output}
    at = pick_node(graph, chance, lambda node: computed & set(node.input))
    node = graph.node[at]
    earlier = [name for other in graph.node[:at] for name in other.output if name in computed - set(node.input)]
    if not earlier:
        return None
    port = chance.choice([port for port, name in enumerate(node.input) if name in computed])
    node.input[port] = chance.choice(earlier[-chance.choice([5, len(earlier)]) :])
    return "node", "rewired"


def change_weight(graph, chance):
    tensors = [*graph.initializer, *(node.attribute[0].t for node in graph.node if node.op_type == "Constant")]
    if not (stored := [tensor for tensor in tensors if tensor.raw_data and tensor.data_type != onnx.TensorProto.BOOL]):
        return None
    tensor = chance.choice(stored)
    array = numpy_helper.to_array(tensor).copy()
    at = chance.randrange(array.size)
    array.flat[at] = 4 if array.flat[at] == 3 else 3
    tensor.raw_data = array.tobytes()
    return "weight", "changed"


def renumber(model):
    """As an exporter does: after an insertion, most names belong to another node than before."""
    names = {value.name: value.name for value in [*model.graph.input, *model.graph.output]} | {"": ""}

    def renamed(name):
        return names.setdefault(name, f"t{len(names)}")

    for graph in graphs_in(model.graph):
        for at, node in enumerate(graph.node):
            node.name = f"n{at}"
            node.input[:] = map(renamed, node.input)
            node.output[:] = map(renamed, node.output)
        for named in [*graph.initializer, *graph.input, *graph.output, *graph.value_info]:
            named.name = renamed(named.name)
    return model


def shuffle(model, chance):
    nodes = list(model.graph.node)
    chance.shuffle(nodes)
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    return model


def load(path):
    return onnx.load(path, load_external_data=False)


def changes(onnxlens, save, before, after):
    paths = save(before.SerializeToString(), "a.onnx"), save(after.SerializeToString(), "b.onnx")
    return onnxlens.json("diff", *paths, code=(0, 1, 3))["changes"]


def without_renames(found):
    return [(change["kind"], change["action"]) for change in found if change["kind"] != "rename"]


EDITS = [change_attribute, insert_node, append_node, remove_node, replace_operator, rewire, change_weight]


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit.__name__)
@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_one_change(onnxlens, save, path, edit):
    for seed in SEEDS:
        chance = random.Random(f"{path.stem} {edit.__name__} {seed}")
        before, after = load(path), load(path)
        if (expected := edit(after.graph, chance)) is None:
            continue
        found = changes(onnxlens, save, before, after)
        assert [(change["kind"], change["action"]) for change in found] == [expected], seed
        assert without_renames(changes(onnxlens, save, renumber(before), renumber(after))) == [expected], seed
        assert without_renames(changes(onnxlens, save, before, renumber(shuffle(after, chance)))) == [expected], seed


@pytest.mark.parametrize("name", ["resnet50", "bert_base"])
def test_stripped_names_are_only_renames(onnxlens, shared, name):
    models = shared / "models"
    report = onnxlens.json("diff", models / f"{name}_ts.onnx", models / f"{name}_nameless.onnx", code=1)
    assert {change["kind"] for change in report["changes"]} == {"rename"}


def test_errors_of_float16_and_qdq_weights(onnxlens, save):
    weight = np.random.default_rng(0).normal(size=(6, 8)).astype(np.float32)
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 6]) for name in "xy")

    def model(nodes, **arrays):
        tensors = [numpy_helper.from_array(array, name) for name, array in arrays.items()]
        product = helper.make_node("MatMul", ["x", "w"], ["y"])
        return helper.make_model(helper.make_graph([*nodes, product], "g", [x], [y], tensors))

    def quantized(scale, spread, **attributes):
        stored = (np.round(weight / spread(scale)) + 100).astype(np.uint8)
        node = helper.make_node("DequantizeLinear", ["q", "s", "z"], ["w"], **attributes)
        version = model([node], q=stored, s=scale, z=np.full(scale.shape, 100, np.uint8))
        return version, (stored - 100.0) * spread(scale)

    scales = np.linspace(0.05, 0.2, 16, dtype=np.float32)
    half = weight.astype(np.float16)
    for version, values in [
        (model([helper.make_node("Cast", ["h"], ["w"], to=1)], h=half), half),
        quantized(np.array(0.1, np.float32), lambda scale: scale),
        quantized(scales[:6], lambda scale: scale[:, None], axis=0),
        quantized(scales[:8], lambda scale: scale),
        quantized(scales.reshape(2, 8), lambda scale: scale.repeat(4, 0)[:6], axis=0, block_size=4),
    ]:
        [change] = [each for each in changes(onnxlens, save, model([], w=weight), version) if each["kind"] == "weight"]
        error = values.astype(np.float64) - weight
        assert change["max_error"] == pytest.approx(np.abs(error).max(), rel=1e-6)
        assert change["relative_error"] == pytest.approx(np.linalg.norm(error) / np.linalg.norm(weight), rel=1e-6)
