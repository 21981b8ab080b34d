"""Each piece of advice on a model made to need it, the commands that fix them, and target lists."""

import os
import subprocess

import pytest

from encode import (
    BOOL,
    DOUBLE,
    FLOAT,
    FLOAT16,
    INT8,
    INT64,
    external_tensor,
    field,
    function,
    graph,
    model,
    node,
    tensor,
    value,
)

IMAGE = (1, 2, 8, 8)
RELU = node("Relu", ["x"], ["y"])
KERNEL = tensor("k", [2, 2, 1, 1], [1, 2, 3, 4])


def of(*nodes, shape=IMAGE, out=None, weights=(), inputs=(), **options):
    return model(graph(nodes, [value("x", shape), *inputs], [value("y", out or shape)], weights), **options)


def chain(*steps, **options):
    """Steps are (operator, further inputs, attributes), between two Abs nodes."""
    steps = [("Abs", [], {}), *steps, ("Abs", [], {})]
    names = ["x", *(f"t{at}" for at in range(1, len(steps))), "y"]
    nodes = [node(op, [names[at], *more], [names[at + 1]], **rest) for at, (op, more, rest) in enumerate(steps)]
    return of(*nodes, **options)


def transpose(*perm):
    return ("Transpose", [], {"perm": perm})


def cast(to):
    return ("Cast", [], {"to": to})


def integers(name, *values):
    return tensor(name, [len(values)], values, INT64)


def loop(count, weights=(), inputs=()):
    ports = [value("i", [], INT64), value("go", [], BOOL), value("a", IMAGE)]
    steps = [node("Not", ["go"], ["on"]), node("Relu", ["a"], ["b"])]
    body = graph(steps, ports, [value("on", [], BOOL), value("b", IMAGE)])
    start = tensor("start", [], [True], BOOL)
    return of(node("Loop", [count, "start", "x"], ["y"], body=body), weights=[start, *weights], inputs=inputs)


def foreign(op, domain):
    return of(node(op, ["x"], ["y"], domain=domain), domains={domain: 1})


CONV, SWAP = ("Conv", ["k"], {}), transpose(0, 1, 3, 2)
TWINS = [tensor(name, [16, 2, 8, 8], range(2048)) for name in "ab"]
FIXABLE = [
    ("nop-transpose", chain(transpose(0, 1, 2, 3))),
    ("consecutive-transposes", chain(transpose(0, 2, 3, 1), transpose(0, 3, 1, 2))),
    ("consecutive-transposes", chain(transpose(0, 2, 3, 1), transpose(0, 3, 2, 1))),
    ("identity", chain(("Identity", [], {}))),
    ("redundant-cast", chain(cast(FLOAT))),
    (
        "unfused-batch-norm",
        chain(CONV, ("BatchNormalization", ["s"] * 4, {}), weights=[KERNEL, tensor("s", [2], [1, 2])]),
    ),
    ("missed-fusion", chain(CONV, ("Add", ["b"], {}), weights=[KERNEL, tensor("b", [2, 1, 1], [1, 2])])),
    (
        "missed-fusion",
        chain(("Pad", ["p"], {}), CONV, weights=[KERNEL, integers("p", 0, 0, 1, 0, 0, 0, 0, 0)], out=[1, 2, 9, 8]),
    ),
    (
        "missed-fusion",
        chain(
            ("MatMul", ["w"], {}),
            ("Add", ["b"], {}),
            shape=[1, 2],
            weights=[tensor("w", [2, 2]), tensor("b", [2], [1, 2])],
        ),
    ),
    (
        "missed-fusion",
        chain(
            ("Reshape", ["a"], {}),
            ("Reshape", ["b"], {}),
            out=[2, 64],
            weights=[integers("a", 128), integers("b", 2, 64)],
        ),
    ),
    (
        "foldable-constants",
        of(node("Neg", ["w"], ["t"]), node("Add", ["x", "t"], ["y"]), weights=[tensor("w", [1], [1])]),
    ),
    ("dynamic-dimensions", of(RELU, shape=["batch", None, "it's $(x)", "-n"])),
    ("unused-input", of(RELU, inputs=[value("-a b'\n;", [1])])),
    ("unused-node", of(RELU, node("Abs", ["x"], ["t"]))),
    ("unused-weight", of(RELU, weights=[KERNEL])),
    ("unused-weight", of(RELU, weights=[KERNEL], inputs=[value("k", [2, 2, 1, 1])])),
    ("duplicate-weights", chain(("Add", ["a"], {}), ("Mul", ["b"], {}), shape=[16, 2, 8, 8], weights=TWINS)),
    ("duplicate-node-name", of(node("Abs", ["x"], ["t"], "n"), node("Relu", ["t"], ["y"], "n"))),
    ("local-path", of(RELU, metadata={"data": "from C:\\Users\\a\\data"}) + field(6, "/home/a/model")),
    ("local-path", of(RELU + field(6, 'File "/code/net.py", line 3'))),
]
OTHERS = [
    ("consecutive-transposes", chain(SWAP, ("Relu", [], {}), SWAP)),
    ("missed-fusion", chain(("Softplus", [], {}), ("Tanh", [], {}), ("Mul", ["t1"], {}))),
    ("precision-change", chain(cast(FLOAT16), ("Relu", [], {}), cast(FLOAT))),
    ("float64", model(graph([RELU], [value("x", [2], DOUBLE)], [value("y", [2], DOUBLE)]))),
    ("nhwc-input", of(RELU, shape=[1, 224, 224, 3])),
    (
        "large-gather",
        of(node("Gather", ["x", "i"], ["y"]), shape=[4096, 512], out=[4, 512], inputs=[value("i", [4], INT64)]),
    ),
    ("data-dependent-shape", chain(("NonZero", [], {}), cast(FLOAT), out=[4, None])),
    ("invalid-model", of(node("Add", ["x", "w"], ["y"]))),
    ("old-opset", of(RELU, opset=6)),
    ("contrib-operator", foreign("Gelu", "com.microsoft")),
    ("custom-domain", foreign("Op", "my")),
    ("python-operator", foreign("PythonOp", "com.microsoft")),
    ("unbounded-loop", loop("")),
    ("unbounded-loop", loop("n", [tensor("n", [], [2**63 - 1], INT64)])),
    ("unbounded-loop", loop("n", inputs=[value("n", [], INT64)])),
    ("unused-bytes", of(RELU) + field(900, "hidden")),
    ("unused-bytes", chain(CONV, weights=[field(9, "hidden") + KERNEL])),
    ("unused-bytes", chain(CONV, weights=[external_tensor("k", [2, 2, 1, 1], "w.bin", offset=4096)])),
    ("unused-bytes", of(RELU, functions=[function("my", "F", ["x"], ["y"], [RELU])])),
]
CLEAN = [
    of(node("Identity", ["x"], ["y"])),
    chain(SWAP, ("Softmax", [], {}), SWAP),
    chain(CONV, ("Add", ["b"], {}), weights=[KERNEL, tensor("b", [8])]),
    chain(CONV, weights=[external_tensor("k", [2, 2, 1, 1], "w.bin", offset=0)]),
    loop("n", [tensor("n", [], [10], INT64)]),
    of(RELU, metadata={"scope": "/encoder/layer.0/Add", "page": "https://example.com/home/a.py"}),
    model(graph([node("Cast", ["x"], ["y"], to=FLOAT16)], [value("x", [2])], [value("y", [2], FLOAT16)])),
]


def cases(table):
    return pytest.mark.parametrize(("code", "data"), table, ids=[code for code, _ in table])


def advice(report):
    return [f for f in report["findings"] if f["code"] not in ("runtime-version", "target-list")]


def codes(report):
    return {finding["code"] for finding in advice(report)}


@cases(FIXABLE + OTHERS)
def test_a_model_gets_just_the_advice_that_it_needs(onnxlens, save, code, data):
    save(bytes(8192), "w.bin")
    assert codes(onnxlens.json("lint", save(data))) == {code}


@pytest.mark.parametrize("at", range(len(CLEAN)))
def test_a_clean_model_gets_none(onnxlens, save, at):
    save(bytes(16), "w.bin")
    assert advice(onnxlens.json("lint", save(CLEAN[at]))) == []


@cases(FIXABLE)
def test_the_printed_command_fixes_it(onnxlens, save, code, data):
    path = save(data, "it's a $model.onnx")
    (finding,) = advice(onnxlens.json("lint", path))
    assert f"  $ {finding['fix']}\n" in onnxlens("lint", path).out
    script = f'onnxlens() {{ "$PROGRAM" "$@"; }}; {finding["fix"]}'
    subprocess.run(["bash", "-c", script], env={**os.environ, "PROGRAM": str(onnxlens.path)}, check=True)
    assert code not in codes(onnxlens.json("lint", path.with_suffix(".fixed.onnx")))


def test_like_findings_are_grouped(onnxlens, save):
    (finding,) = advice(onnxlens.json("lint", save(chain(*[("Identity", [], {})] * 30))))
    assert (finding["count"], finding["nodes"]) == (30, list(range(1, 31)))


def test_the_share_of_compute_in_float(onnxlens, save):
    steps = [
        ("QuantizeLinear", ["s"], {}),
        ("DequantizeLinear", ["s"], {}),
        ("MatMul", ["w"], {}),
        ("MatMul", ["f"], {}),
    ]
    weights = [tensor("s", [], [1]), tensor("q", [6, 4], dtype=INT8), tensor("f", [4, 2])]
    unpack = field(7, field(1, node("DequantizeLinear", ["q", "s"], ["w"])))
    (finding,) = advice(onnxlens.json("lint", save(unpack + chain(*steps, shape=[1, 6], out=[1, 2], weights=weights))))
    assert finding["message"].startswith("25.0% of the multiply-accumulates stay in float")  # 4×2 of 6×4 + 4×2


@pytest.mark.parametrize(("ir_version", "opset", "oldest"), [(7, 13, "1.6"), (8, 17, "1.12"), (10, 17, "1.18")])
def test_the_oldest_runtime_is_that_of_its_compatibility_table(onnxlens, save, ir_version, opset, oldest):
    assert f"ONNX Runtime {oldest} or later" in onnxlens("lint", save(of(RELU, opset=opset, ir_version=ir_version))).out


def test_ignore_and_fail_on_make_a_gate(onnxlens, save):
    path = save(of(RELU, weights=[KERNEL]))
    assert onnxlens.json("lint", path)["ok"]
    assert not onnxlens.json("lint", path, "--fail-on", "Warning", code=1)["ok"]
    assert onnxlens.json("lint", path, "--fail-on", "note", "--ignore", "unused-weight,Runtime-Version")["ok"]
    assert "unused-weight" in onnxlens("lint", path, "--ignore", "nope", code=2).err


def verdicts(report):
    return {finding["message"].split()[0]: finding["code"] for finding in advice(report)}


def test_a_target_is_judged_inside_functions_and_names_its_list(onnxlens, save):
    inside = function("my", "F", ["x"], ["y"], [node("Det", ["x"], ["y"])])
    path = save(of(node("F", ["x"], ["y"], domain="my"), out=[1, 2], domains={"my": 1}, functions=[inside]))
    assert verdicts(onnxlens.json("lint", path, "--target", "TensorRT", code=1)) == {"Det": "unsupported-operator"}
    assert "TensorRT 11.0" in onnxlens("lint", save(of(RELU)), "--target", "tensorrt").out
    assert "ort-webgpu" in onnxlens("lint", path, "--target", "tensor-rt", code=2).err


LIST = "Abs\tyes\t7-9,13+\nRelu\tpartial\t\nElu\tno\t\nTanh\tyes\t1-12\n"
SAVED = {
    "tabs": LIST,
    "windows": "\ufeff" + LIST.replace("\n", "\r\n"),
    "upper case": LIST.upper(),
    "commas": LIST.replace("\t", ", "),
    "spaces": "# ours\n" + LIST.replace("\t", "   "),
    "title": "Our NPU, v2\n\nOperator;Supported;Opset\n;;\n" + LIST.replace("\t", ";"),
    "quoted": 'note,Opsets,op_type,Status\n"a,\n""b""","7-9, 13+",Abs,Y\n,,Relu,partly\n,,Elu,N\n,1-12,Tanh,TRUE',
    "markdown": "| Operator | Support | Opset |\n|---|:-:|---|\n"
    + "".join(f"| {row} |\n" for row in LIST.replace("\t", " | ").splitlines()),
}
FOUR = chain(*[(op, [], {}) for op in ("Relu", "Elu", "Tanh", "Neg")])


@pytest.mark.parametrize("form", SAVED)
def test_a_list_reads_the_same_however_it_is_saved(onnxlens, save, form):
    report = onnxlens.json("lint", save(FOUR), "--target", save(SAVED[form].encode(), "list.csv"), code=1)
    assert verdicts(report) == {
        "Relu": "partial-operator",
        "Elu": "unsupported-operator",
        "Tanh": "unsupported-opset",
        "Neg": "unsupported-operator",
    }


@pytest.mark.parametrize("text", ["Abs\nRelu\nElu\nTanh\n", "Supported operators:\nabs, relu, elu\nai.onnx::Tanh"])
def test_a_list_of_names_alone(onnxlens, save, text):
    report = onnxlens.json("lint", save(FOUR), "--target", save(text.encode(), "list.txt"), code=1)
    assert verdicts(report) == {"Neg": "unsupported-operator"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Abs,yse", "line 1"),
        (b"Abs,yes\nRelu,yes,24-Sep", "line 2"),
        (b"\n", "no operator"),
        (LIST.encode("utf-16"), "UTF-16"),
    ],
)
def test_a_list_that_cannot_be_read_says_why(onnxlens, save, data, cause):
    assert cause in onnxlens("lint", save(FOUR), "--target", save(data, "list.csv"), code=2).err


def test_float_compute_counts_iterations_and_calls(onnxlens, save):
    ports = [value("i", [], INT64), value("go", [], BOOL), value("h", [1, 4])]
    body = graph([node("MatMul", ["h", "f"], ["g"])], ports, [value("go", [], BOOL), value("g", [1, 4])])
    nodes = [
        node("DequantizeLinear", ["q", "s"], ["w"]),
        node("MatMul", ["x", "w"], ["a"]),
        node("Loop", ["seven", "", "a"], ["b"], body=body),
        node("F", ["b", "f"], ["c"], domain="my"),
        node("F", ["c", "f"], ["y"], domain="my"),
    ]
    weights = [
        tensor("s", [], [1]),
        tensor("q", [4, 4], dtype=INT8),
        tensor("f", [4, 4]),
        tensor("seven", [], [7], INT64),
    ]
    functions = [function("my", "F", ["u", "v"], ["p"], [node("MatMul", ["u", "v"], ["p"])])]
    data = of(*nodes, shape=[1, 4], weights=weights, functions=functions, domains={"my": 1})
    assert "90.0% of the multiply-accumulates stay in float" in onnxlens("lint", save(data)).out  # 7 + 2 of 10
