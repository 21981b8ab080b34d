"""The built-in operator lists against the tables that they were made from."""

import pytest

from encode import graph, model, node, value


@pytest.mark.parametrize("target", ["tensorrt", "openvino", "rknn", "ort-webgpu", "ort-webnn", "ort-webgl"])
@pytest.mark.parametrize("opset", [8, 17])
def test_each_operator_gets_the_verdict_of_its_table(onnxlens, shared, save, target, opset):
    table = shared / "real/op-support" / f"{target.replace('ort-', 'ort-web-')}.tsv"
    rows = [line.split("\t") for line in table.read_text().splitlines()[1:] if not line.startswith("Constant\t")]
    expected, nodes, domains = {}, [], {}
    for at, (name, support, opsets) in enumerate(rows):
        domain, _, op = name.rpartition(".")
        version = domains.setdefault(domain, 1 if domain else opset)
        nodes.append(node(op, ["x"], [f"y{at}"], domain=domain))
        first, _, last = opsets.replace("+", "-99").partition("-")
        if support == "no":
            expected[at] = "unsupported-operator"
        elif opsets and not int(first) <= version <= int(last):
            expected[at] = "unsupported-opset"
        elif support == "partial":
            expected[at] = "partial-operator"
    path = save(model(graph(nodes, [value("x")], [value(f"y{at}") for at in range(len(rows))]), opset, domains))
    for given in (target, table):
        report = onnxlens.json("lint", path, "--target", given, "--max-findings", 999, code=(0, 1))
        assert {f["node"]: f["code"] for f in report["findings"] if f["code"].startswith(("unsup", "part"))} == expected
