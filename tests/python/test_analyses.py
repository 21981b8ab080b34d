"""Reports and pictures: the same as the command's, and true to the peers."""

import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
import pytest

import encode
import manual
import onnxlens
import places


@pytest.mark.parametrize(
    ("job", "arguments"),
    [
        (lambda model: model.info(), ["info"]),
        (lambda model: model.cost("block", dims={"batch": 4}), ["cost", "--by", "block", "--dim", "batch=4"]),
        (lambda model: model.check(full=True), ["check", "--full"]),
        (
            lambda model: model.lint("rknn", ignore="target-list"),
            ["lint", "--target", "rknn", "--ignore", "target-list"],
        ),
        (lambda model: model.weight_stats("*bias", bins=4), ["weights", "--name", "*bias", "--bins", 4]),
    ],
)
def test_a_report_is_the_commands(command, digits, job, arguments):
    report = job(digits)
    assert report == command.json(*arguments, places.EXAMPLE, code=None)
    assert f"{report}\n" == command(*arguments, places.EXAMPLE, code=None).out
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


def test_shapes_are_those_of_onnx(digits):
    proto = onnx.load(places.EXAMPLE)
    proto.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 3
    inferred = onnx.shape_inference.infer_shapes(proto).graph.value_info
    shapes = digits.shapes(shapes={"image": (3, 1, 28, 28)})
    assert len(inferred) > 20
    for value in inferred:
        sizes = [dim.dim_value for dim in value.type.tensor_type.shape.dim]
        assert shapes[value.name] == {"shape": sizes, "type": "tensor(float)", "dtype": "float32"}


def test_an_invalid_model():
    data = manual.undefined_input()
    with pytest.raises(onnx.checker.ValidationError):
        onnx.checker.check_model(data)
    result = onnxlens.open(data).check()
    assert not result
    assert [(each.code, each.node) for each in result.findings] == [("undefined-input", 7)]
    with pytest.raises(onnxlens.InvalidModelError, match="skip"):
        result.raise_on_failure()


def test_diff(command, save, tmp_path):
    old, new = save(manual.example_model(), "old.onnx"), save(manual.example_model(fc=0.25), "new.onnx")
    changes = onnxlens.diff(old, new)
    assert changes
    assert changes == command.json("diff", old, new, "-o", tmp_path / "diff.svg", code=1)
    assert changes.draw().data == (tmp_path / "diff.svg").read_bytes()
    assert not onnxlens.diff(old, new, weights=False)
    with pytest.raises(onnxlens.Error):
        changes.draw(old, "svg")
    assert old.read_bytes() == manual.example_model()


def test_weights_that_cannot_be_read_do_not_pass_for_equal(digits, tmp_path):
    with pytest.warns(onnxlens.Note, match="not run"):
        digits.save(tmp_path / "bare.onnx", weights="strip")
    with pytest.raises(onnxlens.FileError, match="were not compared"):
        digits.diff(tmp_path / "bare.onnx")


def test_diff_of_a_conversion(command, shared):
    pair = shared / "real/onnx/pytorch_fastestdet.onnx", shared / "real/openvino/fastestdet.xml"
    assert onnxlens.diff(*pair) == command.json("diff", *pair, code=None)


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("a.svg", {}, []),
        ("a.PNG", {"theme": "dark", "scale": 0.5}, ["--theme", "dark", "--scale", 0.5]),
        ("a.dot", {"detail": "raw", "legend": False, "title": ""}, ["--detail", "raw", "--no-legend", "--title", ""]),
        ("a.mmd", {"around": 6, "hops": 1}, ["--around", 6, "--hops", 1]),
        ("a.svg", {"external_values": True}, ["--external-values"]),
        ("a.json", {"expand": "stem", "color_by": "macs"}, ["--expand", "stem", "--color-by", "macs"]),
        ("a.html", {"stats": True, "dims": {"batch": 2}}, ["--stats", "--dim", "batch=2"]),
    ],
)
def test_a_picture_is_the_commands(command, digits, tmp_path, name, options, flags):
    picture = digits.draw(tmp_path / name, **options)
    command("draw", places.EXAMPLE, "-o", tmp_path / f"command-{name}", *flags)
    assert picture.format == name[2:].lower()
    ours, theirs = picture.data, (tmp_path / f"command-{name}").read_bytes()
    assert ours == (tmp_path / name).read_bytes()
    if picture.format == "png":  # Python may bring another cairo, so only the header and the stamp must agree.
        ours, theirs = ours[:33] + ours[-60:], theirs[:33] + theirs[-60:]
    assert ours == theirs


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"theme": "blue"}, ValueError, "light, dark, print; not blue"),
        ({"colour": "red"}, TypeError, "unexpected keyword argument 'colour'"),
        ({"depth": -1}, TypeError, "depth: -1 is not a whole number"),
        ({"depth": 1.5}, TypeError, "depth: 1.5 is not a whole number"),
        ({"dims": "batch=1"}, TypeError, "dims: 'batch=1' is not a dict"),
        ({"dims": {"batch": -1}}, ValueError, "cannot have a size of -1"),
        ({"focus": "nothing"}, ValueError, "nothing"),
        ({"path": "a.jpeg"}, ValueError, "cannot tell the format"),
        ({"path": "/missing/a.svg"}, OSError, "/missing/a.svg"),
        ({"path": "a\0.svg"}, ValueError, "null"),
        ({"max_boxes": 2}, onnxlens.LimitError, "boxes"),
    ],
)
def test_wrong_options(digits, options, kind, words):
    with pytest.raises(kind, match=words):
        digits.draw(**options)


def test_view_gives_the_browser_a_private_page(monkeypatch, tmp_path):
    opened = []
    (tmp_path / "snap").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", lambda address: opened.append(address) or True)
    page = Path(onnxlens.view(places.EXAMPLE))
    assert opened == [page.as_uri()]
    assert page.parent == tmp_path.resolve() / "onnxlens-pages"
    assert page.read_text().lower().startswith("<!doctype html>")
    assert page.stat().st_mode & 0o077 == 0


def test_opening_releases_the_gil(tmp_path):
    """The pipe gives nothing until this thread runs."""
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        opening = pool.submit(onnxlens.open, tmp_path / "pipe")
        (tmp_path / "pipe").write_bytes(places.EXAMPLE.read_bytes())
        assert len(opening.result().nodes) == 24


@pytest.mark.parametrize("job", ["shapes", "cost", "check", "lint", "draw", "simplify"])
def test_a_long_call_lets_other_threads_run(job):
    """With so long an interval, Python switches threads only where a call gives up the GIL."""
    nodes = [encode.node("Relu", [f"t{at}"], [f"t{at + 1}"]) for at in range(5000)]
    model = onnxlens.open(encode.model(encode.graph(nodes, [encode.value("t0", [1])], [encode.value("t5000", [1])])))
    getattr(model, job)()
    start, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: start.wait() and ran.set())
    usual = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        other.start()
        start.set()
        assert any(getattr(model, job)() is not None and ran.is_set() for _ in range(500))
    finally:
        sys.setswitchinterval(usual)
        other.join()


def test_threads_share_a_model(digits):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: (digits.draw().data, str(digits.cost())), range(16)))) == 1
