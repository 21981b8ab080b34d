import json
import os
import re
import struct
import subprocess
import zlib
from xml.etree import ElementTree

import pytest

import encode as e
from places import EXAMPLE

SVG = "{http://www.w3.org/2000/svg}"
FORMATS = ["svg", "png", "pdf", "dot", "mmd", "json"]
AWKWARD = ['<img src="x">&amp;', r"a\Nb\n]'", "卷积 层", "`*a*` #35; %%"]


def chain(length):
    nodes = [e.node("Relu", [f"t{at}"], [f"t{at + 1}"]) for at in range(length)]
    return e.model(e.graph(nodes, [e.value("t0", [2])], [e.value(f"t{length}", [2])]))


def named(name):
    return e.model(e.graph([e.node("Relu", [name], ["y"], name)], [e.value(name, [2])], [e.value("y", [2])]))


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def png_size(png):
    assert png.startswith(b"\x89PNG\r\n\x1a\n")
    return struct.unpack(">II", png[16:24])


def stock_dot(dot):
    done = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, check=True)
    assert done.stderr == b""
    return done.stdout


@pytest.mark.parametrize("extension", FORMATS)
def test_the_extension_gives_the_format_and_the_bytes_repeat(onnxlens, tmp_path, extension):
    path = tmp_path / f"m.{extension.upper()}"
    onnxlens("draw", EXAMPLE, "-o", path)
    starts = {"svg": b"<svg", "png": b"\x89PNG", "pdf": b"%PDF", "dot": b"digraph", "mmd": b"---", "json": b"{"}
    assert path.read_bytes().startswith(starts[extension])
    again = onnxlens("draw", EXAMPLE, "--format", extension, "-o", "-", env={**os.environ, "TZ": "UTC-9"})
    assert again.raw == path.read_bytes()


@pytest.mark.parametrize(
    "flags", [[], ["-o", "m.bmp"], ["-o", "svg"], ["--format", "png"], ["-o", "m.svg", "--scale", "1e9"]]
)
def test_wrong_usage(onnxlens, tmp_path, flags):
    assert onnxlens("draw", EXAMPLE, *flags, code=2, cwd=tmp_path).err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_the_model_is_never_replaced(onnxlens, save):
    path = save(chain(1))
    onnxlens("draw", path, "--format", "svg", "-o", path, code=2)
    assert path.read_bytes() == chain(1)


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text(onnxlens, save, name):
    path = save(named(name))
    svg = onnxlens("draw", path, "--format", "svg", "--title", name).raw
    assert texts(svg).count(name) >= 2
    tags = {element.tag.removeprefix(SVG) for element in ElementTree.fromstring(svg).iter()}
    assert tags <= {"svg", "g", "title", "rect", "path", "text"}
    assert texts(stock_dot(onnxlens("draw", path, "--format", "dot", "--title", name).raw)).count(name) >= 2

    labels = re.findall(r"<b>(.*?)</b>", onnxlens("draw", path, "--format", "mmd").out)
    assert name in [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels]
    assert not re.search(r'[<>"`*%&\\]', "".join(labels))


def test_bytes_that_xml_forbids_are_spelt_out(onnxlens, save):
    svg = onnxlens("draw", save(named(b"a\x01\xff")), "--format", "svg").raw
    assert r"a\x01\xff" in texts(svg)


def test_stock_dot_draws_bodies_as_clusters(onnxlens, save):
    def body(op):
        return e.graph([e.node(op, ["x"], [op])], [], [e.value(op, [2])])

    choice = e.node("If", ["flag"], ["y"], then_branch=body("Relu"), else_branch=body("Tanh"))
    path = save(e.model(e.graph([choice], [e.value("x", [2]), e.value("flag", [], e.BOOL)], [e.value("y", [2])])))
    svg = stock_dot(onnxlens("draw", path, "--detail", "ops", "--format", "dot").raw)
    assert {"If", "Relu", "Tanh"} <= set(texts(svg))
    assert b'class="cluster"' in svg


def test_direction(onnxlens, save):
    path = save(chain(5))
    for direction, along, across, size in [("down", "y", "x", "width"), ("right", "x", "y", "height")]:
        drawn = onnxlens.json("draw", path, "--detail", "ops", "--direction", direction)
        boxes = {box["id"]: box for box in drawn["boxes"]}
        assert all(boxes[edge["from"]][along] < boxes[edge["to"]][along] for edge in drawn["edges"])
        assert len({box[across] + box[size] / 2 for box in boxes.values()}) == 1


def luminance(color):
    channels = [int(color[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("theme", ["light", "dark", "print"])
@pytest.mark.parametrize("color_by", ["kind", "params", "macs"])
def test_text_has_the_contrast_that_wcag_asks_for(onnxlens, theme, color_by):
    flags = ["--detail", "ops", "--theme", theme, "--color-by", color_by]
    root = ElementTree.fromstring(onnxlens("draw", EXAMPLE, "--format", "svg", *flags).raw)
    paper = root.find(f"{SVG}rect").get("fill")
    assert (luminance(paper) < 0.5) == (theme == "dark")
    for part in root.findall(f"{SVG}g"):
        behind = paper
        for element in part:
            if element.tag == f"{SVG}rect":
                behind = element.get("fill")
            elif element.tag == f"{SVG}text":
                dark, light = sorted(map(luminance, [behind, element.get("fill")]))
                assert (light + 0.05) / (dark + 0.05) >= 4.5, element.text


def test_the_legend_says_what_the_colours_mean(onnxlens, save):
    nodes = [e.node("MatMul", ["x", "a"], ["h"]), e.node("MatMul", ["h", "b"], ["y"])]
    weights = [e.tensor("a", [10, 20]), e.tensor("b", [20, 2])]
    path = save(e.model(e.graph(nodes, [e.value("x", [3, 10])], [e.value("y", [3, 2])], weights)))

    def legend(*flags):
        root = ElementTree.fromstring(onnxlens("draw", path, "--detail", "ops", "--format", "svg", *flags).raw)
        return [text.text for text in root.findall(f"{SVG}text") if text.get("text-anchor") == "start"]

    assert legend() == ["Linear"]
    assert legend("--color-by", "params")[-2:] == ["up to 40 parameters", "up to 200 parameters"]
    assert legend("--color-by", "macs")[-2:] == ["up to 120 MACs", "up to 600 MACs"]
    assert legend("--no-legend") == []


def test_a_tall_png_is_whole(onnxlens, save):
    flags = [save(chain(520)), "--detail", "ops", "--title", "", "--no-legend"]
    drawn = onnxlens.json("draw", *flags)
    png = onnxlens("draw", *flags, "--format", "png", "-o", "-").raw
    width, height = png_size(png)
    assert (width, height) == (2 * drawn["width"], 2 * drawn["height"])
    assert height > 32767

    chunks, at = [], 8
    while at < len(png):
        length, kind = struct.unpack(">I4s", png[at : at + 8])
        chunks += [png[at + 8 : at + 8 + length]] if kind == b"IDAT" else []
        at += length + 12
    rows, stride = zlib.decompress(b"".join(chunks)), 1 + 4 * width
    for box in drawn["boxes"]:
        row = round(2 * box["y"] + box["height"])
        assert len(set(rows[row * stride + 1 : (row + 1) * stride])) > 2


def test_scale(onnxlens):
    usual, double = (
        png_size(onnxlens("draw", EXAMPLE, "--format", "png", "-o", "-", "--scale", s).raw) for s in (0.5, 1)
    )
    assert double == (2 * usual[0], 2 * usual[1])


@pytest.mark.parametrize("limit", [["--max-boxes", "3"], ["--max-megapixels", "0.001"]])
def test_a_limit_names_its_flag_and_spares_the_old_picture(onnxlens, save, limit):
    old = save(b"old", "m.png")
    assert limit[0] in onnxlens("draw", EXAMPLE, "--detail", "ops", "-o", old, *limit, code=3).err
    assert [path.read_bytes() for path in old.parent.iterdir()] == [b"old"]


def test_a_long_chain_takes_no_stack(onnxlens, save):
    drawn = json.loads(onnxlens("draw", save(chain(50_000)), "--detail", "raw", "--format", "json").raw)
    assert len(drawn["boxes"]) == 50_002


@pytest.mark.parametrize(
    ("fault", "message"),
    [("raise(SIGSEGV)", "crashed"), ("abort()", "crashed"), ("exit(1)", "crashed"), ("for (;;) pause()", "in time")],
)
def test_a_fault_in_graphviz_ends_the_command(onnxlens, tmp_path, fault, message):
    """A preloaded library takes the place of a function that dot calls on every graph."""
    headers = "".join(f"#include <{name}.h>\n" for name in ("signal", "stdlib", "unistd"))
    stand_in = tmp_path / "fault.so"
    source = f"{headers}void dotneato_postprocess(void) {{ {fault}; }}"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", stand_in], input=source, text=True, check=True)
    asan = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    env = {**os.environ, "LD_PRELOAD": str(stand_in), "ASAN_OPTIONS": asan}
    run = onnxlens("draw", EXAMPLE, "--detail", "ops", "-o", tmp_path / "m.svg", "--layout-timeout", 1, code=3, env=env)
    assert run.err.startswith(f"{EXAMPLE}: Graphviz")
    assert message in run.err
    assert list(tmp_path.iterdir()) == [stand_in]


def test_libraries_load_only_when_needed(onnxlens):
    def loaded(*args):
        log = onnxlens(*args, env={**os.environ, "LD_DEBUG": "files"}).err
        return {name for name in ("libgvc", "libpango") if name in log}

    assert loaded("info", EXAMPLE) == set()
    assert loaded("draw", EXAMPLE, "--detail", "ops", "--format", "svg") == {"libgvc"}


def arrows(onnxlens, path):
    picture = onnxlens.json("draw", path, "--detail", "ops")
    labels = {box["id"]: box["label"] for box in picture["boxes"]}
    return {(labels[edge["from"]], labels[edge["to"]]) for edge in picture["edges"]}


def test_the_operands_of_flex_attention_do_not_feed_its_body(onnxlens, save):
    body = e.graph([e.node("Tanh", ["scores"], ["capped"])], [e.value("scores")], [e.value("capped")])
    node = e.node("FlexAttention", list("QKV"), ["Y"], domain="ai.onnx.preview", score_mod=body)
    ports = [e.value(name, [1, 2, 4, 8]) for name in "QKVY"]
    path = save(e.model(e.graph([node], ports[:3], ports[3:]), domains={"ai.onnx.preview": 1}))
    assert arrows(onnxlens, path) == {*((name, "FlexAttention") for name in "QKV"), ("FlexAttention", "Y")}
    assert "constant" not in onnxlens("draw", path, "--detail", "ops", "--format", "dot").out


def test_initializers_among_the_inputs_of_a_body_take_no_operand(onnxlens, save):
    inputs = [e.value("row", [2]), e.value("w", [2])]
    body = e.graph([e.node("PRelu", ["row", "w"], ["out"])], inputs, [e.value("out", [2])], [e.tensor("w", [2])])
    node = e.node("Scan", ["x"], ["y"], body=body, num_scan_inputs=1)
    path = save(e.model(e.graph([node], [e.value("x", [5, 2])], [e.value("y", [5, 2])]), opset=9, ir_version=3))
    assert arrows(onnxlens, path) == {("x", "PRelu"), ("PRelu", "y")}


def test_a_node_that_cannot_run_is_named(onnxlens, save):
    def product(rows):
        nodes = [e.node("MatMul", ["x", "w"], ["y"])]
        return save(e.model(e.graph(nodes, [e.value("x", [1, 4])], [e.value("y")], [e.tensor("w", [rows, 2])])))

    assert onnxlens("draw", product(4), "-o", "-", "--around", "#0").err == ""
    assert "cannot run: node 0 (MatMul)" in onnxlens("draw", product(3), "-o", "-").err
