"""Runs models in ONNX Runtime, to compare a changed model with its source."""

import gzip
import json

import numpy as np
import onnx
import onnxruntime as ort

import places

ort.set_default_logger_severity(4)

# Inputs of the shared real models that random numbers of small sizes would not do for.
SIZES = {
    "paddle_ppocr_det": [64, 96],
    "pytorch_yunet_dynamic": [64, 96],
    "pytorch29_silero_vad_op18": [576],
    "spox_silero_vad": [576],
}


def session(model):
    """The runtime's own rewrites are off, so that they cannot hide or cause a difference."""
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return ort.InferenceSession(model if isinstance(model, bytes) else str(model), options)


def attempt(job, *args):
    """The result, or None if a peer fails."""
    try:
        return job(*args)
    except Exception:
        return None


def passes_full_check(model):
    onnx.checker.check_model(model if isinstance(model, bytes) else str(model), full_check=True)
    return True


def results(running, feed):
    """By name. The feed may hold more than the model takes."""
    found = running.run(None, {each.name: feed[each.name] for each in running.get_inputs()})
    return dict(zip([each.name for each in running.get_outputs()], found, strict=True))


def assert_same(actual, expected, tolerance=1e-4):
    """Floats may differ by rounding, relative to the largest of their tensor."""
    if isinstance(expected, dict):
        assert list(actual) == list(expected)
        actual, expected = list(actual.values()), list(expected.values())
    if isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair, tolerance)
        return
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind != "f":
        np.testing.assert_array_equal(actual, expected)
        return
    share = max(tolerance, 8 * float(np.finfo(expected.dtype).eps))
    largest = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
    np.testing.assert_allclose(actual, expected, rtol=share, atol=share * largest)


def filled(name, dtype, shape, random):
    if name == "sr":
        return np.array(16000, dtype)
    if dtype.kind == "f":
        return random.random(shape).astype(dtype)
    if dtype.kind == "O":
        return np.full(shape, "1", object)
    return (
        np.ones(shape, dtype)
        if "mask" in name
        else random.integers(0, 2 if "ids" not in name or "type" in name else 50, shape).astype(dtype)
    )


def input_shapes(path):
    """For two runs, each input's type and shape."""
    recorded = places.SHARED / "models" / f"{path.stem}.shapes.json.gz"
    if recorded.exists():
        for run in json.loads(gzip.decompress(recorded.read_bytes()))["runs"]:
            yield {name: (np.dtype(port["dtype"]), port["shape"]) for name, port in run["inputs"].items()}
        return
    graph = onnx.load(path, load_external_data=False).graph
    weights = {each.name for each in graph.initializer}
    for turn in range(2):
        large = SIZES.get(path.stem, [3, 5])
        ports = {}
        for port in (each for each in graph.input if each.name not in weights):
            kind = port.type.tensor_type
            batch_axis = int(port.name == "state")
            dynamic = [
                1 + turn if axis == batch_axis else large[(turn + axis) % len(large)]
                for axis in range(len(kind.shape.dim))
            ]
            shape = [
                dim.dim_value if dim.dim_value > 0 else size for dim, size in zip(kind.shape.dim, dynamic, strict=True)
            ]
            ports[port.name] = (onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type), shape)
        yield ports


def feeds(path):
    """Inputs at two sizes of the dynamic dimensions."""
    random = np.random.default_rng(0)
    return [{name: filled(name, *port, random) for name, port in ports.items()} for ports in input_shapes(path)]
