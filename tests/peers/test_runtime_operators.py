"""The types and shapes of com.microsoft's operators, against runs of ONNX Runtime."""

import numpy as np
import pytest
from onnx import helper, numpy_helper
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

from shape_truth import session_with_all_results, verdicts


def f32(*shape):
    return np.ones(shape, np.float32)


def u8(*shape):
    return np.ones(shape, np.uint8)


def i32(values):
    return np.array(values, np.int32)


def i64(values):
    return np.array(values, np.int64)


SCALE, ZERO = f32(), u8()
IDS = i32([[0, 1, 1], [1, 0, 0]])
NO_STATE = [None] * 5
MEMORY = [f32(2, 4, 5), f32(2, 6, 5), f32(2, 5), f32(2, 7, 6), i32([7, 7])]
EXPERTS = [u8(4, 64, 8), f32(4, 64), None, u8(4, 16, 16), f32(4, 16)]
BOTH_WAYS = {"hidden_size": 4, "direction": "bidirectional"}

# The operator, its inputs, its number of outputs and its attributes.
CASES = [
    ("AttnLSTM", [f32(3, 2, 8), f32(2, 16, 14), f32(2, 16, 4), *NO_STATE, *MEMORY], 3, BOTH_WAYS),
    ("BiasGelu", [f32(2, 3, 4), f32(4)], 1, {}),
    ("BifurcationDetector", [i64([1, 2, 3]), i64([1]), i64(0)], 2, {}),
    ("CausalConvWithState", [f32(2, 8, 5), f32(8, 1, 4), None, f32(2, 8, 3)], 2, {}),
    ("CDist", [f32(2, 3), f32(4, 3)], 1, {"metric": "euclidean"}),
    ("ConvTransposeWithDynamicPads", [f32(1, 2, 3, 4), f32(2, 3, 2, 2), i64([1, 0, 1, 1])], 1, {"strides": [2, 3]}),
    ("DynamicQuantizeLSTM", [f32(3, 2, 8), u8(2, 8, 16), u8(2, 4, 16), *NO_STATE, *[f32(2), u8(2)] * 2], 3, BOTH_WAYS),
    ("DynamicQuantizeMatMul", [f32(2, 3, 4), u8(4, 5), SCALE], 1, {}),
    ("DynamicTimeWarping", [f32(3, 4)], 1, {}),
    ("EmbedLayerNormalization", [IDS, None, f32(9, 4), f32(5, 4), None, f32(4), f32(4), IDS], 3, {}),
    ("FastGelu", [f32(2, 3, 4), f32(4)], 1, {}),
    ("FusedConv", [f32(1, 2, 5, 6), f32(3, 2, 2, 2)], 1, {"activation": "Relu", "strides": [2, 1]}),
    ("FusedGemm", [f32(3, 2), f32(4, 3)], 1, {"activation": "Relu", "transA": 1, "transB": 1}),
    ("FusedMatMul", [f32(3, 5, 2), f32(4, 5, 3)], 1, {"transA": 1, "transBatchA": 1, "transBatchB": 1, "transB": 1}),
    (
        "LinearAttention",
        [f32(2, 5, 32), f32(2, 5, 16), f32(2, 5, 6)],
        2,
        {"q_num_heads": 4, "kv_num_heads": 2, "update_rule": "linear"},
    ),
    (
        "LinearAttention",
        [f32(2, 5, 8), f32(2, 5, 16), f32(2, 5, 6)],
        2,
        {"q_num_heads": 1, "kv_num_heads": 2, "update_rule": "linear"},
    ),
    ("MatMulBnb4", [f32(2, 3, 32), u8(256), f32(32)], 1, {"K": 32, "N": 16, "block_size": 16, "quant_type": 1}),
    ("MatMulIntegerToFloat", [u8(2, 3, 4), u8(4, 5), SCALE, SCALE], 1, {}),
    ("MaxpoolWithMask", [f32(1, 2, 6, 4), np.ones((1, 2, 6, 4), np.int32)], 1, {"kernel_shape": [3, 2]}),
    ("NGramRepeatBlock", [i64(IDS), f32(2, 7)], 1, {"ngram_size": 2}),
    ("QGemm", [u8(2, 3), SCALE, ZERO, u8(3, 4), SCALE, ZERO], 1, {}),
    ("QMoE", [f32(5, 16), f32(5, 4), *EXPERTS], 1, {"k": 2, "activation_type": "swiglu", "swiglu_fusion": 1}),
    ("UnfoldTensor", [f32(2, 9, 3)], 1, {"dim": 1, "size": 4, "step": 2}),
    ("UnfoldTensor", [f32(2, 9, 3)], 1, {"size": 2}),
    ("Unique", [f32(5)], 3, {}),
    ("WordConvEmbedding", [IDS, f32(6, 1, 2, 4), f32(6), f32(9, 4)], 1, {}),
]


@pytest.mark.parametrize(("op", "inputs", "count", "attributes"), CASES, ids=[case[0] for case in CASES])
def test_results_are_as_stated(onnxlens, save, op, inputs, count, attributes):
    names = ["" if array is None else f"x{at}" for at, array in enumerate(inputs)]
    stored = [numpy_helper.from_array(array, name) for name, array in zip(names, inputs, strict=True) if name]
    node = helper.make_node(op, names, [f"y{at}" for at in range(count)], domain="com.microsoft", **attributes)
    imports = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(helper.make_graph([node], "g", [], [], stored), opset_imports=imports, ir_version=8)
    tensors = onnxlens.json("shapes", save(model.SerializeToString()))["tensors"]
    found = verdicts(tensors, model, session_with_all_results(model), {})
    assert set(found.values()) <= {"exact", "data"}, tensors


def test_every_operator_has_a_rule_unless_it_holds_a_compiled_model(onnxlens, save):
    names = sorted({each.name for each in get_all_operator_schema() if each.domain == "com.microsoft"})
    nodes = [helper.make_node(name, [], [name], domain="com.microsoft") for name in names]
    model = helper.make_model(helper.make_graph(nodes, "g", [], []))
    unknown = onnxlens.json("shapes", save(model.SerializeToString()))["unknown_operators"]
    assert sorted(unknown) == ["com.microsoft.EPContext", "com.microsoft.Snpe"]
