import json
import subprocess
import sys

import numpy as np
import onnx
import pytest

import places


@pytest.mark.parametrize("detail", ["overview", "ops", "raw"])
def test_diagrams_are_true_to_their_models(onnxlens, shared, detail):
    checker = shared / "tools" / "check_diagram.py"
    models = places.shared_models() + places.real_models()
    done = subprocess.run([sys.executable, checker, onnxlens.path, detail, *models], capture_output=True, text=True)
    assert done.returncode == 0, [
        line for line in (done.stdout + done.stderr).splitlines() if not line.endswith(": ok")
    ]


def test_an_idiom_whose_constants_were_not_read_is_not_stated_as_fact(onnxlens, tmp_path):
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 18]> g (float[4] x) => (float[4] y) {
        a = Div(x, root) b = Erf(a) c = Add(b, one) d = Mul(x, c) y = Mul(d, half) }""")
    for name, number in {"root": 2**0.5, "one": 1, "half": 0.25}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(number, np.float32), name))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="data", size_threshold=0)
    boxes = drawn(onnxlens, tmp_path / "m.onnx", "--depth", "0")["boxes"]
    assert [box["label"] for box in boxes if "GELU" in box["label"]] == ["GELU?"]
    assert "GELU" not in str(onnxlens.json("lint", tmp_path / "m.onnx")["findings"])


def drawn(onnxlens, path, *flags):
    command = [onnxlens.path, "draw", path, *flags, "--format", "json", "-o", "-"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_an_encoder_and_a_decoder_stand_side_by_side(onnxlens, shared):
    frames = {box["label"]: box for box in drawn(onnxlens, shared / "models" / "t5_small_ts.onnx")["boxes"]}
    assert frames["decoder"]["y"] < frames["encoder"]["y"] + frames["encoder"]["height"]


def test_a_mobile_detector_without_names_has_its_bottlenecks_and_pyramid(onnxlens, shared):
    labels = {box["label"] for box in drawn(onnxlens, shared / "real" / "onnx" / "paddle_ppocr_det.onnx")["boxes"]}
    assert {"Inverted bottleneck", "Feature pyramid"} <= labels


def test_a_single_shot_detector_has_a_head_on_each_of_its_four_levels(onnxlens, shared):
    boxes = drawn(onnxlens, shared / "real" / "onnx" / "pytorch12_ultraface_rfb320.onnx")["boxes"]
    assert sum(box["label"] == "Head" for box in boxes) == 4


def test_a_result_leaves_its_branch_without_crossing_the_other(onnxlens, shared):
    picture = drawn(onnxlens, shared / "real" / "onnx" / "pytorch29_silero_vad_op18.onnx")
    boxes = {box["id"]: box for box in picture["boxes"]}
    for edge in picture["edges"]:
        if boxes[edge["to"]]["kind"] == "output":
            branch = boxes[boxes[edge["from"]]["parent"]]
            beside = [x for x, y in edge["points"] if y < branch["y"] + branch["height"]]
            assert all(branch["x"] < x < branch["x"] + branch["width"] for x in beside)


def test_a_layer_whose_module_an_optimiser_dropped_goes_by_its_weight(onnxlens, shared):
    boxes = drawn(onnxlens, shared / "models" / "resnet50_dynamo.onnx", "--focus", "layer2.0", "--detail", "ops")[
        "boxes"
    ]
    assert sum(box["label"] == "Conv" for box in boxes) == 4


def test_dense_connections_fit_the_width_of_a_page(onnxlens, shared):
    assert drawn(onnxlens, shared / "models" / "densenet121_ts.onnx", "--detail", "ops")["width"] <= 1100
