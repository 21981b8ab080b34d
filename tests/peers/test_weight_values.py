"""Statistics and saved values against numpy in float64."""

import io

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import places

NUMERIC = [name for name, _ in TensorProto.DataType.items() if name not in ("UNDEFINED", "STRING")]


def model_of(tensors, sparse=()):
    return helper.make_model(helper.make_graph([], "g", [], [], tensors, sparse_initializer=sparse)).SerializeToString()


def reals(array):
    array = np.ascontiguousarray(array).ravel()
    with np.errstate(invalid="ignore"):
        return (array.view(array.real.dtype) if array.dtype.kind == "c" else array).astype(np.float64)


def assert_agrees(entry, array):
    numbers = reals(array)
    finite = numbers[np.isfinite(numbers)]
    counts = [(numbers == 0).sum(), np.isnan(numbers).sum(), np.isinf(numbers).sum()]
    assert [entry["zeros"], entry["nan"], entry["inf"]] == counts, entry
    found = [entry["min"], entry["max"], entry["mean"], entry["std"]]
    if finite.size == 0:
        assert found == [None] * 4
        return
    # Rounding in numpy's own sums is all that the absolute tolerance allows for.
    expected = [finite.min(), finite.max(), finite.mean(), finite.std()]
    assert found == pytest.approx(expected, rel=1e-6, abs=1e-14 * np.abs(finite).max()), entry


def sample(name, size):
    """Every bit pattern of a narrow type; for a wide one, ordinary numbers."""
    dtype = helper.tensor_dtype_to_np_dtype(getattr(TensorProto, name))
    random = np.random.default_rng(size)
    if dtype.kind == "b":
        return random.random(size) < 0.3
    if "int" in dtype.name:
        limits = ml_dtypes.iinfo(dtype)
        wide = np.uint64 if dtype == np.uint64 else np.int64
        return random.integers(limits.min, limits.max, size, wide, endpoint=True).astype(dtype)
    if dtype.itemsize <= 2:
        return random.integers(0, 1 << ml_dtypes.finfo(dtype).bits, size).astype(f"u{dtype.itemsize}").view(dtype)
    return (random.normal(size=size) + (1j * random.normal(size=size) if dtype.kind == "c" else 0)).astype(dtype)


@pytest.mark.parametrize("name", NUMERIC)
def test_each_type_at_any_length_and_alignment(onnxlens, save, name):
    arrays = {"w" * (at + 1): sample(name, size) for at, size in enumerate([0, 1, 3, 67, 4097, 70_001])}
    if "float" in arrays["w"].dtype.name:
        arrays["finite"] = arrays["wwwwww"][np.isfinite(reals(arrays["wwwwww"]))]
    path = save(model_of([numpy_helper.from_array(array, key) for key, array in arrays.items()]))
    entries = onnxlens.json("weights", path, "--histogram")["weights"]
    for entry, array in zip(entries, arrays.values(), strict=True):
        assert_agrees(entry, array)
        assert sum(entry["histogram"]) == np.isfinite(reals(array)).sum()
    saved = np.load(io.BytesIO(onnxlens("weights", path, "--name", "wwww", "-o", "-").raw))
    np.testing.assert_array_equal(reals(saved), reals(arrays["wwww"]))


def test_typed_fields(onnxlens, save):
    arrays = {name: sample(name, 101) for name in NUMERIC}
    tensors = [helper.make_tensor(name, getattr(TensorProto, name), [101], array) for name, array in arrays.items()]
    for entry, tensor in zip(
        onnxlens.json("weights", save(model_of(tensors)), "--stats")["weights"], tensors, strict=True
    ):
        assert entry["storage"] == "typed"
        assert_agrees(entry, numpy_helper.to_array(tensor))


def test_a_large_mean_costs_no_digits_on_any_number_of_threads(onnxlens, save):
    noise = np.random.default_rng(0).normal(size=1_500_000)
    arrays = [(1e6 + noise).astype(np.float32), 1e9 + 1e-2 * noise]
    path = save(model_of([numpy_helper.from_array(array, f"w{at}") for at, array in enumerate(arrays)]))
    one, *others = (onnxlens.json("weights", path, "--stats", "--threads", threads) for threads in (1, 2, 7))
    assert others == [one, one]
    for entry, array in zip(one["weights"], arrays, strict=True):
        assert entry["std"] == pytest.approx(array.astype(np.float64).std(), rel=1e-6)
    assert_agrees(one["total"], np.concatenate(arrays))


def test_histogram(onnxlens, save):
    array = np.random.default_rng(0).normal(size=5000).astype(np.float32)
    report = onnxlens.json("weights", save(model_of([numpy_helper.from_array(array, "w")])), "--bins", 7)
    expected = np.histogram(array.astype(np.float64), 7)[0].tolist()
    assert report["weights"][0]["histogram"] == report["total"]["histogram"] == expected


@pytest.mark.parametrize("indices", [[1, 7], [[0, 1], [1, 3]]])
def test_sparse(onnxlens, save, indices):
    values = numpy_helper.from_array(np.float32([2, 5]), "w")
    path = save(model_of([], [helper.make_sparse_tensor(values, numpy_helper.from_array(np.int64(indices)), [3, 4])]))
    dense = np.float32([[0, 2, 0, 0], [0, 0, 0, 5], [0, 0, 0, 0]])
    assert_agrees(onnxlens.json("weights", path, "--stats")["weights"][0], dense)
    np.testing.assert_array_equal(np.load(io.BytesIO(onnxlens("weights", path, "-o", "-").raw)), dense, strict=True)


@pytest.mark.parametrize("array", [np.array(2.5), np.array([["a", "né"], ["", "日本語"]])])
def test_scalars_and_strings_are_saved(onnxlens, save, array):
    tensor = numpy_helper.from_array(array.astype(object) if array.dtype.kind == "U" else array, "w")
    saved = np.load(io.BytesIO(onnxlens("weights", save(model_of([tensor])), "-o", "-").raw))
    np.testing.assert_array_equal(saved, array, strict=True)


def stored_arrays(graph):
    yield from ((tensor.name, numpy_helper.to_array(tensor)) for tensor in graph.initializer)
    for node in graph.node:
        for attribute in node.attribute:
            if node.op_type == "Constant" and attribute.name == "value":
                yield node.output[0], numpy_helper.to_array(attribute.t)
            if attribute.HasField("g"):
                yield from stored_arrays(attribute.g)


@pytest.mark.parametrize("path", places.real_models(), ids=lambda path: path.stem)
def test_real_models(onnxlens, path):
    entries = sorted(onnxlens.json("weights", path, "--stats")["weights"], key=lambda entry: entry["name"])
    arrays = sorted(stored_arrays(onnx.load(path).graph), key=lambda named: named[0])
    for entry, (name, array) in zip(entries, arrays, strict=True):
        assert entry["name"] == name
        if array.dtype != object:
            assert_agrees(entry, array)
