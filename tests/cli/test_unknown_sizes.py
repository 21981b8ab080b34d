"""Sizes that only look known, which `simplify` must not build on."""

import pytest

from encode import INT64, graph, model, node, tensor, value


@pytest.mark.parametrize("name", ["None", "dynamic", "unk", "Unknown"])
def test_axes_with_one_placeholder_need_not_be_equal(onnxlens, save, tmp_path, name):
    nodes = [
        node("Shape", ["x"], ["shape"]),
        node("Gather", ["shape", "swap"], ["swapped"]),
        node("Reshape", ["x", "swapped"], ["r"]),
        node("Relu", ["r"], ["y"]),
    ]
    ends = [value("x", [name, name])], [value("y", [name, name])]
    onnxlens(
        "simplify", save(model(graph(nodes, *ends, [tensor("swap", [2], [1, 0], INT64)]))), "-o", tmp_path / "s.onnx"
    )
    assert "Reshape" in onnxlens.json("info", tmp_path / "s.onnx")["operators"]


def test_a_dilated_axis_of_a_same_padded_pool_is_unknown(onnxlens, save):
    pool = node("MaxPool", ["x"], ["y"], kernel_shape=[3, 3], dilations=[2, 1], auto_pad="SAME_UPPER")
    path = save(model(graph([pool], [value("x", [1, 1, 8, 8])], [value("y")])))
    assert onnxlens.json("shapes", path)["tensors"]["y"]["shape"] == [1, 1, None, 8]


@pytest.mark.parametrize(("patches", "side"), [(1369, 37), (1370, None)])
def test_only_the_root_of_a_square_is_a_known_size(onnxlens, save, patches, side):
    nodes = [
        node("Pow", ["patches", "half"], ["root"]),
        node("Cast", ["root"], ["side"], to=INT64),
        node("ConstantOfShape", ["side"], ["y"]),
    ]
    stored = [tensor("patches", [1], [float(patches)]), tensor("half", [], [0.5])]
    path = save(model(graph(nodes, [], [value("y")], stored)))
    assert onnxlens.json("shapes", path)["tensors"]["y"]["shape"] == [side]
