import pytest

import encode as e

BODY = e.graph([e.node("Relu", ["c"], ["r"], "inner")], [], [e.value("r")], [e.tensor("local", [2], dtype=e.INT8)])
REFERENCE = e.field(5, e.message({1: "alpha", 20: 1, 21: "slope"}))
MODEL = e.model(
    e.graph(
        [
            e.node("Conv", ["x", "w", ""], ["c"], "conv1", strides=[2, 2]),
            e.node("ConvTranspose", ["x", "w"], ["t"], "conv10"),
            e.node("If", ["flag"], ["i"], "choice", then_branch=BODY),
            e.node("Block", ["c"], ["y"], "call", "my"),
            e.node("Constant", [], ["k"], value=e.tensor("", [2], [3, -1], e.INT64)),
        ],
        [e.value("x", ["batch", 3, 8, 8]), e.value("flag", [], e.BOOL)],
        [e.value("y")],
        [e.external_tensor("w", [4, 3, 1, 1], "w.bin", offset=16)],
    ),
    domains={"my": 1},
    functions=[e.function("my", "Block", ["a"], ["b"], [e.node("Elu", ["a"], ["b"]) + REFERENCE])],
)


def test_json_holds_bodies_and_functions(onnxlens, save):
    listing = onnxlens.json("nodes", save(MODEL))
    conv, _, choice, _, constant = listing["nodes"]
    expected = {"index": 0, "name": "conv1", "op": "Conv", "domain": "", "inputs": ["x", "w", ""], "outputs": ["c"]}
    assert conv.items() >= {**expected, "attributes": {"strides": [2, 2]}}.items()
    assert constant["attributes"] == {"value": {"dtype": "int64", "shape": [2], "values": [3, -1]}}
    assert choice["attributes"]["then_branch"]["nodes"][0]["index"] == [2, "then_branch", 0]
    (elu,) = listing["functions"][0]["nodes"]
    assert (elu["index"], elu["attributes"]) == (["my.Block", 0], {"alpha": {"ref": "slope"}})


def test_text_puts_a_body_after_its_node(onnxlens, save):
    text = onnxlens("nodes", save(MODEL)).out
    places = [line.split()[0] for line in text.splitlines() if line.lstrip().startswith("#")]
    assert places == ["#0", "#1", "#2", "#2/then_branch/0", "#3", "#4", "#my.Block/0"]
    assert "strides = [2, 2]" in text


@pytest.mark.parametrize(
    ("flags", "found"),
    [
        ("--op Conv", [0]),
        ("--op conv", [0]),
        ("--op Con", []),
        ("--op Conv*", [0, 1]),
        ("--op Elu,Relu", [[2, "then_branch", 0], ["my.Block", 0]]),
        ("--op my.Block --op If", [2, 3]),
        ("--name conv1", [0]),
        ("--name conv", [0, 1]),
        ("--name c*e", [2]),
        ("--tensor c", [0, [2, "then_branch", 0], 3]),
        ("--tensor w --op ConvTranspose", [1]),
    ],
)
def test_filters(onnxlens, save, flags, found):
    assert [node["index"] for node in onnxlens.json("nodes", save(MODEL), *flags.split())["nodes"]] == found


def test_values_are_given_only_for_small_tensors_inside_the_file(onnxlens, save):
    save(b"secret!!", "w.bin")
    tensors = [e.tensor("", [2000]), e.external_tensor("", [8], "w.bin", e.UINT8), e.tensor("", [2], [1.0])]
    path = save(e.model(e.graph([e.node("Op", [], [], all=tensors, odd=[float("nan"), float("-inf"), 0.1])])))
    attributes = onnxlens.json("nodes", path)["nodes"][0]["attributes"]
    assert not any("values" in tensor for tensor in attributes["all"])
    assert attributes["odd"] == ["nan", "-inf", 0.1]
    large, external, short = onnxlens.json("nodes", path, "--max-values", 2000)["nodes"][0]["attributes"]["all"]
    assert (large["values"], external["location"]) == ([0] * 2000, "w.bin")
    assert "needs 8" in short["error"]


def test_the_list_of_weights_says_where_each_is(onnxlens, save):
    constant, external, inner = onnxlens.json("weights", save(MODEL))["weights"]
    assert constant == {"name": "k", "dtype": "int64", "shape": [2], "bytes": 16, "storage": "raw", "node": 4}
    assert (external["bytes"], external["location"], external["offset"]) == (48, "w.bin", 16)
    assert inner["graph"] == {"node": 2, "attribute": "then_branch"}
    assert onnxlens("weights", save(MODEL)).out.endswith("3 weights, 14 parameters, 66 B\n")


def test_shapes_are_inferred_and_can_be_bound(onnxlens, save):
    path = save(MODEL)
    conv = onnxlens.json("nodes", path)["nodes"][0]
    assert conv["input_types"][1:] == [{"dtype": "float32", "shape": [4, 3, 1, 1]}, None]
    assert conv["output_types"] == [{"dtype": "float32", "shape": ["batch", 4, 4, 4]}]
    assert "out  b  float32 5×4×4×4" in onnxlens("nodes", path, "--op", "Elu", "--dim", "batch=5").out
    assert "batch" in onnxlens("nodes", path, "--dim", "size=5", code=2).err


def test_a_function_has_no_shapes_if_its_calls_differ(onnxlens, save):
    inner = e.function("my", "Inner", ["a"], ["b"], [e.node("Relu", ["a"], ["b"])])
    outer = e.function("my", "Outer", ["a"], ["b"], [e.node("Inner", ["a"], ["b"], domain="my")], domains={"my": 1})
    calls = [e.node("Outer", [name], [f"{name}2"], domain="my") for name in "xy"]
    graph = e.graph(calls, [e.value("x", [2]), e.value("y", [3])])
    (relu,) = onnxlens.json("nodes", save(e.model(graph, 17, {"my": 1}, [inner, outer])), "--op", "Relu")["nodes"]
    assert "output_types" not in relu
