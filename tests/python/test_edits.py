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
    values |= {
        "texts": ["a", "b"],
        "blobs": [b"a,", b"\xff"],
        "np_i": np.int32(3),
        "np_f": np.float32(1.5),
        "np_d": np.float64(1.5),
    }
    graph = onnxlens.GraphBuilder()
    graph.node("Op", ["x", ""], ["y"], name="n", domain="d", absent=None, t=np.array(2.0), **values)
    (node,) = onnx.load_from_string(graph.build().to_bytes()).graph.node
    expected = helper.make_node(
        "Op", ["x", ""], ["y"], "n", domain="d", t=numpy_helper.from_array(np.array(2.0)), **values
    )
    node.attribute.sort(key=lambda each: each.name)
    assert node == expected


def one_node(op, domain="", **attributes):
    node = helper.make_node(op, ["x"], ["y"], "n", domain=domain, **attributes)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("d", 1), helper.make_opsetid("ai.onnx.ml", 3)]
    return onnxlens.open(helper.make_model(helper.make_graph([node], "g", [], []), opset_imports=opsets))


def only_attribute(model):
    (attribute,) = onnx.load_from_string(model.to_bytes()).graph.node[0].attribute
    return attribute


def built(op, domain="", **attributes):
    graph = onnxlens.GraphBuilder()
    graph.node(op, ["x"], domain=domain, **attributes)
    return graph.build()


@pytest.mark.parametrize(
    "value", [["a,b", "c"], [b"a", b"c"], [1], "12", "1,2", "", 2.0, np.eye(2), np.eye(40)], ids=lambda v: str(v)[:9]
)
def test_a_new_attribute_has_the_kind_of_its_value(value):
    expected = helper.make_attribute("a", numpy_helper.from_array(value) if isinstance(value, np.ndarray) else value)
    assert only_attribute(one_node("Op", "d").edit(attributes={"n": {"a": value}})) == expected
    assert only_attribute(built("Op", "d", a=value)) == expected


@pytest.mark.parametrize(
    ("op", "domain", "name", "value", "meant", "kind"),
    [
        ("Elu", "", "alpha", 2, 2.0, None),
        ("Scaler", "ai.onnx.ml", "scale", [1, 2], [1.0, 2.0], None),
        ("Scaler", "ai.onnx.ml", "scale", [], [], onnx.AttributeProto.FLOATS),
        ("Transpose", "", "perm", np.int32([1, 0]), [1, 0], None),
    ],
)
def test_a_value_takes_the_kind_in_the_standard(op, domain, name, value, meant, kind):
    expected = helper.make_attribute(name, meant, attr_type=kind)
    assert only_attribute(one_node(op, domain).edit(attributes={0: {name: value}})) == expected
    assert only_attribute(built(op, domain, **{name: value})) == expected


@pytest.mark.parametrize("value", [{}, {1}, [1.0, "2"], [[1], [2]], [None], 2**63, 1e39, 1j], ids=repr)
def test_values_that_no_attribute_holds(value):
    with pytest.raises(TypeError, match="attribute a cannot hold"):
        one_node("Op", "d").edit(attributes={"n": {"a": value}})
    with pytest.raises(TypeError, match="attribute a cannot hold"):
        built("Op", "d", a=value)


def test_an_edit_keeps_the_kind_that_the_node_has():
    assert only_attribute(one_node("Op", "d", a=0.5).edit(attributes={"n": {"a": 3}})) == helper.make_attribute(
        "a", 3.0
    )
    for old, new in (1, 1.5), (1, "1"), ("s", 1), ([1], 1), ([1], "1,2"), ([1], np.eye(2, dtype=int)):
        with pytest.raises(TypeError, match="attribute a cannot hold"):
            one_node("Op", "d", a=old).edit(attributes={"n": {"a": new}})


def test_editing_a_tensor_and_a_body(digits):
    def giving(number):
        body = onnxlens.GraphBuilder()
        body.output(body.node("Constant", [], f"c{number}", value=np.float32([number])), ["n"])
        return body

    graph = onnxlens.GraphBuilder()
    graph.output(graph.node("Constant", [], "c", value=np.float32([1])))
    graph.output(graph.node("If", graph.input("flag", [], bool), then_branch=giving(1), else_branch=giving(2)), ["n"])
    changes = {0: {"value": digits.tensors["head.fc.weight"]}, 1: {"then_branch": giving(3)}}
    constant, chosen = run(graph.build().edit(attributes=changes), flag=np.array(True))
    np.testing.assert_array_equal(constant, digits.weights["head.fc.weight"], strict=True)
    assert chosen.tolist() == [3]


def test_a_large_new_attribute_is_placed_like_any_weight(tmp_path):
    values = np.eye(40)
    graph = onnxlens.GraphBuilder()
    graph.output(graph.node("Constant", [], value=np.eye(2)))
    plan = graph.build().edit(attributes={0: {"value": values}})
    assert plan.save(tmp_path / "external.onnx", weights="external")
    (attribute,) = onnx.load(tmp_path / "external.onnx").graph.node[0].attribute
    np.testing.assert_array_equal(numpy_helper.to_array(attribute.t), values, strict=True)
    with pytest.warns(onnxlens.Note):
        plan.save(tmp_path / "stripped.onnx", weights="strip")
    assert (tmp_path / "stripped.onnx").stat().st_size < 1024


def test_a_functions_initializers_become_constants():
    shift = onnxlens.GraphBuilder()
    shift.output(shift.node("Add", [shift.input("a"), "b"]))
    shift.initializer("b", np.float32([10, 20]))
    graph = onnxlens.GraphBuilder()
    graph.output(graph.node("Shift", graph.input("x", [2]), domain="d"))
    model = graph.build(opsets={"d": 1}, functions={"d.Shift": shift})
    assert run(model, x=np.float32([1, 2]))[0].tolist() == [11, 22]


@pytest.mark.parametrize("domain", ["", "ai.onnx"])
def test_the_standard_domain_is_imported_once(domain):
    graph = onnxlens.GraphBuilder()
    imports = onnx.load_from_string(graph.build(opsets={domain: 18}).to_bytes()).opset_import
    assert list(imports) == [helper.make_opsetid("", 18)]
    with pytest.raises(onnxlens.UsageError, match="17 and 18"):
        graph.build(opset=17, opsets={domain: 18})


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
