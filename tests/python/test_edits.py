"""Edits and the builder, judged by onnx and ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

import onnxlens
import places

IMAGE = np.random.default_rng(1).random((2, 1, 28, 28), np.float32)
FEATURES = "/head/Flatten_output_0"


def run(model, **feeds):
    data = model.to_bytes()
    onnx.checker.check_model(data, full_check=True)
    return onnxruntime.InferenceSession(data).run(None, feeds)


def test_an_empty_edit_gives_the_same_bytes(digits):
    assert digits.edit().to_bytes() == places.EXAMPLE.read_bytes()


def test_edit(digits):
    bias = np.arange(10, dtype=np.float32)
    plan = digits.edit(
        metadata={"author": "me", "license": None},
        producer_name="p",
        model_version=7,
        rename={"image": "x"},
        rename_nodes={1: "first relu"},
        attributes={"/head/fc/Gemm": {"alpha": 2}, "/stem/conv/Conv": {"strides": None, "dilations": np.ones(2, int)}},
        add_outputs=FEATURES,
        weights={"head.fc.bias": bias},
        scale={"head.fc.weight": 0},
        dims={"batch": 2},
    )
    proto = onnx.load_from_string(plan.to_bytes())
    assert [each.key for each in proto.metadata_props] == ["classes", "author"]
    assert (proto.producer_name, proto.model_version, proto.graph.node[1].name) == ("p", 7, "first relu")
    assert [each.name for each in proto.graph.node[0].attribute] == ["kernel_shape", "pads", "dilations"]
    assert helper.get_node_attr_value(proto.graph.node[22], "alpha") == 2.0
    probabilities, features = run(plan, x=IMAGE)
    np.testing.assert_allclose(probabilities[0], np.exp(bias) / np.exp(bias).sum(), rtol=1e-5)
    assert features.shape == (2, 32)
    assert plan.edit(dynamic={"x": {0: "n"}}).to_model().inputs["x"].shape[0] == "n"


def test_cut_in_two_and_merged_again(digits):
    body, head = digits.extract(to=FEATURES), digits.extract(from_=FEATURES)
    whole = body.merge(head, {FEATURES: FEATURES})
    np.testing.assert_array_equal(run(whole, image=IMAGE), run(digits, image=IMAGE))
    assert run(body, image=IMAGE)[0].shape == (2, 32)


def test_a_plan_never_changes(digits):
    names = ["probabilities"]
    base = digits.edit(add_outputs=iter([FEATURES])).edit(drop_outputs=names)
    names.clear()
    with pytest.raises(onnxlens.UsageError, match="nothing"):
        base.edit(add_outputs="nothing")
    renamed = [base.edit(rename={FEATURES: name}) for name in "ab"]
    assert [list(plan.to_model().outputs) for plan in (*renamed, base)] == [["a"], ["b"], [FEATURES]]


def test_simplify(command, save, tmp_path):
    graph = onnxlens.GraphBuilder()
    same = graph.node("Identity", graph.input("x", ["batch", 1, 28, 28]))
    graph.output(graph.node("Relu", graph.node("Reshape", [same, graph.node("Shape", same)])))
    path = save(graph.build().to_bytes())
    model = onnxlens.open(path)
    plan = model.simplify()
    assert plan.report == command.json("simplify", path, "-o", tmp_path / "small.onnx")
    assert plan.to_model().operators == {"Relu": 1}
    np.testing.assert_array_equal(run(plan, x=IMAGE - 0.5)[0], np.maximum(IMAGE - 0.5, 0))
    assert set(model.simplify(passes="eliminate_identity").to_model().operators) == {"Shape", "Reshape", "Relu"}


def test_saving_over_the_source(save):
    path = save(places.EXAMPLE.read_bytes())
    model = onnxlens.open(path)
    (data_file,) = model.save(path, weights="external")
    assert (path.parent / data_file).stat().st_size > path.stat().st_size
    for tensor in onnx.load(path).graph.initializer:
        np.testing.assert_array_equal(model.weights[tensor.name], numpy_helper.to_array(tensor))


def test_attributes_are_encoded_as_by_onnx():
    values = {"i": 1, "b": True, "f": 0.1, "whole": 2.0, "s": "é", "raw": b"\xff", "ints": (1, 2), "floats": [1, 0.5]}
    values |= {"texts": ["a", "b"], "np_i": np.int32(3), "np_f": np.float32(1.5), "np_d": np.float64(1.5)}
    graph = onnxlens.GraphBuilder()
    graph.node("Op", ["x", ""], ["y"], name="n", domain="d", absent=None, t=np.array(2.0), **values)
    (node,) = onnx.load_from_string(graph.build().to_bytes()).graph.node
    expected = helper.make_node(
        "Op", ["x", ""], ["y"], "n", domain="d", t=numpy_helper.from_array(np.array(2.0)), **values
    )
    node.attribute.sort(key=lambda each: each.name)
    assert node == expected
    with pytest.raises(TypeError, match="attribute axis"):
        graph.node("Op", [], axis={})


def test_building_with_bodies_functions_and_sequences():
    twice = onnxlens.GraphBuilder()
    twice.output(twice.node("Add", [twice.input("a"), "a"]))

    graph = onnxlens.GraphBuilder()
    items = graph.input("items", onnxlens.sequence_type(onnxlens.tensor_type([2], np.float32)))
    x = graph.node("ConcatFromSequence", items, axis=0)
    yes, no = graph.subgraph("yes"), graph.subgraph("no")
    yes.output(yes.node("Twice", [x], domain="my.ops"), ["n"])
    no.output(no.node("Neg", [x]), ["n"])
    graph.output(graph.node("If", graph.input("flag", [], bool), then_branch=yes, else_branch=no))
    model = graph.build(opsets={"my.ops": 1}, functions={"my.ops.Twice": twice}, metadata={"k": "v"})

    assert [node.op for node in model.functions["my.ops.Twice"].nodes] == ["Add"]
    for flag, expected in (True, [2, 4]), (False, [-1, -2]):
        assert run(model, items=[np.float32([1, 2])], flag=np.array(flag))[0].tolist() == expected
