"""Every reading command on OpenVINO IR that is written here."""

import os
import struct

import pytest

import encode as e
import ir


def codes(report):
    return {finding["code"] for finding in report["findings"]}


def test_summary(onnxlens, tmp_path):
    tail = '<rt_info><Runtime_version value="2025.1"/><info name="how"><info name="by" value="hand"/></info></rt_info>'
    path = ir.convolution_net(["1..8", 3, "?", "16.."]).save(tmp_path, tail=tail)
    info = onnxlens.json("info", path)
    assert (info["format"], info["ir_version"], info["producer"]["version"]) == ("openvino", 11, "2025.1")
    assert info["metadata"]["how.by"] == "hand"
    assert info["inputs"]["x"]["shape"] == [None, 3, None, None]
    assert info["inputs"]["x"]["bounds"] == [[1, 8], [3, 3], [0, None], [16, None]]
    assert info["inputs"]["x"]["layout"] == "NCHW"
    assert info["operators"] == {"Add": 1, "Convert": 1, "Convolution": 1, "ReLU": 1}
    assert (info["parameters"], info["weight_bytes"]) == (108 + 4, 216 + 16)
    assert "(1..8)×3×?×(16..)" in onnxlens("info", path).out


def test_nodes_have_typed_attributes_and_ports(onnxlens, tmp_path):
    (node,) = onnxlens.json("nodes", ir.convolution_net().save(tmp_path), "--op", "Convolution")["nodes"]
    assert node["attributes"] == ir.WINDOW
    assert (node["opset"], node["output_ports"][0]["dtype"], node["output_ports"][0]["shape"]) == (
        "opset1",
        "float32",
        [1, 4, 8, 8],
    )


def test_a_port_may_have_several_names_or_none(onnxlens, tmp_path):
    net = ir.Net()
    x = net.parameter("x", [2])
    twins = [net.layer("ReLU", [x], [2], name="x") for _ in range(2)]
    net.result(net.layer("Add", twins, [2], names="z,a\\,b"))
    path = net.save(tmp_path)
    assert onnxlens.json("info", path)["outputs"]["a,b"]["other_names"] == ["z"]
    assert len(onnxlens.json("shapes", path)["tensors"]) == 4


def test_no_output_replaces_the_bin(onnxlens, tmp_path):
    path = ir.convolution_net().save(tmp_path)
    assert "would replace" in onnxlens("weights", path, "--name", "b", "-o", path.with_suffix(".bin"), code=2).err


def test_the_bin_stands_for_the_xml_and_may_be_missing(onnxlens, tmp_path):
    path = ir.convolution_net().save(tmp_path)
    weights = onnxlens.json("weights", path.with_suffix(".bin"), "--stats", "--name", "b")["weights"]
    assert (weights[0]["min"], weights[0]["max"]) == (1, 4)
    cost, picture = onnxlens.json("cost", path), onnxlens.json("draw", path)
    path.with_suffix(".bin").unlink()
    assert (onnxlens.json("cost", path), onnxlens.json("draw", path)) == (cost, picture)
    assert onnxlens.json("cost", "-", input=path.read_bytes()) == cost
    assert codes(onnxlens.json("check", path, code=1)) == {"external-missing"}


def test_a_bin_alone_names_the_missing_xml(onnxlens, save):
    assert "m.xml" in onnxlens("info", save(b"\xff" * 64, "m.bin"), code=3).err


def test_the_bin_must_lie_in_the_models_folder(onnxlens, tmp_path):
    (tmp_path / "model").mkdir()
    path = ir.convolution_net().save(tmp_path / "model")
    path.with_suffix(".bin").rename(tmp_path / "outside")
    os.symlink(tmp_path / "outside", path.with_suffix(".bin"))
    assert onnxlens.json("info", path)["external_files"][0]["state"] == "refused"
    assert '"max":4' not in onnxlens("weights", path, "--stats", "--json", code=None).out


@pytest.mark.parametrize(
    ("net", "parameters", "macs"),
    [
        (ir.convolution_net(), 112, 4 * 8 * 8 * 27),
        (ir.quantized_net(), 32, 2 * 4 * 8),
        (ir.loop_net("TensorIterator"), 28, 5 * 24),
        (ir.loop_net("Loop"), 28, 5 * 24),
    ],
)
def test_cost(onnxlens, tmp_path, net, parameters, macs):
    cost = onnxlens.json("cost", net.save(tmp_path))
    assert (cost["parameters"], cost["macs"], cost["uncosted"]) == (parameters, macs, [])


def test_dynamic_sizes_follow_the_inputs_within_their_bounds(onnxlens, tmp_path):
    path = ir.convolution_net(["2..8", 3, "?", "?"]).save(tmp_path)
    assert onnxlens.json("shapes", path)["tensors"]["y"]["shape"] == ["x[0]", 4, "x[2]", "x[3]"]
    assert onnxlens.json("cost", path)["assumed"]["x[0]"] == 2
    assert "2..8" in onnxlens("shapes", path, "--shape", "x=9x3x4x4", code=2).err
    assert onnxlens.json("shapes", ir.branch_net().save(tmp_path))["tensors"]["y"]["shape"] == ["x[0]", 4]


def test_weight_chains_and_fake_quantization_fold_into_their_layer(onnxlens, tmp_path):
    picture = onnxlens.json("draw", ir.quantized_net().save(tmp_path), "--detail", "ops")
    assert [box["label"] for box in picture["boxes"] if box["kind"] == "op"] == ["MatMul"]


@pytest.mark.parametrize(
    "net", [ir.loop_net("Loop"), ir.loop_net("TensorIterator"), ir.branch_net(), ir.stateful_net()]
)
def test_bodies_and_state_are_valid_and_drawn(onnxlens, tmp_path, net):
    path = net.save(tmp_path)
    assert onnxlens.json("check", path, "--full")["findings"] == []
    assert not codes(onnxlens.json("lint", path)) & {"unused-node", "unused-input", "unused-weight"}
    labels = {box["label"] for box in onnxlens.json("draw", path, "--detail", "ops")["boxes"]}
    assert labels & {"MatMul", "Tanh", "ReadValue"}


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ('layer id="2"', 'layer id="1"', "layer-id"),
        ('from-layer="0"', 'from-layer="70"', "bad-edge"),
        ('<edge from-layer="0" from-port="0" to-layer="3" to-port="0"/>', "", "unconnected-port"),
        ("<dim>8</dim>", "<dim>eight</dim>", "bad-port"),
        ('size="216"', 'size="215"', "bad-constant"),
        ('type="ReLU"', 'type="HSwish"', "unknown-layer"),
        ('shape="1,3,8,8"', 'shape="1,3,x,8"', "bad-layer"),
        ('offset="216"', 'offset="217"', "external-range"),
        ('from-layer="0" from-port="0"', 'from-layer="6" from-port="1"', "cycle"),
        ('shape="1,3,8,8"', 'shape="1,5,8,8"', "shape-contradiction"),
    ],
)
def test_check_finds(onnxlens, tmp_path, old, new, code):
    path = ir.convolution_net().save(tmp_path)
    path.write_text(path.read_text().replace(old, new, 1))
    assert code in codes(onnxlens.json("check", path, "--full", code=1))
    for command in ("info", "nodes", "shapes", "cost", "draw", "lint"):
        onnxlens.json(command, path, code=(0, 1))


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace('"', "'").replace("<dim>", "<!-- a --><dim> ").encode(),
    ],
)
def test_xml_saved_again(onnxlens, save, resave):
    xml = ir.convolution_net().xml()
    assert onnxlens.json("nodes", save(resave(xml.decode()), "a.xml")) == onnxlens.json("nodes", save(xml, "b.xml"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            b'<!DOCTYPE net [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><net name="&b;" version="11"><layers/></net>',
            "entities",
        ),
        (b'<!DOCTYPE net [<!ENTITY a SYSTEM "other.txt">]><net version="11"><layers>&a;</layers></net>', "entities"),
        (ir.convolution_net().xml()[:700], "cut short"),
        (ir.convolution_net().xml(version=7), "version 7"),
        (b"<svg/>", "<svg>"),
        (
            b'<net version="11">'
            + b'<layers><layer type="Loop"><body>' * 500
            + b"</body></layer></layers>" * 500
            + b"</net>",
            "--max-nesting",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(onnxlens, save, text, cause):
    assert cause in onnxlens("info", save(text, "m.xml"), code=3).err


def test_commands_that_write_take_onnx_only(onnxlens, tmp_path):
    path, out = ir.convolution_net().save(tmp_path), tmp_path / "out.onnx"
    for arguments in (
        ["edit", path, "--meta", "a=b"],
        ["extract", path, "--to", "y"],
        ["simplify", path],
        ["merge", path, path],
    ):
        assert "ONNX only" in onnxlens(*arguments, "-o", out, code=(2, 3)).err
    assert not out.exists()


def test_diff_of_two_irs(onnxlens, tmp_path):
    first, net = ir.convolution_net().save(tmp_path, "a"), ir.convolution_net()
    assert onnxlens.json("diff", first, net.save(tmp_path, "b"))["same"]
    net.weights[-1] ^= 1
    assert [
        (c["kind"], c["name"]) for c in onnxlens.json("diff", first, net.save(tmp_path, "b"), code=1)["changes"]
    ] == [("weight", "b")]


LAYOUT = '<rt_info><attribute name="layout" version="0" layout="[N,H,W,C]"/></rt_info></port>'


@pytest.mark.parametrize(
    ("net", "old", "new", "change"),
    [
        (ir.convolution_net(["1..8", 3, 8, 8]), "1..8", "1..16", ("input", "x")),
        (ir.convolution_net(), "</port>", LAYOUT, ("metadata", "layout")),
        (ir.convolution_net(), 'names="x"', 'names="x,z"', ("metadata", "other_names")),
        (ir.stateful_net(), 'version="opset6"', 'version="opset3"', ("opset", "ReadValue")),
        (ir.loop_net("TensorIterator"), 'axis="0"', 'axis="0" start="-1" end="0" stride="-1"', ("attribute", "loop")),
    ],
)
def test_diff_sees_what_only_an_ir_states(onnxlens, tmp_path, net, old, new, change):
    first, second = net.save(tmp_path, "a"), net.save(tmp_path, "b")
    for path in (first, second):
        path.write_text(path.read_text().replace("TensorIterator2", "loop"))
    second.write_text(second.read_text().replace(old, new, 1))
    changes = onnxlens.json("diff", first, second, code=1)["changes"]
    assert [(each["kind"], each["name"]) for each in changes] == [change]


def source_model(shape, *more):
    nodes = [
        e.node("Conv", ["x", "w", "b"], ["c"], "conv", pads=[1] * 4),
        *more,
        e.node("Relu", ["d" if more else "c"], ["y"], "relu"),
    ]
    weights = [e.tensor("w", [4, 3, 3, 3]), e.tensor("b", [4])]
    return e.model(e.graph(nodes, [e.value("x", shape)], [e.value("y", [shape[0], 4, *shape[2:]])], weights))


def test_a_faithful_conversion(onnxlens, tmp_path, save):
    source, converted = (
        save(source_model([1, 3, 8, 8], e.node("Identity", ["c"], ["d"]))),
        ir.convolution_net().save(tmp_path),
    )
    report = onnxlens.json("diff", source, converted)
    assert report == onnxlens.json("diff", converted, source)
    assert "What each layer computes" in onnxlens("diff", source, converted).out
    assert report["same"] and report["converted"]["weight_bytes_by_dtype"]["float16"] == 216
    fates = [(node["fate"], [layer["op"] for layer in node["layers"]]) for node in report["nodes"]]
    assert fates == [("traced", ["Convolution", "Add"]), ("folded", []), ("traced", ["ReLU"])]


@pytest.mark.parametrize(
    ("source", "shape", "change"),
    [
        (source_model(["batch", 3, 8, 8]), [1, 3, 8, 8], ("input", "dynamic-lost")),
        (source_model(["batch", 3, 8, 8]), ["1..4", 3, 8, 8], ("input", "dynamic-bounded")),
        (source_model([1, 3, 8, 8]), [1, 8, 8, 3], ("input", "axes-reordered")),
        (source_model([1, 3, 8, 8]), [1, 3, 9, 9], ("output", "shape")),
        (source_model([1, 3, 8, 8], e.node("Tanh", ["c"], ["d"], "lost")), [1, 3, 8, 8], ("node", "removed")),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_a_conversion_that_changed_the_model(onnxlens, tmp_path, save, source, shape, change):
    report = onnxlens.json("diff", save(source), ir.convolution_net(shape).save(tmp_path), code=1)
    assert change in [(each["kind"], each["action"]) for each in report["changes"]]


def test_layers_with_state_of_their_own_fold_into_one(onnxlens, tmp_path):
    net, shape = ir.Net(), [1, "?", 4]
    x = net.parameter("x", shape)
    for layer in range(40):
        past = net.layer("ReadValue", [], shape, variable_id=f"past.{layer}")
        joined = net.layer("Concat", [past, net.layer("MatMul", [x, net.constant([4, 4])], shape)], shape, axis=1)
        net.layer("Assign", [joined], shape, variable_id=f"past.{layer}")
        x = net.layer("Add", [x, net.layer("ScaledDotProductAttention", [x, joined, joined], shape)], shape)
    net.result(x)
    assert max(box["repeat"] for box in onnxlens.json("draw", net.save(tmp_path))["boxes"]) == 40


def test_a_target_may_list_layer_types(onnxlens, tmp_path, save):
    path = ir.convolution_net().save(tmp_path)
    listed = save(b"Convolution yes 1\nConvert yes\nAdd yes 8+\n", "npu.txt")
    findings = onnxlens.json("lint", path, "--target", listed, code=1)["findings"]
    errors = {(each["code"], each["message"].split()[0]) for each in findings if each["severity"] == "error"}
    assert errors == {("unsupported-operator", "ReLU"), ("unsupported-opset", "Add")}
    assert "ONNX operators" in onnxlens("lint", path, "--target", "tensorrt", code=2).err


@pytest.mark.parametrize(("kind", "found"), [("ExperimentalDetectronTopKROIs", set()), ("Own", {"extension-layer"})])
def test_former_extensions_belong_to_an_opset(onnxlens, tmp_path, kind, found):
    net = ir.Net()
    inputs = [net.parameter("boxes", [5, 4]), net.parameter("scores", [5])]
    net.result(net.layer(kind, inputs, [2, 4], opset="experimental", max_rois=2))
    assert codes(onnxlens.json("check", net.save(tmp_path))) == found


# The values are those that OpenVINO's Convert gives for the bytes.
@pytest.mark.parametrize(
    ("dtype", "name", "packed", "values"),
    [
        ("u1", "uint1", b"\x83", [1, 0, 0, 0, 0, 0, 1, 1]),
        ("u2", "uint2", b"\x1b\x01", [3, 2, 1, 0, 1, 0, 0, 0]),
        ("u3", "uint3", b"\x1b\x01\x80\xff\0\0", [4, 1, 2, 3, 0, 0, 0, 1, 3]),
        ("u4", "uint4", b"\x12", [2, 1]),
        ("u6", "uint6", b"\x1b\x01\x80\x1b\0\0", [33, 11, 0, 1, 1]),
        ("nf4", "nf4", b"\x0f", [1, -1]),
    ],
)
def test_elements_narrower_than_a_byte(onnxlens, tmp_path, dtype, name, packed, values):
    net = ir.Net()
    net.result(net.constant([len(values)], packed, dtype, "w"))
    path = net.save(tmp_path)
    (weight,) = onnxlens.json("weights", path, "--name", "w")["weights"]
    assert (weight["dtype"], weight["bytes"], weight["values"]) == (name, len(packed), values)
    (weight,) = onnxlens.json("weights", path, "--stats")["weights"]
    assert (weight["max"], weight["mean"]) == (max(values), pytest.approx(sum(values) / len(values)))
    assert onnxlens("weights", path, "-o", "-").err.startswith("standard output: saved as")


def string_net(last):
    """The bytes are laid out as OpenVINO's serializer packs "a" and a string of two letters."""
    net = ir.Net()
    net.result(net.constant([2], struct.pack("<4i", 2, 0, 1, 3) + b"a" + last, "string", "words"))
    return net


def test_strings_are_read_and_compared(onnxlens, tmp_path):
    first, second = string_net(b"bc").save(tmp_path, "a"), string_net(b"bd").save(tmp_path, "b")
    assert onnxlens.json("weights", first, "--name", "words")["weights"][0]["values"] == ["a", "bc"]
    assert onnxlens.json("diff", first, first)["same"]
    assert not onnxlens.json("diff", first, second, code=1)["same"]
    second.with_suffix(".bin").write_bytes(struct.pack("<4i", 2, 0, 1, 99) + b"abc")
    assert "strings" in onnxlens("weights", second, "--name", "words", code=3).err
    second.with_suffix(".bin").unlink()
    assert "b.bin" in onnxlens("weights", second, "--name", "words", code=3).err
    done = onnxlens("diff", first, second, code=None)
    assert "b.bin" in done.out + done.err


def test_layer_types_count_in_any_case(onnxlens, tmp_path, save):
    path = ir.convolution_net().save(tmp_path)
    text = path.read_text().replace('"Convolution"', '"CONVOLUTION"').replace('"ReLU"', '"relu"')
    assert onnxlens.json("cost", save(text.encode(), "other.xml")) == onnxlens.json("cost", path)


def test_means_outside_the_layers_are_shown(onnxlens, tmp_path):
    channels = "".join(f'<channel id="{at}"><mean value="{at}.5"/></channel>' for at in range(3))
    path = ir.convolution_net().save(tmp_path, version=10, tail=f"<pre-process>{channels}</pre-process>")
    assert onnxlens.json("info", path)["metadata"] == {"pre-process.mean_values": "0.5, 1.5, 2.5"}


def test_a_picture_uses_the_bin_only_if_asked(onnxlens, tmp_path):
    net = ir.Net()
    inputs = [net.parameter("x", ["?", 4]), net.integers(4321, -1)]
    net.result(net.layer("Reshape", inputs, ["?", "?"], special_zero="false"))
    path = net.save(tmp_path)
    assert "4321" not in onnxlens("draw", path, "--format", "mmd").out
    assert "4321" in onnxlens("draw", path, "--format", "mmd", "--external-values").out


def test_a_node_whose_last_layer_alone_has_its_name(onnxlens, tmp_path, save):
    """As OpenVINO converts a norm, and an output that has the name of another node."""
    nodes = [e.node("LayerNormalization", ["x", "w", "w"], ["n"], "y"), e.node("Relu", ["n"], ["y"], "relu")]
    source = save(e.model(e.graph(nodes, [e.value("x", [2, 4])], [e.value("y", [2, 4])], [e.tensor("w", [4])])))
    net = ir.Net()
    y = net.layer("Subtract", [net.parameter("x", [2, 4]), net.constant([4])], [2, 4], name="mean")
    y = net.layer("MVN", [y, net.integers(-1)], [2, 4], opset="opset6")
    y = net.layer("Add", [net.layer("Multiply", [y, net.constant([4])], [2, 4]), net.constant([4])], [2, 4], name="y")
    net.result(net.layer("ReLU", [y], [2, 4], name="y_1", names="y"))
    report = onnxlens.json("diff", source, net.save(tmp_path))
    layers = [[layer["op"] for layer in node["layers"]] for node in report["nodes"]]
    assert layers == [["MVN", "Multiply", "Add"], ["ReLU"]]
    assert len(report["layers_without_source"]) == 1
