"""The expected counts follow from the operators' definitions."""

import pytest

from encode import BOOL, INT8, INT64, UINT8, function, graph, model, node, tensor, value

DOMAINS = {"com.microsoft": 1, "my": 1}


def cost(onnxlens, save, nodes, inputs, weights=(), *flags, **options):
    data = model(graph(nodes, inputs, [value("y")], weights), **{"opset": 23, "domains": DOMAINS, **options})
    return onnxlens.json("cost", save(data), *flags)


MICROSOFT = {"domain": "com.microsoft"}
PRODUCTS = [
    ("Conv", [[1, 4, 8, 8], [6, 2, 3, 3]], {"group": 2}, 6 * 6 * 6 * 2 * 9),
    ("ConvTranspose", [[1, 4, 8, 8], [4, 5, 2, 2]], {"strides": [2, 2]}, 4 * 64 * 5 * 4),
    ("MatMul", [[7, 1, 2, 3], [5, 3, 4]], {}, 7 * 5 * 2 * 3 * 4),
    ("MatMul", [[2, 3], [3]], {}, 6),
    ("Gemm", [[3, 2], [4, 3]], {"transA": 1, "transB": 1}, 24),
    ("Einsum", [[7, 2, 3], [7, 3, 4]], {"equation": "...ij, ...jk -> ...ik"}, 7 * 24),
    ("Einsum", [[2, 3], [3, 4], [4, 5]], {"equation": "ij,jk,kl"}, 24 + 40),
    ("Einsum", [[2, 3]], {"equation": "ij->ji"}, 0),
    ("LSTM", [[5, 2, 3], [1, 16, 3], [1, 16, 4]], {"hidden_size": 4}, 10 * 16 * 7),
    ("Attention", [[1, 4, 5, 8], [1, 2, 7, 8], [1, 2, 7, 6]], {}, 4 * 5 * 7 * (8 + 6)),
    ("Attention", [[1, 5, 8], [8, 24], [24]], {"num_heads": 2, **MICROSOFT}, 5 * 8 * 24 + 2 * 5 * 5 * 8),
    ("MultiHeadAttention", [[1, 5, 8], [1, 7, 8], [1, 7, 8]], {"num_heads": 2, **MICROSOFT}, 2 * 5 * 7 * 8),
    ("FusedMatMulActivation", [[3, 2], [3, 4]], {"transA": 1, **MICROSOFT}, 24),
    ("GemmFloat8", [[2, 3], [4, 3]], {"transB": 1, **MICROSOFT}, 24),
    ("NhwcFusedConv", [[1, 8, 8, 4], [6, 4, 3, 3]], MICROSOFT, 6 * 6 * 6 * 4 * 9),
    ("NhwcConv", [[1, 8, 8, 4], [6, 3, 3, 4]], MICROSOFT, 6 * 6 * 6 * 4 * 9),
    ("MatMulBnb4", [[3, 16], [256], [32]], {"K": 32, "N": 16, "transB": 0, **MICROSOFT}, 3 * 16 * 32),
    ("QMoE", [[5, 8], [5, 4], [4, 16, 4], [4, 16], [4, 16], [4, 8, 8], [4, 8]], MICROSOFT, 5 * 2 * 8 * 16),
    ("MoE", [[5, 8], [5, 4], [4, 16, 8], [4, 16], [4, 8, 16]], {"k": 2, **MICROSOFT}, 5 * 2 * 2 * 8 * 16),
    ("FusedMatMul", [[3, 2], [3, 4]], {"transA": 1, **MICROSOFT}, 24),
    ("QMoE", [[5, 8], [5, 4], [4, 16, 8], None, None, [4, 8, 16]], {"quant_type": "fp8", **MICROSOFT}, 5 * 2 * 8 * 16),
    ("CausalConvWithState", [[2, 8, 5], [8, 1, 4]], MICROSOFT, 2 * 8 * 5 * 4),
    ("CDist", [[2, 3], [4, 3]], MICROSOFT, 24),
    ("MatMulNBitsMlp", [[5, 32]], {"K": 32, "N": 16, **MICROSOFT}, 2 * 5 * 32 * 16),
    ("MatMulBlockQuantizedFp4Weight", [[5, 32], [6, 16]], MICROSOFT, 5 * 32 * 6),
    # 5 tokens, and states of 8 × 3: 2 heads write and 4 read. A delta rule reads with the 2 keys too.
    (
        "LinearAttention",
        [[1, 5, 32], [1, 5, 16], [1, 5, 6]],
        {"q_num_heads": 4, "kv_num_heads": 2, "update_rule": "linear", **MICROSOFT},
        5 * 24 * (2 + 4),
    ),
    ("GatedDeltaNet", [[5, 1, 8], [5, 1, 8], [5, 2, 3]], MICROSOFT, 5 * 24 * 3 * 2),
    # 3 steps of 2 samples: gates, query, scores and context over 7 rows, attention layer. Then the memory's keys.
    (
        "AttnLSTM",
        [[3, 2, 8], [1, 16, 17], [1, 16, 4], *[None] * 5, [1, 4, 5], [1, 6, 5], [1, 5], [2, 7, 6], None, [1, 10, 9]],
        {"hidden_size": 4, **MICROSOFT},
        6 * (16 * 21 + 20 + 7 * (5 + 6) + 90) + 2 * 7 * 30,
    ),
]


@pytest.mark.parametrize(("op", "shapes", "attributes", "macs"), PRODUCTS)
def test_products(onnxlens, save, op, shapes, attributes, macs):
    names = [f"x{at}" if shape else "" for at, shape in enumerate(shapes)]
    inputs = [value(name, shape) for name, shape in zip(names, shapes, strict=True) if name]
    report = cost(onnxlens, save, [node(op, names, ["y"], **attributes)], inputs)
    assert (report["macs"], report["uncosted"]) == (macs, [])


# Each reads 32 features. Of the inputs, "w" is bytes, "b" a bias or the scale of a norm, and "s" no parameter.
PACKED = [
    ("QMoE", "x x w s b w s b w s b s s s x s s s s s s", {}, 3 * (2 * 256 + 16)),
    ("MatMulBnb4", "x w s", {"K": 32, "N": 16}, 512),
    ("MatMulNBitsMlp", "x x b w s b w s b", {"K": 32, "N": 16}, 2 * 512 + 3 * 16),
    ("MatMulNBitsQkv", "x x b w s b w s b w s b", {"K": 32, "Nq": 16, "Nkv": 4}, 32 * 24 + 4 * 16),
    ("MatMulBlockQuantizedFp4Weight", "x w s s s b", {}, 512 + 16),
    ("GroupQueryAttention", "x x x x x x x x x x x b s s b b", {}, 3 * 16),
    ("PagedAttention", "x x x x x x x x x x x b b b s s", {}, 3 * 16),
]


@pytest.mark.parametrize(("op", "kinds", "attributes", "parameters"), PACKED)
def test_scales_are_no_parameters(onnxlens, save, op, kinds, attributes, parameters):
    names = [kind if kind == "x" else f"{kind}{at}" for at, kind in enumerate(kinds.split())]
    weights = [tensor(name, [16, 16], dtype=UINT8) for name in names if name[0] == "w"]
    weights += [tensor(name, [16]) for name in names if name[0] in "bs"]
    nodes = [node(op, names, ["y"], **attributes, **MICROSOFT)]
    assert cost(onnxlens, save, nodes, [value("x", [5, 32])], weights)["parameters"] == parameters


def test_each_output_of_fused_projections_counts(onnxlens, save):
    nodes = [node("MatMulNBitsQkv", ["x", "x"], ["y", "k", "v", "sum"], K=32, Nq=16, Nkv=4, **MICROSOFT)]
    assert cost(onnxlens, save, nodes, [value("x", [5, 32])])["macs"] == 5 * 32 * (16 + 4 + 4)


def test_a_shared_weight_counts_once_and_sizes_are_assumed(onnxlens, save):
    nodes = [node("MatMul", ["x", "w"], ["t"]), node("Transpose", ["w"], ["v"]), node("MatMul", ["t", "v"], ["y"])]
    arguments = nodes, [value("x", ["batch", 3])], [tensor("w", [3, 4]), tensor("spare", [5])]
    report = cost(onnxlens, save, *arguments, "--by", "node")
    assert (report["parameters"], report["macs_formula"], report["assumed"]) == (17, "24*batch", {"batch": 1})
    assert [(row["parameters"], row["macs"]) for row in report["rows"]] == [(12, 12), (0, 0), (0, 12), (5, 0)]
    bound = cost(onnxlens, save, *arguments, "--dim", "batch=10")
    assert (bound["macs"], bound["assumed"], bound["peak_activation_bytes"]) == (240, {}, 10 * (3 + 4) * 4)


def test_quantized_weights_count_like_their_source(onnxlens, save):
    nodes = [
        node("DequantizeLinear", ["q", "s", "z"], ["w"]),
        node("MatMul", ["x", "w"], ["t"]),
        node("MatMulNBits", ["t", "packed", "scales"], ["y"], K=32, N=2, bits=4, block_size=16, **MICROSOFT),
    ]
    weights = [tensor("q", [3, 32], dtype=INT8), tensor("s", [32]), tensor("z", [32], dtype=INT8)]
    weights += [tensor("packed", [2, 2, 8], dtype=UINT8), tensor("scales", [4])]
    report = cost(onnxlens, save, nodes, [value("x", [1, 3])], weights)
    assert (report["parameters"], report["macs"], report["weight_bytes"]) == (160, 160, 96 + 128 + 32 + 32 + 16)


def test_loops_branches_and_calls(onnxlens, save):
    def product(name):
        return node("MatMul", [name, "w"], [f"{name}w"])

    ports = [value("i", [], INT64), value("go", [], BOOL), value("h", [2, 3])]
    body = graph([product("h")], ports, [value("go", [], BOOL), value("hw", [2, 3])])
    dear = graph([product("x"), product("xw")], [], [value("xww")])
    nodes = [
        node("Loop", ["five", "", "x"], ["looped"], body=body),
        node("If", ["c"], ["chosen"], then_branch=graph([product("x")], [], [value("xw")]), else_branch=dear),
        node("F", ["looped", "w"], ["once"], domain="my"),
        node("F", ["once", "w"], ["y"], domain="my"),
    ]
    arguments = nodes, [value("x", [2, 3]), value("c", [], BOOL)], [tensor("w", [3, 3]), tensor("five", [], [5], INT64)]
    functions = [function("my", "F", ["a", "w"], ["aw"], [product("a")])]
    by_node = cost(onnxlens, save, *arguments, "--by", "node", functions=functions)
    assert [row["macs"] for row in by_node["rows"]] == [5 * 18, 2 * 18, 18, 18]
    first = cost(onnxlens, save, *arguments, functions=functions)["rows"][0]
    assert (first["name"], first["nodes"], first["macs"], first["parameters"]) == ("MatMul", 6, 9 * 18, 9)


def test_what_cannot_be_counted_is_listed(onnxlens, save):
    nodes = [node("Magic", ["x"], ["t"], domain="my"), node("MatMul", ["t", "w"], ["y"])]
    report = cost(onnxlens, save, nodes, [value("x", [2, 3])], [tensor("w", [3, 3])])
    assert report["uncosted"] == [
        {"op": "my.Magic", "reason": "no-rule", "nodes": [0]},
        {"op": "MatMul", "reason": "unknown-shape", "nodes": [1]},
    ]


def test_a_weight_that_is_an_output_is_in_use(onnxlens, save):
    constant = node("Constant", [], ["c"], value=tensor("", [3]))
    branches = {
        "then_branch": graph([constant], [], [value("c")]),
        "else_branch": graph([], [], [value("w")], [tensor("w", [4])]),
    }
    nodes = [node("Constant", [], ["y"], value=tensor("", [5])), node("If", ["x"], ["z"], **branches)]
    report = cost(onnxlens, save, nodes, [value("x", [], BOOL)], [], "--by", "node")
    assert [row["parameters"] for row in report["rows"]] == [5, 3 + 4]


def test_quantized_concat_takes_each_tensor_before_its_scale(onnxlens, save):
    concat = node("QLinearConcat", ["s", "z", "token", "s", "z", "x", "s", "z"], ["y"], axis=0, **MICROSOFT)
    weights = [tensor("token", [1, 6], dtype=UINT8), tensor("s", [1]), tensor("z", [1], dtype=UINT8)]
    assert cost(onnxlens, save, [concat], [value("x", [2, 6], UINT8)], weights)["parameters"] == 6


def innermost(rows):
    return [leaf for row in rows for leaf in (innermost(row["rows"]) if row.get("rows") else [row])]


def test_blocks_in_a_loop_count_all_iterations(onnxlens, save):
    ports = [value("i", [], INT64), value("go", [], BOOL), value("h", [2, 3])]
    steps = [node("MatMul", ["h", "u"], ["wide"]), node("MatMul", ["wide", "v"], ["next"])]
    body = graph(steps, ports, [value("go", [], BOOL), value("next", [2, 3])])
    weights = [tensor("u", [3, 4]), tensor("v", [4, 3]), tensor("five", [], [5], INT64)]
    loop = node("Loop", ["five", "", "x"], ["y"], body=body)
    rows = cost(onnxlens, save, [loop], [value("x", [2, 3])], weights, "--by", "block")["rows"]
    assert [row["macs"] for row in rows] == [5 * 48]
    assert sum(row["macs"] for row in innermost(rows[0]["rows"])) == 5 * 48


def test_blocks_in_a_function_have_the_bytes_of_their_call(onnxlens, save):
    steps = [node("Transpose", ["w"], ["t"]), node("MatMul", ["a", "t"], ["p"]), node("MatMul", ["p", "v"], ["b"])]
    functions = [function("my", "F", ["a", "w", "v"], ["b"], steps)]
    calls = [node("F", ["x", "w1", "v1"], ["h"], domain="my"), node("F", ["h", "w2", "v2"], ["y"], domain="my")]
    weights = [tensor("w1", [4, 3]), tensor("v1", [4, 5]), tensor("w2", [6, 5]), tensor("v2", [6, 7])]
    flags = "--by", "block", "--depth", 9
    rows = innermost(cost(onnxlens, save, calls, [value("x", [2, 3])], weights, *flags, functions=functions)["rows"])
    assert [row["weight_bytes"] for row in rows] == [4 * 12, 4 * 20, 4 * 30, 4 * 42]
    assert [row["output_bytes"] for row in rows] == [4 * 2 * width for width in (4, 5, 6, 7)]


@pytest.mark.parametrize("by", ["op", "block", "node"])
def test_an_initializer_that_is_an_output_is_in_use(onnxlens, save, by):
    report = cost(onnxlens, save, [], [], [tensor("y", [3]), tensor("spare", [5])], "--by", by)
    rows = {row["name"]: row["parameters"] for row in report["rows"]}
    assert (rows, report["parameters"]) == ({"(weights as outputs)": 3, "(unused weights)": 5}, 8)


def test_sizes_at_which_the_model_cannot_run_are_pointed_out(onnxlens, save):
    nodes = [node("MatMul", ["x", "w"], ["y"])]
    path = save(model(graph(nodes, [value("x", [2, "n"])], [value("y", [2, 4])], [tensor("w", [3, 4])])))
    assert onnxlens.json("cost", path, "--dim", "n=3")["contradictions"] == []
    assert "invalid-model" not in onnxlens.json("lint", path, "--dim", "n=3")["counts"]
    assert [each["node"] for each in onnxlens.json("cost", path, "--dim", "n=5")["contradictions"]] == [0]
    assert "MatMul #0: cannot multiply" in onnxlens("cost", path, "--dim", "n=5").out
    assert "cannot multiply" in onnxlens("nodes", path, "--dim", "n=5").err
    assert "invalid-model" in onnxlens.json("lint", path, "--dim", "n=5")["counts"]
