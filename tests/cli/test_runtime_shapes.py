"""Shapes of com.microsoft's operators, as ONNX Runtime's ContribOperators.md gives them."""

import pytest

from encode import UINT8, graph, model, node, value

HEADS = {"num_heads": 4, "kv_num_heads": 2}
LINEAR = {"q_num_heads": 2, "kv_num_heads": 2}
QUERY, KEY, CACHE = [1, 5, 64], [1, 5, 32], [1, 2, 128, 16]
LAYOUT = [[1, 9], [1, 36], [], [1]]
NGRAMS = {"max_ngram_size": 4, "n_head_per_ngram": 4}
PAGES = [8, 256, 2, 16]
CASES = [
    ("SparseAttention", [QUERY, KEY, KEY, CACHE, CACHE, *LAYOUT], HEADS, [QUERY, CACHE, CACHE]),
    ("SparseAttention", [[1, 5, 128], None, None, CACHE, CACHE, *LAYOUT], HEADS, [QUERY, CACHE, CACHE]),
    (
        "GroupQueryAttention",
        [QUERY, KEY, KEY, CACHE, CACHE, [1], []],
        {"sliding_window_cache": 1, "local_window_size": 128, **HEADS},
        [QUERY, CACHE, CACHE],
    ),
    ("PagedAttention", [[5, 128], None, None, PAGES, PAGES], HEADS, [[5, 64], PAGES, PAGES]),
    (
        "PagedAttention",
        [[5, 64], [5, 16], None, [8, 256, 1, 16]],
        {"num_heads": 4, "kv_num_heads": 1, "kv_cache_layout": "LATENT", "v_head_size": 8},
        [[5, 32], [8, 256, 1, 16]],
    ),
    ("LinearAttention", [KEY, KEY, QUERY], LINEAR, [QUERY, [1, 2, 16, 32]]),
    ("LinearAttention", [KEY, KEY, QUERY], {"state_window": 3, **LINEAR}, [QUERY, [3, 1, 2, 16, 32]]),
    ("CausalConvWithState", [[1, 8, 5], [8, 1, 4]], {"dilation": 2, "state_window": 3}, [[1, 8, 5], [3, 1, 8, 6]]),
    ("CausalConvWithState", [[1, 5, 2, 4], [8, 1, 4]], {"channels_last": 1}, [[1, 5, 2, 4], [1, 3, 2, 4]]),
    ("MatMulBnb4", [[3, 16], [256], [32]], {"K": 32, "N": 16, "transB": 0}, [[3, 32]]),
    ("NhwcFusedConv", [[1, 8, 8, 4], [6, 4, 3, 1]], {}, [[1, 6, 8, 6]]),
    ("MRotaryEmbedding", [QUERY, [3, 1, 5], [9, 8], [9, 8]], {"mrope_section": [4, 2, 2]}, [QUERY]),
    ("GemmaRotaryEmbedding", [[1, 128, 16], PAGES, PAGES, CACHE, CACHE], {}, [PAGES, CACHE]),
    ("MatMulNBitsQkv", [[1, 5, 8], [1, 5, 8]], {"K": 8, "Nq": 64, "Nkv": 32}, [QUERY, KEY, KEY, [1, 5, 8]]),
    ("MatMulNBitsMlp", [KEY, KEY], {"K": 32, "N": 64}, [QUERY, KEY]),
    ("MatMulBlockQuantizedFp4Weight", [KEY, [64, 16]], {}, [QUERY]),
    ("MatMulBlockQuantizedFp8Weight", [KEY, [64, 32]], {}, [QUERY]),
    (
        "GatedDeltaNet",
        [[9, 2, 8], [9, 2, 8], [9, 4, 6], [4]],
        {"state_update_capacity": 2},
        [[9, 4, 6], [3, 4, 6, 8], [3, 2 * (4 + 16 + 24)]],
    ),
    ("GatedDeltaNet", [[3, 5, 2, 8], [3, 5, 2, 8], [3, 5, 4, 6]], {}, [[3, 5, 4, 6], [3, 4, 6, 8]]),
    (
        "VarlenCausalConvWithState",
        [[9, 8], [8, 1, 4], [3], None, [2, 8, 3]],
        {"state_update_capacity": 5},
        [[9, 8], [2, 8, 3], [2, 5, 8]],
    ),
    ("NGramHashMapping", [[2, 5]], NGRAMS, [[2, 5, 12], [2, 3]]),
    ("VarlenNGramHashMapping", [[9], [4], [12], [3]], NGRAMS, [[9, 12], [2, 3], [2, 3]]),
    ("Rfft", [[3, 8]], {}, [[3, 5, 2]]),
    ("Irfft", [[3, 5, 2]], {"signal_ndim": 1}, [[3, 8]]),
    ("TorchEmbedding", [[9, 64], [1, 5]], {}, [QUERY]),
]


def results_of(onnxlens, save, op, inputs, attributes, count):
    """An input is None if it is left out, or else what `value` takes after the name."""
    names = [f"x{at}" if given else "" for at, given in enumerate(inputs)]
    outputs = [f"y{at}" for at in range(count)]
    declared = [value(name, *given) for name, given in zip(names, inputs, strict=True) if given]
    body = graph([node(op, names, outputs, domain="com.microsoft", **attributes)], declared, [value("y0")])
    tensors = onnxlens.json("shapes", save(model(body, domains={"com.microsoft": 1})))["tensors"]
    return [tensors[name] for name in outputs]


@pytest.mark.parametrize(("op", "shapes", "attributes", "expected"), CASES)
def test_shapes(onnxlens, save, op, shapes, attributes, expected):
    inputs = [None if shape is None else (shape,) for shape in shapes]
    assert [each["shape"] for each in results_of(onnxlens, save, op, inputs, attributes, len(expected))] == expected


def test_a_paged_cache_of_four_bits(onnxlens, save):
    cache = ([8, 256, 2, 8], UINT8)
    inputs = [([5, 64],), ([5, 32],), ([5, 32],), cache, cache]
    attributes = {"k_cache_dtype": "int4", "v_cache_dtype": "int4", **HEADS}
    results = results_of(onnxlens, save, "PagedAttention", inputs, attributes, 2)
    assert [(each["shape"], each["dtype"]) for each in results] == [([5, 64], "float32"), (cache[0], "uint8")]
