"""What a model holds, against onnx and ONNX Runtime."""

import collections
import errno
import io
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

import encode
import onnxlens
import places

SAMPLE = [places.EXAMPLE, *places.real_models(), *places.onnx_test_models()[::12]]
BRANCHING = [path for path in places.onnx_test_models() if path.parent.name.startswith(("test_if", "test_loop"))]


def assert_same_value(ours, theirs):
    if theirs is None:  # onnx gives no value for an attribute of IR version 1, which states no kind.
        assert ours is not None
    elif isinstance(theirs, list):
        for mine, other in zip(ours, theirs, strict=True):
            assert_same_value(mine, other)
    elif isinstance(theirs, onnx.GraphProto):
        assert_same_graph(ours, theirs)
    elif isinstance(theirs, TensorProto):
        np.testing.assert_array_equal(ours.numpy(), numpy_helper.to_array(theirs), strict=True)
    elif isinstance(theirs, onnx.TypeProto):
        assert ours.type.startswith(theirs.WhichOneof("value")[:3])
    elif isinstance(theirs, bytes):
        assert (ours.encode() if isinstance(ours, str) else ours) == theirs
    else:
        assert type(ours) is type(theirs)
        assert ours == theirs or (ours != ours and theirs != theirs)


def assert_same_graph(ours, theirs):
    assert ours.name == theirs.name
    assert list(ours.inputs) == [each.name for each in theirs.input]
    assert list(ours.outputs) == [each.name for each in theirs.output]
    assert list(ours.initializers) == [each.name for each in theirs.initializer]
    assert_same_value(list(ours.initializers.values()), list(theirs.initializer))
    for index, (node, proto) in enumerate(zip(ours.nodes, theirs.node, strict=True)):
        assert (node.index, node.op, node.name, node.domain) == (index, proto.op_type, proto.name, proto.domain)
        assert (node.inputs, node.outputs) == (list(proto.input), list(proto.output))
        assert list(node.attributes) == [each.name for each in proto.attribute]
        assert_same_value(list(node.attributes.values()), [helper.get_attribute_value(a) for a in proto.attribute])


@pytest.mark.parametrize("path", SAMPLE + BRANCHING, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_agrees_with_onnx(path):
    model, proto = onnxlens.open(path), onnx.load(path)
    assert_same_graph(model.graph, proto.graph)
    assert (model.ir_version, model.producer_name) == (proto.ir_version, proto.producer_name)
    assert model.opsets == {each.domain or "ai.onnx": each.version for each in proto.opset_import}
    assert model.metadata == {each.key: each.value for each in proto.metadata_props}


def test_inputs_and_outputs_are_those_of_a_session(digits):
    session = onnxruntime.InferenceSession(places.EXAMPLE)
    for ours, theirs in (digits.inputs, session.get_inputs()), (digits.outputs, session.get_outputs()):
        assert [(name, each.shape, each.type) for name, each in ours.items()] == [
            (each.name, each.shape, each.type) for each in theirs
        ]
    image = digits.inputs["image"]
    assert image.dtype == np.float32
    assert image.dtype == np.dtype("f4") == "float32"
    assert image.dtype != np.float64
    assert np.zeros(1, image.dtype).dtype == image.dtype.numpy()
    assert json.loads(json.dumps(image)) == image == pickle.loads(pickle.dumps(image))


def test_other_types_and_defaults():
    inputs = [
        helper.make_tensor_sequence_value_info("list", TensorProto.FLOAT, None),
        helper.make_tensor_value_info("any", TensorProto.BFLOAT16, None),
        helper.make_tensor_value_info("some", TensorProto.STRING, [None, -1, 2]),
        helper.make_tensor_value_info("w", TensorProto.FLOAT, [1]),
    ]
    weights = [numpy_helper.from_array(np.ones(1, np.float32), "w")]
    model = onnxlens.open(helper.make_model(helper.make_graph([], "g", inputs, [], weights)))
    assert model.inputs == {
        "list": {"shape": None, "type": "seq(tensor(float))", "dtype": None},
        "any": {"shape": None, "type": "tensor(bfloat16)", "dtype": "bfloat16"},
        "some": {"shape": [None, None, 2], "type": "tensor(string)", "dtype": "object"},
    }


def test_every_kind_of_source(digits):
    data = places.EXAMPLE.read_bytes()
    changing = bytearray(data)
    sources = [str(places.EXAMPLE), data, changing, memoryview(data), io.BytesIO(data), onnx.load(places.EXAMPLE)]
    models = [onnxlens.open(source) for source in sources]
    changing[:] = bytes(len(data))
    assert not any(digits.diff(model) for model in models)
    with pytest.raises(TypeError, match="not int"):
        onnxlens.open(3)


def test_operators_and_edges(digits):
    nodes = onnx.load(places.EXAMPLE).graph.node
    assert digits.operators == collections.Counter(node.op_type for node in nodes)
    tensor = nodes[2].output[0]
    assert digits.producer_of(tensor) == digits.nodes[2]
    assert digits.producer_of("image") is None
    assert [node.name for node in digits.consumers_of(tensor)] == [node.name for node in nodes if tensor in node.input]
    assert {node.name for node in digits.find_nodes(op="Add")} == {node.name for node in nodes if node.op_type == "Add"}


def test_text_that_is_not_utf8(save):
    data = encode.model(encode.graph([encode.node("Op", [b"a\xff"], ["y"], blob=b"\x00\xfe")], [], []))
    node = onnxlens.open(save(data, os.fsdecode(b"m\xff.onnx"))).nodes[0]
    assert (node.inputs, node.attributes) == (["a\\xff"], {"blob": b"\x00\xfe"})


def test_a_name_that_is_not_utf8_can_be_passed_back():
    nodes = [encode.node("Relu", [b"a\xff"], ["y"])]
    model = onnxlens.open(encode.model(encode.graph(nodes, [encode.value(b"a\xff", [1])], [encode.value("y", [1])])))
    (name,) = model.inputs
    assert model.consumers_of(name) == model.consumers_of(b"a\xff") == [model.nodes[0]]
    assert list(model.edit(rename={name: "x"}).to_model().inputs) == ["x"]


def test_parts_outlive_the_model():
    with onnxlens.open(places.EXAMPLE.read_bytes()) as model:
        node = model.nodes[0]
    assert node.attributes["pads"] == [1, 1, 1, 1]
    with pytest.raises(onnxlens.UsageError, match="closed"):
        model.check()


def test_a_file_that_is_written_over(save):
    path = save(places.EXAMPLE.read_bytes())
    mapped, copied = onnxlens.open(path), onnxlens.open(path, mmap=False)
    plan = mapped.edit(doc_string="x")
    changes, merged = copied.diff(mapped), copied.merge(mapped)
    weights, tensor = mapped.weights, mapped.tensors["head.fc.weight"]
    path.write_bytes(b"")
    for job in mapped.draw, plan.to_bytes, changes.draw, merged.to_bytes, tensor.numpy, lambda: weights["head.fc.bias"]:
        with pytest.raises(onnxlens.FileError, match="written to after it was opened"):
            job()
    assert len(copied.nodes) == 24


@pytest.mark.parametrize(
    ("data", "keywords", "flags", "kind"),
    [
        (places.EXAMPLE.read_bytes()[:9000], {}, [], onnxlens.FormatError),
        (b"<!DOCTYPE html><html>", {}, [], onnxlens.FormatError),
        (places.EXAMPLE.read_bytes(), {"max_nodes": 3}, ["--max-nodes", 3], onnxlens.LimitError),
        (None, {}, [], FileNotFoundError),
    ],
    ids=["cut", "page", "limit", "missing"],
)
def test_errors_are_the_commands(command, save, tmp_path, data, keywords, flags, kind):
    path = save(data) if data else tmp_path / "missing.onnx"
    with pytest.raises(kind) as raised:
        onnxlens.open(path, **keywords)
    assert isinstance(raised.value, onnxlens.Error)
    assert f"{raised.value}\n" == command("info", path, *flags, code=3).err
    assert vars(pickle.loads(pickle.dumps(raised.value))) == vars(raised.value)


def test_a_note_is_a_warning_at_the_callers_line():
    with pytest.warns(onnxlens.Note, match="cut short") as caught:
        onnxlens.open(places.EXAMPLE.read_bytes()[:9000], partial=True)
    assert caught[0].filename == __file__


def test_a_short_script_imports_little():
    script = (
        "import sys; before = set(sys.modules); import onnxlens; model = onnxlens.open(sys.argv[1]);"
        "str([model.inputs, model.outputs, model.operators, model.nodes[0].attributes]);"
        "print(*set(sys.modules) - before)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, places.EXAMPLE], text=True)
    assert {name.partition(".")[0] for name in printed.split()} <= {"onnxlens", "__future__", "atexit"}


def test_slips_get_a_suggestion(digits):
    with pytest.raises(TypeError, match="did you mean 'color_by'"):
        digits.draw(colour_by="macs")
    with pytest.raises(FileNotFoundError, match=r"did you mean .*digits\.onnx") as raised:
        onnxlens.open(places.EXAMPLE.with_name("Digits.onnx"))
    assert raised.value.errno == errno.ENOENT


def test_operators_may_be_joined_by_commas(digits):
    assert [node.op for node in digits.find_nodes(op="Gemm,Softmax")] == ["Gemm", "Softmax"]
