"""Inferred shapes against ONNX Runtime's runs and the onnx package's test data."""

import itertools
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser

from shape_truth import judge, session_with_all_results, verdicts


def test_the_shared_models_reach_their_targets(onnxlens, shared):
    models = sorted((shared / "models").glob("*.onnx"))
    score = [sys.executable, shared / "tools" / "score_shapes.py", onnxlens.path, *models]
    done = subprocess.run(score, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_bound_detector_has_a_known_backbone(onnxlens, shared):
    path = shared / "models" / "fasterrcnn_mobilenet_ts.onnx"
    (name,) = onnxlens.json("info", path)["inputs"]
    rank = len(onnxlens.json("info", path)["inputs"][name]["shape"])
    shape = "x".join(map(str, [1, 3, 320, 320][-rank:]))
    tensors = onnxlens.json("shapes", path, "--shape", f"{name}={shape}", "--op", "Conv")["tensors"]
    assert len(tensors) > 50
    assert all(isinstance(dim, int) for each in tensors.values() for dim in each["shape"])


def real_feeds(session, round):
    def size(given, axis):
        if isinstance(given.shape[axis], int):
            return given.shape[axis]
        if len(given.shape) == 4 and axis > 0:
            return 32 * (axis + round)
        if given.name == "input" and axis == 1:
            return 576  # What the voice detectors take.
        return 1 + round

    def array(given):
        shape = [size(given, axis) for axis in range(len(given.shape))]
        dtype = given.type.removeprefix("tensor(").removesuffix(")")
        if dtype == "string":
            return np.full(shape, "a", object)
        return np.full(shape, 16000 if given.name == "sr" else 1, {"float": "float32"}.get(dtype, dtype))

    return {given.name: array(given) for given in session.get_inputs()}


def test_real_models_have_no_wrong_shape(onnxlens, shared):
    ran = 0
    for path in sorted((shared / "real" / "onnx").glob("*.onnx")):
        model = onnx.load(path)
        try:
            session = session_with_all_results(model)
        except Exception:
            continue
        for round, flags in [(0, ["--fresh"]), (1, [])]:
            tensors = onnxlens.json("shapes", path, *flags)["tensors"]
            found = verdicts(tensors, model, session, real_feeds(session, round))
            assert [name for name, verdict in found.items() if verdict == "wrong"] == [], path.name
            if not any(node.op_type == "If" for node in model.graph.node):
                assert [name for name, verdict in found.items() if verdict == "unknown"] == [], path.name
        ran += 1
    assert ran >= 15


def stored_arrays(folder, prefix, declared):
    arrays = {}
    for at, value in enumerate(declared):
        if value.type.HasField("tensor_type"):
            arrays[value.name] = onnx.load_tensor(folder / "test_data_set_0" / f"{prefix}_{at}.pb")
    return arrays


def onnx_is_exact(model, name):
    try:
        inferred = onnx.shape_inference.infer_shapes(model, data_prop=True)
    except Exception:
        return False
    (tensor,) = [out.type.tensor_type for out in inferred.graph.output if out.name == name]
    return tensor.HasField("shape") and all(dim.HasField("dim_value") for dim in tensor.shape.dim)


def test_node_cases(onnxlens, onnx_data, tmp_path):
    """Without constants: exact wherever onnx is. With small integer constants: unless data decides."""
    failures = []
    cases = sorted((onnx_data / "node").iterdir())
    assert len(cases) > 1000
    for folder in cases:
        model = onnx.load(folder / "model.onnx")
        inputs = stored_arrays(folder, "input", model.graph.input)
        outputs = stored_arrays(folder, "output", model.graph.output)
        del model.graph.value_info[:]
        for output in model.graph.output:
            output.ClearField("type")
        integers = {n: t for n, t in inputs.items() if t.data_type in (t.INT32, t.INT64) and np.prod(t.dims) <= 64}
        for constants in [{}, integers] if integers else [{}]:
            for name, tensor in constants.items():
                tensor.name = name
                model.graph.initializer.append(tensor)
            (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
            report = onnxlens.json("shapes", tmp_path / "m.onnx")
            faults = [each["message"] for each in report["contradictions"] if not each["conditional"]]
            faults += report["unknown_operators"]
            for name, tensor in outputs.items():
                verdict = judge(report["tensors"][name], numpy_helper.to_array(tensor))
                open_on_data = verdict == "data" or len(constants) < len(integers)
                if verdict == "wrong" or (verdict != "exact" and (not open_on_data or onnx_is_exact(model, name))):
                    faults.append((name, verdict, report["tensors"][name], list(tensor.dims)))
            failures += [(folder.name, bool(constants), fault) for fault in faults]
    assert not failures, "\n".join(map(str, failures))


def sweep(onnxlens, save, text, sizes):
    """Runs a graph at every setting of its dimensions on which it runs; returns the set of verdicts."""
    model = parser.parse_model('<ir_version: 8, opset_import: ["": 18, "com.microsoft": 1]>' + text)
    tensors = onnxlens.json("shapes", save(model.SerializeToString()), "--fresh")["tensors"]
    session = session_with_all_results(model)
    names = sorted({dim for given in session.get_inputs() for dim in given.shape if isinstance(dim, str)})
    found = set()
    for setting in itertools.product(sizes, repeat=len(names)):
        bound = dict(zip(names, setting, strict=True))
        dtypes = {"tensor(float)": np.float32, "tensor(int32)": np.int32, "tensor(uint8)": np.uint8}
        feeds = {i.name: np.ones([bound.get(d, d) for d in i.shape], dtypes[i.type]) for i in session.get_inputs()}
        try:
            judged = verdicts(tensors, model, session, feeds)
        except Exception as error:
            assert "ONNXRuntimeError" in str(error)
            continue
        assert "wrong" not in judged.values(), (bound, text, {n: tensors[n] for n, v in judged.items() if v == "wrong"})
        found |= set(judged.values())
    return found


def test_slices_hold_at_every_size(onnxlens, save):
    places = {"a": 0, "b": 2, "c": -1, "d": -3, "e": 2**62, "f": -(2**62), "one": 1, "two": 2}
    constants = ", ".join(f"int64[1] {name} = {{{value}}}" for name, value in places.items())
    ends = [*"abcdef", "m", "minus"]
    cases = itertools.product(ends, ends, ["one", "two", "c", "d"])
    nodes = "\n".join(f"y{at} = Slice(x, {start}, {end}, a, {step})" for at, (start, end, step) in enumerate(cases))
    text = f"g (float[N] x, float[M] z) => (y0) <{constants}> {{ m = Shape(z) minus = Neg(m) {nodes} }}"
    assert sweep(onnxlens, save, text, range(6)) == {"exact"}


GRAPHS = {
    "broadcast": "g (float[A] a, float[B] b, float[C] c) => (y) { s = Add(a, b) y = Mul(s, c) }",
    "positions": """g (float[S] x, float[P] past) => (y) <float[3] table = {1, 2, 3}> {
        p = Shape(past) s = Shape(x) total = Add(p, s) rows = Slice(table, p, total) y = Add(x, rows) }""",
    "pad to windows": """g (float[H] x) => (y) <int64[1] w = {3}, int64[1] zero = {0}> {
        h = Shape(x) r = Mod(h, w) d = Sub(w, r) p = Mod(d, w) pads = Concat<axis = 0>(zero, p) y = Pad(x, pads) }""",
    "down and up": """g (float[1, 1, H] x) => (y) <float[1, 1, 3] w = {1, 1, 1}, float[3] s = {1, 1, 1.5}> {
        a = Conv<strides = [2], pads = [1, 1]>(x, w)
        b = ConvTranspose<strides = [2], pads = [1, 1]>(a, w)
        c = MaxPool<kernel_shape = [2], strides = [2], ceil_mode = 1, pads = [1, 1]>(x) r = Resize(x, , s)
        y = Concat<axis = 1>(x, b) }""",
    "pools": """g (float[1, 1, H] x) => (y) {
        y = MaxPool<kernel_shape = [3], strides = [2]>(x) z = AveragePool<kernel_shape = [2], strides = [2]>(x)
        a = MaxPool<kernel_shape = [3], strides = [2]>(z) b = MaxPool<kernel_shape = [2], strides = [2]>(a) }""",
    "short pools": """g (float[1, 1, H] x) => (y) {
        y = MaxPool<kernel_shape = [5], strides = [3]>(x) z = MaxPool<kernel_shape = [2], strides = [2]>(x) }""",
    "a computed 0 copies": """g (float[A, 4] x, float[N] other) => (y) <int64[1] open = {-1}> {
        n = Shape(other) target = Concat<axis = 0>(n, open) y = Reshape(x, target) }""",
    "a computed 0 copies, without a -1": """g (float[3, 4] x, float[N] other) => (y) <int64[1] four = {4}> {
        n = Shape(other) target = Concat<axis = 0>(n, four) y = Reshape(x, target) }""",
    "squeeze if 1": """g (float[B, 4, T] x, float[4, 2] w) => (y) <int64[1] last = {-1}, int64[1] one = {1}> {
        t = Shape<start = -1>(x) is_one = Equal(t, one)
        s = If(is_one) <then_branch = a () => (p) { p = Squeeze(x, last) },
                        else_branch = b () => (q) { q = Identity(x) }>
        y = Gemm(s, w) }""",
    "float sizes": """g (float[H] x) => (y) <float[1] three = {3}> {
        h = Shape(x) f = Cast<to = 1>(h) q = Div(f, three) c = Ceil(q) n = Cast<to = 7>(c) y = ConstantOfShape(n) }""",
    "attention with a past": """g (float[B, S, 8] q, float[B, 2, P, 4] past) => (y) {
        y, k, v = com.microsoft.MultiHeadAttention<num_heads = 2>(q, q, q, , , , past, past) }""",
    "last position": """g (float[P] past, float[S] x) => (y) <int64 one = {1}, int64[1] last = {-1}> {
        a = Size(past) b = Size(x) end = Add(a, b) r = Range(a, end, one)
        n = Gather(r, last) y = ConstantOfShape(n) }""",
    "grouped queries": """g (float[1, S, 32] q, float[1, S, 16] k, float[1, 1, P, 16] past) => (y)
        <int32[1] one = {1}> {
        p = Shape<start = 2, end = 3>(past) s = Shape<start = 1, end = 2>(q) t = Add(p, s) total = Cast<to = 6>(t)
        used = Sub(total, one)
        y, keys, values = com.microsoft.GroupQueryAttention<num_heads = 2, kv_num_heads = 1>(
            q, k, k, past, past, used, total) }""",
    "quantized pools": """g (uint8[1, H, W, 2] x) => (y) <float s = {1}, uint8 z = {0}> {
        a = com.microsoft.NhwcMaxPool<kernel_shape = [1, 1], strides = [2, 1]>(x)
        b = com.microsoft.QLinearGlobalAveragePool<channels_last = 1>(a, s, z, s, z)
        c = com.microsoft.QLinearAdd(a, s, z, b, s, z, s, z)
        y = com.microsoft.QLinearConcat<axis = 1>(s, z, x, s, z, c, s, z) }""",
    "fused products": """g (float[A, B, 3] a, float[B, 3, C] b) => (y) {
        y = com.microsoft.FusedMatMul<transBatchA = 1>(a, b) z = com.microsoft.FusedMatMul<transB = 1>(a, a) }""",
}


@pytest.mark.parametrize("name", GRAPHS)
def test_formulas_hold_at_every_size(onnxlens, save, name):
    sizes = range(1, 4) if "com.microsoft" in GRAPHS[name] else range(16) if "pools" in name else range(7)
    assert sweep(onnxlens, save, GRAPHS[name], sizes) == {"exact"}


def test_a_loop_value_grows_with_the_rounds(onnxlens, save):
    text = """g (float[N, 2] x) => (y) <bool go = {1}> {
        s = Shape<end = 1>(x) n = Squeeze(s)
        y, rows = Loop(n, go, x) <body = b (int64 i, bool c, float[?, 2] h) => (bool d, float[?, 2] g, float[?, 2] r) {
            d = Identity(c) g = Concat<axis = 0>(h, x) r = Relu(x) }> }"""
    assert sweep(onnxlens, save, text, range(1, 4)) == {"exact"}


def test_a_short_loop_may_change_a_rank(onnxlens, save):
    text = """g (float[N] x) => (y) <int64 rounds = {3}, int64[1] front = {0}, bool go = {1}> {
        y = Loop(rounds, go, x) <body = b (int64 i, bool c, float[] h) => (bool d, float[] g) {
            d = Identity(c) g = Unsqueeze(h, front) }> }"""
    assert sweep(onnxlens, save, text, range(1, 4)) == {"exact"}


def test_a_body_may_take_the_number_of_its_round_as_a_list(onnxlens, save):
    text = """g (float[N, 2] x) => (y) <bool go = {1}> {
        s = Shape<end = 1>(x) n = Squeeze(s)
        y = Loop(n, go) <body = b (int64[1] i, bool c) => (bool d, float[] r) { d = Identity(c) r = Gather(x, i) }> }"""
    assert sweep(onnxlens, save, text, range(1, 4)) == {"exact"}
