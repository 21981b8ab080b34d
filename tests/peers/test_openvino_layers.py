"""The shapes of random OpenVINO layers with bound dimensions, against those that the runtime infers."""

import random

import pytest

import ir
import openvino_runtime

ANY = ["?"] * 4
SHAPE = [2, 8, 13, 12]


def window(rng):
    def two(least, most):
        return [rng.randint(least, most), rng.randint(least, most)]

    auto_pad = rng.choice(["explicit", "explicit", "valid", "same_upper", "same_lower"])
    pads = {"pads_begin": two(0, 1), "pads_end": two(0, 1), "auto_pad": auto_pad}
    return {"strides": two(1, 3), "dilations": two(1, 2), **pads}


def pool(net, x, rng):
    settings = {**window(rng), "kernel": [3, 2], "rounding_type": rng.choice(["floor", "ceil", "ceil_torch"])}
    if rng.random() < 0.5:
        return net.multiple("MaxPool", [x], [ANY, ANY], opset="opset14", index_element_type="i64", axis=0, **settings)[
            0
        ]
    del settings["dilations"]
    return net.layer("AvgPool", [x], ANY, opset="opset14", **{"exclude-pad": "true"}, **settings)


def convolution(net, x, rng):
    kind, weight = rng.choice(
        [
            ("Convolution", [3, 8, 3, 2]),
            ("GroupConvolution", [2, 3, 4, 3, 2]),
            ("ConvolutionBackpropData", [8, 3, 3, 2]),
        ]
    )
    extra = {"output_padding": [rng.randint(0, 1), 0]} if kind.endswith("Data") else {}
    return net.layer(kind, [x, net.constant(weight)], ANY, **window(rng), **extra)


def plain_slice(net, x, rng):
    numbers = rng.randint(-20, 20), rng.randint(-20, 20), rng.choice([-3, -1, 1, 2]), rng.choice([2, -1])
    return net.layer("Slice", [x, *map(net.integers, numbers)], ANY, opset="opset8")


def strided_slice(net, x, rng):
    begins, ends = ([rng.randint(-20, 20) for _ in range(3)] for _ in range(2))
    lists = [net.integers(*begins), net.integers(*ends), net.integers(*rng.choices([-2, -1, 1, 3], k=3))]
    masks = {name: rng.choices([0, 1], k=3) for name in ("begin_mask", "end_mask")}
    none = dict.fromkeys(("new_axis_mask", "shrink_axis_mask"), (0, 0, 0))
    return net.layer("StridedSlice", [x, *lists], ANY, ellipsis_mask=[rng.randint(0, 1), 0, 0], **masks, **none)


def resize(net, x, rng):
    scales = net.constant([2], rng.choices([0.1, 1 / 3, 0.5, 0.7, 1.5, 2], k=2))
    settings = {"mode": "nearest", "shape_calculation_mode": "scales", "pads_end": [0, 0, rng.randint(0, 2), 0]}
    return net.layer("Interpolate", [x, scales, net.integers(2, 3)], ANY, opset="opset11", **settings)


def quotient(net, x, rng):
    """Converters write a division that rounds up as -(-a // b)."""

    def step(kind, *inputs, **settings):
        return net.layer(kind, inputs, [4], dtype="i64", **settings)

    sizes = step("Multiply", step("ShapeOf", x), net.integers(-1))
    parts = step("Divide", sizes, net.integers(rng.randint(2, 5)), m_pythondiv=rng.choice(["true", "false"]))
    return net.layer("Broadcast", [net.constant([]), step("Multiply", parts, net.integers(-1))], ANY, mode="numpy")


def steps(net, x, rng):
    limits = [
        net.constant([], [number]) for number in (rng.choice([0, 0.5]), rng.choice([5, 7.5]), rng.choice([1, 2.5]))
    ]
    dtype = rng.choice(["i64", "f32"])
    return net.layer("Range", limits, ["?"], dtype=dtype, opset="opset4", output_type=dtype)


def tile(net, x, rng):
    return net.layer("Tile", [x, net.integers(*rng.choices([1, 2, 3], k=rng.randint(1, 4)))], ANY)


@pytest.mark.parametrize("layer", [pool, convolution, plain_slice, strided_slice, resize, quotient, steps, tile])
def test_bound_shapes(onnxlens, tmp_path, layer):
    runtime = openvino_runtime.Runtime(openvino_runtime.library_path() or pytest.skip("needs libopenvino"))
    net, rng = ir.Net(), random.Random(1)
    x = net.parameter("x", ANY)
    outputs = [layer(net, x, rng) for _ in range(100)]
    for at, output in enumerate(outputs):
        settings = {"dtype": output.dtype, "destination_type": output.dtype, "names": f"y{at}"}
        net.result(net.layer("Convert", [output], output.shape, **settings))
    path = net.save(tmp_path)
    ours = onnxlens.json("shapes", path, "--shape", "x=" + ir.listed(SHAPE))["tensors"]
    path.write_text(path.read_text().replace('shape="?,?,?,?"', f'shape="{ir.listed(SHAPE)}"'))
    theirs = runtime.ports(runtime.read_model(path), "output")
    wrong = [
        (net.layers[outputs[int(name[1:])].layer].split("<input>")[0], ours[name]["shape"], bounds)
        for name, _, bounds in theirs
        if [(size, size) for size in ours[name]["shape"]] != bounds
    ]
    assert wrong == []
