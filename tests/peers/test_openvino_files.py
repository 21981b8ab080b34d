"""Real IR and profiles, against the OpenVINO runtime and against the models that they came from."""

import json
import re
import shutil

import pytest

import encode as e
import ir
import openvino_runtime
import places

REAL = places.SHARED / "real"
IRS = sorted(REAL.glob("openvino/*.xml"))
SOURCE, CONVERTED = REAL / "onnx" / "pytorch_fastestdet.onnx", REAL / "openvino" / "fastestdet.xml"
each_ir = pytest.mark.parametrize("path", IRS, ids=lambda path: path.stem)
pytestmark = pytest.mark.usefixtures("shared")


@pytest.fixture(scope="module")
def runtime():
    return openvino_runtime.Runtime(openvino_runtime.library_path() or pytest.skip("needs libopenvino"))


def sizes(bounds):
    return [least if least == most else None for least, most in bounds]


@each_ir
def test_inputs_and_outputs_agree_with_the_runtime(onnxlens, runtime, path):
    if not path.with_suffix(".bin").exists():
        pytest.skip("the runtime needs the .bin")
    info, model = onnxlens.json("info", path), runtime.read_model(path)
    for side in ("input", "output"):
        ours = [(name, port["dtype"], port["shape"]) for name, port in info[f"{side}s"].items()]
        assert ours == [(name, dtype, sizes(bounds)) for name, dtype, bounds in runtime.ports(model, side)]
    for name, _, bounds in runtime.ports(model, "input"):
        if "bounds" in info["inputs"][name]:
            assert [(least, most or -1) for least, most in info["inputs"][name]["bounds"]] == bounds


@pytest.mark.parametrize("shape", [[1, 6, 8, 10], [3, 6, 13, 7]])
def test_bound_shapes_agree_with_the_runtime(onnxlens, runtime, tmp_path, shape):
    path = ir.moving_net().save(tmp_path)
    ours = onnxlens.json("shapes", path, "--shape", "x=" + ir.listed(shape))["tensors"]
    path.write_text(path.read_text().replace('shape="?,6,?,?"', f'shape="{ir.listed(shape)}"'))
    for name, _, bounds in runtime.ports(runtime.read_model(path), "output"):
        assert ours[name]["shape"] == sizes(bounds), name


def test_the_nets_of_the_tests_are_valid(runtime, tmp_path):
    for net in (
        ir.convolution_net(),
        ir.quantized_net(),
        ir.loop_net("Loop"),
        ir.loop_net("TensorIterator"),
        ir.branch_net(),
        ir.stateful_net(),
    ):
        assert [name for name, _, _ in runtime.ports(runtime.read_model(net.save(tmp_path)), "output")] == ["y"]


@each_ir
def test_rules_agree_with_the_ports(onnxlens, path):
    stated, fresh = (onnxlens.json("shapes", path, *flags)["tensors"] for flags in ([], ["--fresh"]))
    for node in onnxlens.json("nodes", path)["nodes"]:
        for name, port in zip(node["outputs"], node["output_ports"], strict=True):
            for inferred in (stated[name]["shape"], fresh[name]["shape"]):
                if inferred is not None and port["shape"] is not None:
                    pairs = zip(inferred, port["shape"], strict=True)
                    assert all(a == b or not isinstance(a, int) or b is None for a, b in pairs), name


@each_ir
def test_the_overview_fits_a_page_and_needs_no_bin(onnxlens, tmp_path, path):
    picture = onnxlens.json("draw", path)
    assert max(picture["height"], picture["width"]) <= 1600 and len(picture["boxes"]) <= 60
    assert onnxlens.json("draw", shutil.copy(path, tmp_path)) == picture


def test_resnet_has_its_four_stages(onnxlens):
    path = REAL / "openvino" / "resnet-50-tf_i8.xml"
    assert [box["repeat"] for box in onnxlens.json("draw", path)["boxes"] if box["repeat"] > 1] == [2, 3, 5, 2]
    assert onnxlens.json("cost", path)["macs"] == 4_089_184_256 + 2048  # It has a 1,001st class.


@pytest.mark.parametrize(
    ("source", "converted", "flags"),
    [
        (SOURCE, CONVERTED, []),
        (
            REAL / "onnx" / "pytorch_yunet_dynamic.onnx",
            REAL / "openvino" / "yunet_bounded.xml",
            ["--shape", "input=2x3x96x160"],
        ),
    ],
)
def test_a_conversion_costs_the_same(onnxlens, source, converted, flags):
    assert onnxlens.json("cost", converted, *flags)["macs"] == onnxlens.json("cost", source, *flags)["macs"]
    assert "missing" not in {node["fate"] for node in onnxlens.json("diff", source, converted, code=(0, 1))["nodes"]}


def own_total(path):
    text = path.read_text()
    if path.suffix == ".csv":
        return float(re.search(r"^Total;+([\d.]+)", text, re.MULTILINE)[1])
    if path.suffix == ".xml":
        return sum(map(int, re.findall(r'execTimeMcs="(\d+)"', text))) / 1000
    events = json.loads(text)
    runs = sum(each["name"] == "model_run" for each in events)
    return sum(each["dur"] for each in events if each["name"].endswith("_kernel_time")) / 1000 / runs


@pytest.mark.parametrize("path", sorted(REAL.glob("profiles/fastestdet*")), ids=lambda path: path.name)
@pytest.mark.parametrize("model", [SOURCE, CONVERTED], ids=["onnx", "ir"])
def test_profiles_add_up_and_match(onnxlens, model, path):
    report = onnxlens.json("cost", model, "--profile", path)
    profile = report["profile"]
    assert profile["total_ms"] == pytest.approx(own_total(path))
    assert sum(row["time_ms"] for row in report["rows"] + profile["without_node"]) == pytest.approx(profile["total_ms"])
    least = 1 - 1e-9 if "unoptimized" in path.name and model == SOURCE else 0.9
    assert profile["matched_ms"] >= least * (profile["total_ms"] - profile["inserted_ms"])
    assert "another model" in onnxlens("cost", places.EXAMPLE, "--profile", path, code=2).err


@pytest.mark.parametrize("path", sorted(REAL.glob("profiles/trtexec*")), ids=lambda path: path.name)
def test_trtexec_on_a_model_with_its_names(onnxlens, save, path):
    rows = json.loads(path.read_text())[1:]
    text = " ".join(row["name"] for row in rows)
    names = list(dict.fromkeys(re.findall(r"(?<![\w/])(?:/[\w/]+(?:\.\d[\w/]*)*|[A-Z][A-Za-z]+_\d+)", text)))
    nodes = [e.node("Relu", [f"t{at}"], [f"t{at + 1}"], name) for at, name in enumerate(names)]
    weights = [e.tensor(name, [1]) for name in set(re.findall(r"[\w.]+\.(?:weight|bias|running_\w+)", text))]
    model = save(e.model(e.graph(nodes, [e.value("t0", [1])], [e.value(f"t{len(names)}")], weights)))
    profile = onnxlens.json("cost", model, "--profile", path)["profile"]
    assert profile["total_ms"] == pytest.approx(sum(row["averageMs"] for row in rows))
    assert all("Unnamed Layer" in row["name"] for row in profile["without_node"] if not row["inserted"])
    assert "another model" in onnxlens("cost", SOURCE, "--profile", path, code=2).err
