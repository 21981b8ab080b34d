import pytest

import places

# In billions, from torchvision's table of classification weights.
PUBLISHED = {
    "resnet50_ts": 4.089,
    "densenet121_ts": 2.834,
    "inception_v3_ts": 5.713,
    "mobilenet_v3_ts": 0.217,
    "vit_b16_dynamo": 17.564,
    "swin_t_ts": 4.491,
}


@pytest.fixture
def cost(onnxlens, shared):
    return lambda name, *flags: onnxlens.json("cost", shared / "models" / f"{name}.onnx", *flags)


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_counts(cost, name):
    assert cost(name)["macs"] / 1e9 == pytest.approx(PUBLISHED[name], rel=0.02)


@pytest.mark.parametrize(
    ("source", "version"),
    [
        ("resnet50_ts", "resnet50_qdq"),
        ("bert_base_ts", "bert_base_int8"),
        ("bert_base_ts", "bert_base_ort_fused"),
        ("llama_32l_ts", "llama_int4"),
    ],
)
def test_a_quantized_or_fused_model_counts_like_its_source(cost, source, version):
    first, second = cost(source), cost(version)
    assert (second["parameters"], second["macs"]) == (first["parameters"], first["macs"])


@pytest.mark.parametrize("path", places.shared_models(), ids=lambda path: path.stem)
def test_rows_add_up(cost, path):
    for grouping in ("op", "block", "node"):
        report = cost(path.stem, "--by", grouping)
        for key in ("parameters", "macs", "weight_bytes"):
            assert sum(row[key] for row in report["rows"]) == report[key], (grouping, key)
