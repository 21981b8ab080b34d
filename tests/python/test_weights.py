"""Weights as arrays, against onnx.numpy_helper."""

import gc
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import onnxlens

NUMERIC = [name for name in TensorProto.DataType.keys() if name not in ("UNDEFINED", "STRING")]  # noqa: SIM118


def holding(*tensors, **more):
    return helper.make_model(helper.make_graph([], "g", [], [], tensors, **more))


def sample(name):
    dtype = helper.tensor_dtype_to_np_dtype(TensorProto.DataType.Value(name))
    signed = not name.startswith(("U", "BOOL", "FLOAT8E8"))
    return np.array([1, -2 if signed else 2, 1, 1, -1 if signed else 2] * 3).reshape(3, 5).astype(dtype)


def file_at(address):
    for line in Path("/proc/self/maps").read_text().splitlines():
        start, end = (int(number, 16) for number in line.split()[0].split("-"))
        if start <= address < end:
            return line.split()[-1]
    return None


@pytest.mark.parametrize("name", NUMERIC)
def test_every_type_raw_typed_and_built(name):
    values = sample(name)
    raw = numpy_helper.from_array(values, "raw")
    typed = helper.make_tensor("typed", raw.data_type, values.shape, values.ravel())
    assert not typed.raw_data
    weights = onnxlens.open(holding(raw, typed)).weights
    for tensor in raw, typed:
        expected = numpy_helper.to_array(tensor)
        array = weights[tensor.name]
        assert (array.dtype, array.shape, array.tolist()) == (expected.dtype, expected.shape, expected.tolist())
        assert not array.flags.writeable

    graph = onnxlens.GraphBuilder()
    graph.initializer("raw", np.asfortranarray(values))
    assert onnx.load_from_string(graph.build().to_bytes()).graph.initializer[0] == raw


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize("name", ["w", "ww", "www", "wwww"])  # At each alignment.
def test_an_array_is_a_view_that_keeps_the_file_mapped(tmp_path, monkeypatch, name, external):
    values = np.arange(6000, dtype=np.float32).reshape(2, -1)
    onnx.save(
        holding(numpy_helper.from_array(values, name)),
        tmp_path / "m.onnx",
        save_as_external_data=external,
        location="m.data",
    )
    file = str(tmp_path / ("m.data" if external else "m.onnx"))
    monkeypatch.chdir(tmp_path)
    model = onnxlens.open("m.onnx")
    monkeypatch.chdir("/")
    row = model.weights[name][1]
    del model
    gc.collect()

    address = row.ctypes.data
    assert file_at(address) == file
    np.testing.assert_array_equal(row * 2, values[1] * 2)
    with pytest.raises(ValueError, match="WRITEABLE"):
        row.flags.writeable = True
    del row
    assert file_at(address) != file


def test_strings_scalars_constants_and_sparse_tensors():
    words = np.array([["a", "é"]], dtype=object)
    values, indices = numpy_helper.from_array(np.float32([5, 7]), "sparse"), numpy_helper.from_array(np.int64([1, 5]))
    proto = holding(
        numpy_helper.from_array(words, "words"),
        numpy_helper.from_array(np.zeros((0, 3), np.int8), "empty"),
        sparse_initializer=[helper.make_sparse_tensor(values, indices, [2, 3])],
    )
    proto.graph.node.append(helper.make_node("Constant", [], ["c"], value=numpy_helper.from_array(np.array(2.5))))
    model = onnxlens.open(proto)
    assert {name: array.tolist() for name, array in model.weights.items()} == {
        "words": words.tolist(),
        "empty": [],
        "sparse": [[0, 5, 0], [0, 0, 7]],
        "c": 2.5,
    }
    assert np.array(model.tensors["c"], np.float32).flags.writeable


def test_a_bad_weight_fails_only_when_it_is_read(save):
    short = TensorProto(name="short", data_type=TensorProto.FLOAT, dims=[1 << 40], raw_data=b"1234")
    outside = TensorProto(name="outside", data_type=TensorProto.FLOAT, dims=[1], data_location=TensorProto.EXTERNAL)
    outside.external_data.add(key="location", value="../other")
    save(b"1234", "other")
    model = onnxlens.open(save(holding(short, outside).SerializeToString(), "inner/m.onnx"))
    assert "short" in model.weights
    assert model.tensors["outside"].location == "../other"
    with pytest.raises(onnxlens.FormatError, match="holds 4 bytes"):
        model.weights["short"]
    with pytest.raises(onnxlens.FileError, match="starts with a dot"):
        model.weights["outside"]


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.parametrize("first_use", [lambda model: model.weights["w"], onnxlens.Model.weight_stats])
def test_a_data_file_that_is_written_over(tmp_path, in_memory, first_use):
    path = tmp_path / "m.onnx"
    proto = holding(numpy_helper.from_array(np.ones(9000, np.float32), "w"))
    onnx.save(proto, path, save_as_external_data=True, location="m.data")
    source = path.read_bytes() if in_memory else path
    mapped, copied = (onnxlens.open(source, data_dir=tmp_path, mmap=mmap) for mmap in (True, False))
    first_use(mapped)
    first_use(copied)
    (tmp_path / "m.data").write_bytes(b"")
    for job in mapped.weight_stats, mapped.to_bytes, mapped.tensors["w"].numpy, lambda: copied.diff(mapped):
        with pytest.raises(onnxlens.FileError, match=r"m\.data: was written to"):
            job()
    assert copied.weights["w"].sum() == 9000


def test_the_tensors_cannot_be_changed(digits):
    with pytest.raises(TypeError):
        del digits.tensors["head.fc.bias"]
    assert "head.fc.bias" in digits.weights


def test_statistics(digits):
    (found,) = digits.weight_stats("neck.conv.weight").weights
    array = digits.weights[found.name].astype(np.float64)
    assert [found.min, found.mean, found.std] == pytest.approx([array.min(), array.mean(), array.std()], rel=1e-4)
