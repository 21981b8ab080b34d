"""`check` on edited IR, against whether the OpenVINO runtime reads it."""

import pytest

import ir
import openvino_runtime

X = ir.Port(0, 0, (1, 3, 8, 8), "f32")
STRAY_EDGE = '<edge from-layer="0" from-port="0" to-layer="80" to-port="0"/></edges>'


@pytest.fixture(scope="module")
def runtime():
    return openvino_runtime.Runtime(openvino_runtime.library_path() or pytest.skip("needs libopenvino"))


@pytest.fixture
def compare(onnxlens, runtime, tmp_path):
    def run(net, old="", new="", **options):
        path = net.save(tmp_path, **options)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        report = onnxlens.json("check", path, "--full", code=(0, 1))
        try:
            model = runtime.read_model(path)
        except RuntimeError:
            model = None
        assert report["ok"] == (model is not None), report
        if model is not None:
            info, tensors = onnxlens.json("info", path), onnxlens.json("shapes", path)["tensors"]
            for side in ("input", "output"):
                ports = runtime.ports(model, side)
                assert list(info[f"{side}s"]) == [name for name, _, _ in ports]
                for name, _, bounds in ports:
                    if "VALID" not in new and "strides" not in new:  # Those leave the ports wrong, unnoticed.
                        declared = zip(info[f"{side}s"][name]["shape"], bounds, strict=True)
                        assert all(size is None or (size, size) == bound for size, bound in declared)
                    ours = [size if isinstance(size, int) else None for size in tensors[name]["shape"]]
                    assert ours == [least if least == most else None for least, most in bounds]

    return run


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(('"ReLU"', f'"{kind}"') for kind in ("relu", "Relu", "Other", "HSwish")),
        ('"Convolution"', '"CONVOLUTION"'),
        ('"Const"', '"Constant"'),
        ('"Const"', '"const"'),
        ('"Parameter"', '"parameter"'),
        ('"Result"', '"result"'),
        ('"opset1"', '"opset16"'),
        (' version="opset1"', ""),
        (' name="conv"', ""),
        *(('"FP32"', f'"{name}"') for name in ("fp32", "f32", "UNSPECIFIED", "dynamic", "undefined", "bin")),
        (' precision="FP32"', ""),
        *(('element_type="f16"', f'element_type="{name}"') for name in ("F16", "FP16", "half")),
        (' element_type="f16"', ""),
        ('8,8" element_type="f32"', '8,8" element_type="F32"'),
        ('8,8" element_type="f32"', '8,8" element_type="FP32"'),
        (' shape="4,3,3,3"', ""),
        ('shape="4,3,3,3"', 'shape="4, 3, 3, 3,"'),
        *(('"1,3,8,8"', f'"{shape}"') for shape in ("[1,3,8,8]", "1,3,8,8,", "1,3,x,8", "1..-1,3,8,8", "1..?,3,8,8")),
        *(("<dim>8</dim>", f"<dim>{size}</dim>") for size in ("8.0", "1..8", "?", "-2")),
        *(('"1,3,8,8"', f'"{shape}"') for shape in ("?,3,8,8", "2,3,8,8", "1,3,?,?")),
        ('"explicit"', '"VALID"'),
        ('strides="1,1"', 'strides="2,2,"'),
        ("</edges>", STRAY_EDGE),
        ("</edges>", STRAY_EDGE.replace("80", "3")),
    ],
)
def test_spellings(compare, old, new):
    compare(ir.convolution_net(), old, new)


@pytest.mark.parametrize("version", [10, 11])
def test_names_on_a_result(compare, version):
    compare(ir.convolution_net(), 'type="Result"', 'type="Result" output_names="z"', version=version)


@pytest.mark.parametrize("is_used", [False, True])
@pytest.mark.parametrize("fault", ["no edge", "wrong port", "unknown type", "short", "past the end", "shapes"])
def test_faults_in_unused_layers(compare, fault, is_used):
    net = ir.convolution_net()
    weight = net.constant([5 if fault == "shapes" else 8], b"12" if fault == "short" else None)
    last = net.layer("Other" if fault == "unknown type" else "Add", [X, weight], X.shape, names="z")
    if fault == "no edge":
        net.edges.pop()
    if fault == "wrong port":
        net.edges[-1] = net.edges[-1].replace('to-port="1"', 'to-port="7"')
    if fault == "past the end":
        net.weights.pop()
    if is_used:
        net.result(last)
    compare(net)


def test_state_that_is_written_and_not_used(compare):
    net = ir.convolution_net()
    state = {"opset": "opset6", "variable_id": "v"}
    net.layer("ReadValue", [X], X.shape, variable_type="f32", variable_shape=X.shape, **state)
    net.layer("Assign", [X], X.shape, **state)
    compare(net)


@pytest.mark.parametrize("opset", [1, 2, 3, 4, 8, 9, 16])
def test_opsets(compare, opset):
    for kind, settings in (("HSwish", {}), ("SoftSign", {}), ("ShuffleChannels", {"axis": 1, "group": 1})):
        net = ir.Net()
        net.result(
            net.layer(kind, [net.parameter("x", X.shape)], X.shape, names="y", opset=f"opset{opset}", **settings)
        )
        compare(net)
