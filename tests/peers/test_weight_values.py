"""Statistics and saved values against numpy in float64."""

import io

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper, parser

import places
from ir import Net
from shape_truth import session_with_all_results

NUMERIC = [name for name, _ in TensorProto.DataType.items() if name not in ("UNDEFINED", "STRING")]
NARROW = ("FLOAT16", "BFLOAT16", "FLOAT8", "FLOAT4", "INT4", "UINT4", "INT2", "UINT2")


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


@pytest.mark.parametrize("name", [name for name in NUMERIC if name.startswith(NARROW)])
def test_every_code_of_a_narrow_type(onnxlens, save, name):
    dtype = helper.tensor_dtype_to_np_dtype(getattr(TensorProto, name))
    bits = (ml_dtypes.iinfo if "int" in dtype.name else ml_dtypes.finfo)(dtype).bits
    array = np.arange(1 << bits, dtype=f"u{dtype.itemsize}").view(dtype)
    saved = np.load(
        io.BytesIO(onnxlens("weights", save(model_of([numpy_helper.from_array(array, "w")])), "-o", "-").raw)
    )
    np.testing.assert_array_equal(reals(saved), reals(array))
    assert (np.signbit(reals(saved)) == np.signbit(reals(array)))[~np.isnan(reals(array))].all()


def test_every_code_of_nf4(onnxlens, tmp_path):
    """ONNX Runtime has the table too, for MatMulBnb4. It takes the high half of a byte first."""
    model = parser.parse_model("""<ir_version: 8, opset_import: ["": 18, "com.microsoft": 1]>
        g (float[16, 16] x) => (y) <uint8[8] w = {1, 35, 69, 103, 137, 171, 205, 239}, float[1] scale = {1}> {
            y = com.microsoft.MatMulBnb4<K = 16, N = 1, block_size = 16, quant_type = 1>(x, w, scale) }""")
    (table,) = session_with_all_results(model).run(None, {"x": np.eye(16, dtype=np.float32)})
    net = Net()
    net.result(net.constant([16], bytes(low | (low + 1) << 4 for low in range(0, 16, 2)), "nf4", "w"))
    saved = np.load(io.BytesIO(onnxlens("weights", net.save(tmp_path), "-o", "-").raw))
    np.testing.assert_array_equal(saved, table.ravel())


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
