"""`check` against onnx.checker."""

import pytest

onnx = pytest.importorskip("onnx")

from onnx import numpy_helper  # noqa: E402

from mutations import graphs, mutants  # noqa: E402


def onnx_accepts(model, full=False):
    try:
        onnx.checker.check_model(model, full_check=full)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError, RuntimeError):
        return False
    return True


def reports(onnxlens, paths, *flags):
    lines = [line for at in range(0, len(paths), 1000) for line in run(onnxlens, paths[at : at + 1000], flags)]
    assert len(lines) == len(paths)
    return lines


def run(onnxlens, paths, flags):
    return onnxlens.json_lines("check", *paths, *flags, code=(0, 1))


def errors(report):
    return {finding["code"] for finding in report["findings"] if finding["severity"] == "error"}


def has_data_of_wrong_size(model):
    """Judged by numpy, which cannot give such data its shape, and by what the standard packs into bytes."""
    for graph in graphs(model):
        held = [a.t for node in graph.node for a in node.attribute if a.HasField("t")]
        for tensor in [*getattr(graph, "initializer", []), *held]:
            try:
                packed = numpy_helper.from_array(numpy_helper.to_array(tensor)).raw_data
            except ValueError:
                return True
            if len(tensor.raw_data) > len(packed) or len(tensor.int32_data) > len(packed):
                return True
    return False


@pytest.fixture(scope="module")
def test_models(onnx_data):
    return sorted(onnx_data.rglob("*.onnx"))


@pytest.fixture(scope="module")
def real_models(shared):
    return sorted((shared / "real/onnx").glob("*.onnx"))


@pytest.mark.parametrize("flags", [[], ["--full"]])
@pytest.mark.parametrize("collection", ["test_models", "real_models"])
def test_verdicts_are_those_of_onnx(onnxlens, request, collection, flags):
    paths = request.getfixturevalue(collection)
    ours = {path: report["ok"] for path, report in zip(paths, reports(onnxlens, paths, *flags), strict=True)}
    # onnx refuses its own test_mvn, because it expands the operator without the default of `axes`.
    assert ours == {path: onnx_accepts(path, bool(flags)) or path.parent.name == "test_mvn" for path in paths}


@pytest.mark.parametrize(("collection", "count"), [("test_models", 5000), ("real_models", 150)])
def test_verdicts_on_mutants_differ_only_where_data_does_not_fit(onnxlens, request, save, collection, count):
    models = {str(path): onnx.load(path) for path in request.getfixturevalue(collection)}
    changed = list(mutants(models, count, seed=1))
    paths = [save(model.SerializeToString(), f"{at}.onnx") for at, (_, model) in enumerate(changed)]
    verdicts = [onnx_accepts(model) for _, model in changed]
    assert 0.2 < sum(verdicts) / count < 0.8
    for (label, model), accepted, report in zip(changed, verdicts, reports(onnxlens, paths), strict=True):
        if report["ok"] != accepted:
            assert errors(report) == {"tensor-size"}, label
            assert has_data_of_wrong_size(model), label


def test_few_mutants_that_only_the_full_check_refuses_pass(onnxlens, test_models, save):
    # onnx crashes on an Attention with no heads.
    models = {str(path): onnx.load(path) for path in test_models if "test_attention" not in str(path)}
    changed = [model for _, model in mutants(models, 5000, seed=2) if onnx_accepts(model)]
    refused = [model for model in changed if not onnx_accepts(model, full=True)]
    paths = [save(model.SerializeToString(), f"{at}.onnx") for at, model in enumerate(refused)]
    assert len(paths) > 500
    # What is left are faults in branches, which are warnings, and sizes on which runtimes differ.
    assert sum(report["ok"] for report in reports(onnxlens, paths, "--full")) < 0.005 * len(paths)


TRUE = "c = Constant <value = bool {1}> ()"
CARRY = "d = Not (k) g = Relu (h)"


@pytest.mark.parametrize(
    "nodes",
    [
        "y, z = Split (x)",
        "y, z = Split <num_outputs = 2> (x)",
        "t = my.Custom (x) y, z = Split (x)",
        "s = Constant <value_ints = [1, 1]> () y, z = Split <num_outputs = 2> (x, s)",
        "y = Resize (x)",
        'y = Einsum <equation = "abc,abc->abc"> (x)',
        "y = Concat <axis = 0> (x, )",
        "k = Constant <value_ints = [1]> () y, z = TopK <axis = 3> (x, k)",
        "y = MaxPool <kernel_shape = [1], strides = [0]> (x)",
        "y = ReduceMax <keepdims = 2> (x)",
        "y = Attention (x, x, x)",
        "y = Attention <q_num_heads = 2, kv_num_heads = 2> (x, x, x)",
        "y = Scan <num_scan_inputs = 1, body = b (float[4, 4] r) => (float[4, 4] s) { s = Relu (r) }> (x)",
        "y = Scan <num_scan_inputs = 1, body = b (float[4, 4] r) => (float[4, 5] s) { s = Relu (r) }> (x)",
        "y = Scan <num_scan_inputs = 1, body = b (r, extra) => (s) { s = Relu (r) }> (x)",
        "y = Scan <num_scan_inputs = 1, scan_input_axes = [3], body = b (r) => (s) { s = Relu (r) }> (x)",
        f"{TRUE} y = If(c) <then_branch = a () => (p) {{ p = Relu(x) }}, else_branch = b () => (q) {{ q = IsNaN(x) }}>",
        f'{TRUE} y = Loop ("", c, x) <body = b (i, k, float[1, 4, 4] h) => (d, float[1, 4, 4] g) {{ {CARRY} }}>',
        f'{TRUE} y = Loop ("", c, x) <body = b (i, bool[1] k, h) => (d, g) {{ {CARRY} }}>',
    ],
)
def test_rules_of_single_operators(onnxlens, save, nodes):
    header = '<ir_version: 10, opset_import: ["": 23, "my": 1]>'
    model = onnx.parser.parse_model(f"{header} g (float[2, 4, 4] x) => (float[?, ?, ?] y) {{ {nodes} }}")
    (report,) = reports(onnxlens, [save(model.SerializeToString())], "--full")
    assert report["ok"] == onnx_accepts(model, full=True)


@pytest.mark.parametrize(("rounds", "code"), [(0, "body-contradiction"), (2, "shape-contradiction")])
def test_the_body_of_a_loop_must_fit_unless_it_has_no_rounds(onnxlens, save, rounds, code):
    model = onnx.parser.parse_model(f"""<ir_version: 10, opset_import: ["": 18]>
        g (float[2, 3] x) => (float[?, ?, ?] y) <int64 n = {{{rounds}}}> {{
            y = Loop (n, "") <body = b (int64 i, bool k) => (d, s) {{ d = Identity (k) s = MatMul (x, x) }}> }}""")
    (report,) = reports(onnxlens, [save(model.SerializeToString())], "--full")
    assert [finding["code"] for finding in report["findings"]] == [code]
