"""Each fault that `check` knows, on a model made to have just that one."""

import re
from pathlib import Path

import pytest

from encode import (
    BOOL,
    INT64,
    STRING,
    attribute,
    external_tensor,
    field,
    function,
    graph,
    message,
    model,
    node,
    tensor,
    value,
    varint,
)

X, Y, C = value("x", [2]), value("y", [2]), value("c", [], BOOL)
RELU, ADD = node("Relu", ["x"], ["y"]), node("Add", ["x", "w"], ["y"])
CALL = node("F", ["x"], ["y"], domain="my")
OWN_X = graph([node("Relu", ["x"], ["t"])], [], [value("t")], [tensor("x", [2])])
DOCS = Path(__file__).resolve().parents[2] / "docs"


def of(*nodes, **options):
    return model(graph(nodes, [X, C], [Y]), **options)


def with_weight(weight, **options):
    return model(graph([ADD], [X], [Y], [weight]), **options)


def with_functions(*functions):
    return of(CALL, domains={"my": 1}, functions=functions)


def my(name, *nodes, **options):
    return function("my", name, ["x"], ["y"], nodes, domains={"my": 1}, **options)


def branches(*nodes, output="t"):
    body = graph(nodes, [], [message({1: output})])
    return node("If", ["c"], ["y"], then_branch=body, else_branch=body)


def with_sparse(indices, shape=None, dims=(2,)):
    count = (shape or [len(indices)])[0]
    sparse = message({1: tensor("s", [count]), 2: tensor("", shape or [count], indices, INT64), 3: list(dims)})
    return model(graph([RELU], [X], [Y]) + field(15, sparse))


def listed(shape, dtype, number, items):
    return message({1: shape, 2: dtype, 8: "w", number: items})


FAULTS = [
    ("ir-version", of(RELU, ir_version=99)),
    ("opset-import", of(node("Op", ["x"], ["y"], domain="my"))),
    ("domain-spelling", of(node("Relu", ["x"], ["y"], domain="ai.onnx"))),
    ("duplicate-metadata", of(RELU) + field(14, [message({1: "k"})] * 2)),
    ("missing-name", model(graph([RELU], [X], [Y], name=""))),
    ("missing-type", model(graph([RELU], [value("x")], [Y]))),
    ("undefined-input", of(ADD)),
    ("undefined-input", of(branches(node("Relu", ["w"], ["t"])))),
    ("undefined-output", of()),
    ("undefined-output", of(branches(output="x"))),
    ("node-order", of(ADD, node("Relu", ["x"], ["w"]))),
    ("node-order", of(branches(node("Relu", ["w"], ["t"])), node("Relu", ["x"], ["w"]))),
    ("cycle", of(node("Relu", ["y"], ["y"]))),
    ("cycle", of(branches(node("Relu", ["y"], ["t"])))),
    ("duplicate-value", of(RELU, RELU)),
    ("duplicate-value", of(node("Relu", ["x"], ["t"]), branches(node("Relu", ["x"], ["t"])))),
    ("duplicate-value", model(graph([ADD], [X], [Y], [tensor("w", [2])] * 2))),
    ("initializer-not-input", with_weight(tensor("w", [2]), ir_version=3)),
    ("unknown-operator", of(node("Gelu", ["x"], ["y"]), opset=19)),
    ("removed-operator", of(node("Upsample", ["x", "x"], ["y"]))),
    ("input-count", of(node("Add", ["x", ""], ["y"]))),
    ("output-count", of(node("BatchNormalization", ["x"] * 5, ["y", "mean"]))),
    ("missing-attribute", of(node("Cast", ["x"], ["y"]))),
    ("unknown-attribute", of(node("Relu", ["x"], ["y"], alpha=1.0))),
    ("duplicate-attribute", of(node("Elu", ["x"], ["y"], alpha=1.0) + field(5, attribute("alpha", 2.0)))),
    ("attribute-type", of(node("Elu", ["x"], ["y"], alpha=1))),
    ("tensor-type", with_weight(tensor("w", [2], bytes(8), 0))),
    ("tensor-shape", with_weight(tensor("w", [-2], bytes(8)))),
    ("tensor-shape", with_weight(tensor("w", [1 << 62], bytes(8)))),
    ("tensor-storage", with_weight(tensor("w", [2]) + field(4, 1.0))),
    ("tensor-storage", with_weight(listed([2], 1, 7, [1, 2]))),
    ("tensor-storage", with_weight(tensor("w", [2], b"ab", STRING))),
    ("tensor-storage", with_weight(external_tensor("w", [2], "w.bin") + field(9, bytes(100_000)))),
    ("tensor-size", with_weight(tensor("w", [2], bytes(4)))),
    ("tensor-size", with_weight(tensor("w", [2], bytes(100_000)))),
    ("tensor-size", with_weight(listed([2], INT64, 7, [1 << 40]))),
    ("tensor-size", with_weight(listed([2], STRING, 6, ["a"]))),
    ("tensor-size", with_weight(external_tensor("w", [2], "w.bin", length=4))),
    ("tensor-size", with_weight(external_tensor("w", [2], "w.bin", length=0))),
    ("sparse-tensor", with_sparse([1, 0])),
    ("sparse-tensor", with_sparse([2])),
    ("sparse-tensor", with_sparse([0, 2], [1, 2], (2, 2))),
    ("external-missing", with_weight(external_tensor("w", [2], "gone.bin"))),
    ("external-refused", with_weight(external_tensor("w", [2], "../w.bin"))),
    ("external-range", with_weight(external_tensor("w", [2], "w.bin", offset=1))),
    ("external-range", with_weight(external_tensor("w", [2], "w.bin", offset=-1))),
    ("function-definition", with_functions(my("F", RELU), my("F", RELU))),
    ("function-opset", with_functions(my("F", RELU, opset=13))),
    ("function-cycle", with_functions(my("F", node("G", ["x"], ["y"], domain="my")), my("G", CALL))),
]
WITH_INFERENCE = [
    ("type-constraint", of(node("Not", ["x"], ["t"]), RELU)),
    ("type-constraint", with_functions(my("F", node("Not", ["x"], ["t"]), RELU))),
    ("type-mismatch", with_weight(tensor("w", [2], dtype=INT64))),
    ("type-mismatch", of(node("Cast", ["x"], ["y"], to=INT64))),
    ("operator-rule", of(node("Constant", [], ["t"]), RELU)),
    ("operator-rule", of(node("Cast", ["x"], ["t"], to=0), RELU)),
    ("shape-contradiction", with_weight(tensor("w", [3]))),
    ("declared-shape", with_weight(tensor("w", [3, 2]))),
]
REMARKS = [
    ("opset-version", of(RELU, opset=200)),
    ("duplicate-node-name", of(node("Relu", ["x"], ["w"], "n"), node("Relu", ["w"], ["y"], "n"))),
    ("experimental-operator", of(node("Crop", ["x"], ["y"]))),
    ("custom-operator", of(CALL, domains={"my": 1})),
    ("attribute-reference", of(node("Elu", ["x"], ["y"]) + field(5, message({1: "alpha", 20: 1, 21: "a"})))),
    ("unknown-element-type", with_weight(tensor("w", [2], bytes(8), 99))),
    ("function-use", with_functions(my("F"))),
    ("function-use", with_functions(my("F", RELU) + field(6, "alpha") + field(11, attribute("alpha", 1.0)))),
    ("shadowed-value", of(node("If", ["c"], ["y"], then_branch=OWN_X, else_branch=OWN_X))),
]
VALID = [
    of(branches(node("Relu", ["x"], ["t"])), node("Relu", ["x"], ["t"])),  # The outer t comes later.
    of(node("Relu", ["x"], ["y"], __note=1)),
    with_sparse([0, 1, 1, 0], [2, 2], (2, 2)),
    with_weight(external_tensor("w", [2], "w.bin")),
    with_weight(listed([3], 22, 5, [0x21, 3])),  # Two int4 elements share an entry.
    with_weight(tensor("w", [100_000])),
    with_functions(my("F", RELU, opset=15)),  # Relu is the same from opset 14 on.
]


def cases(table):
    return pytest.mark.parametrize(("code", "data"), table, ids=[code for code, _ in table])


def codes(report):
    return {finding["code"] for finding in report["findings"]}


@pytest.fixture
def check(onnxlens, save):
    """Checks a file, and makes sure that a pipe gives the same findings."""
    folder = save(bytes(8), "w.bin").parent

    def run(data, *flags, code):
        report = onnxlens.json("check", save(data), *flags, code=code)
        piped = onnxlens.json("check", "-", "--data-dir", folder, *flags, input=data, code=code)
        assert piped["findings"] == report["findings"]
        assert report["ok"] == (code == 0)
        return report

    return run


@cases(FAULTS)
def test_a_fault_is_an_error(check, code, data):
    assert codes(check(data, code=1)) == {code}


@cases(WITH_INFERENCE)
def test_full_adds_types_and_shapes(check, code, data):
    assert codes(check(data, code=0)) == set()
    assert codes(check(data, "--full", code=1)) == {code}


@cases(REMARKS)
def test_a_warning_or_note_leaves_a_model_valid(check, code, data):
    assert codes(check(data, code=0)) == {code}


@pytest.mark.parametrize(
    ("op", "shapes", "wrong", "attributes"),
    [
        ("Conv", [[1, 3, 8, 8], [6, 3, 1, 1], [6]], [3], {}),
        ("ConvTranspose", [[1, 4, 8, 8], [4, 3, 1, 1], [6]], [3], {"group": 2}),
        ("Gemm", [[2, 3], [5, 3], [1, 5]], [3], {"transB": 1}),
        ("InstanceNormalization", [[1, 3, 8], [3], [3]], [8], {}),
        ("LayerNormalization", [[1, 3, 8], [8], [3, 1]], [3], {}),
        ("PRelu", [[1, 3, 8, 8], [3, 1, 1]], [3], {}),
        ("GRU", [[7, 1, 3], [1, 15, 3], [1, 15, 5], [1, 30]], [1, 15], {"hidden_size": 5}),
        ("LSTM", [[7, 1, 3], [2, 20, 3], [2, 20, 5]], [1, 20, 5], {"hidden_size": 5, "direction": "bidirectional"}),
        ("QuantizeLinear", [[4, 3], [4]], [3], {"axis": 0}),
    ],
)
def test_the_last_weight_has_the_shape_that_the_standard_gives(check, op, shapes, wrong, attributes):
    def findings(given):
        names = [f"w{at}" for at in range(len(given))]
        nodes = [node(op, names, ["t"], **attributes), RELU]
        return codes(check(model(graph(nodes, [X], [Y], list(map(tensor, names, given)))), "--full", code=0))

    assert findings(shapes) == set()
    assert findings([*shapes[:-1], wrong]) == {"weight-shape"}


@pytest.mark.parametrize("at", range(len(VALID)))
def test_what_only_looks_wrong_has_no_finding(check, at):
    assert codes(check(VALID[at], code=0)) == set()


def test_all_faults_are_reported_with_their_places(check):
    findings = check(of(node("Cast", ["x"], ["u"]), branches(node("Relu", ["w"], ["t"]))), code=1)["findings"]
    assert {(f["code"], str(f["node"]), f.get("tensor")) for f in findings} == {
        ("missing-attribute", "0", None),
        ("undefined-input", "[1, 'then_branch', 0]", "w"),
        ("undefined-input", "[1, 'else_branch', 0]", "w"),
    }


def test_a_flood_of_findings_is_counted_but_not_listed(onnxlens, save):
    path = save(of(RELU, *[node("Relu", ["w"], [f"t{at}"], "\x1b[2J" * 500 + str(at)) for at in range(300)]))
    report = onnxlens.json("check", path, code=1)
    assert (len(report["findings"]), report["counts"]) == (100, {"undefined-input": 300})
    assert len(onnxlens.json("check", path, "--max-findings", 1000, code=1)["findings"]) == 300
    text = onnxlens("check", path, code=1).out
    assert "and 200 more" in text
    assert "\x1b" not in text


def test_external_data_that_may_not_be_read_is_a_note_unless_its_path_is_bad(onnxlens, save):
    path = save(with_weight(external_tensor("w", [2], "gone.bin")))
    assert codes(onnxlens.json("check", path, "--no-external")) == {"unchecked-data"}
    path = save(with_weight(external_tensor("w", [2], "../gone.bin")))
    assert codes(onnxlens.json("check", path, "--no-external", code=1)) == {"external-refused"}


def test_a_partial_file_is_invalid(onnxlens, save):
    assert "cut-short" in codes(onnxlens.json("check", save(of(RELU)[:-12]), "--partial", code=1))


def test_calls_past_the_limit_are_refused(onnxlens, save):
    chain = [my("F" + "x" * at, node("F" + "x" * (at + 1), ["x"], ["y"], domain="my")) for at in range(100)]
    path = save(with_functions(*chain, my("F" + "x" * 100, RELU)))
    assert "--max-call-depth" in onnxlens("check", path, code=3).err
    assert onnxlens.json("check", path, "--max-call-depth", 101)["ok"]


@pytest.mark.parametrize("command", ["check", "lint"])
def test_the_docs_list_every_code_with_its_severity(command):
    source = "".join(path.read_text() for path in DOCS.parent.glob(f"analysis/src/**/{command}/kinds.hpp"))
    documented = re.findall(
        r"^\| `([a-z0-9-]+)` \| (error|warning|note) \|", (DOCS / f"{command}.md").read_text(), re.M
    )
    assert sorted(documented) == sorted(re.findall(r'"([a-z0-9-]+)",\s+Severity::(\w+)', source))


@pytest.mark.parametrize("extra", [0, -1, 1])
def test_a_long_list_of_integers_is_counted(onnxlens, save, extra):
    count = 500_000
    weight = message({1: [count], 2: INT64, 7: varint(70_000) * (count + extra), 8: "y"})
    data = model(graph([], [], [value("y", [count], INT64)], [weight]))
    findings = onnxlens.json("check", save(data), code=abs(extra))["findings"]
    assert [each["code"] for each in findings] == ["tensor-size"] * abs(extra)
    assert all(f"holds {count + extra:,} elements" in each["message"] for each in findings)
    assert [each["code"] for each in onnxlens.json("check", "-", input=data)["findings"]] == ["unchecked-data"]
