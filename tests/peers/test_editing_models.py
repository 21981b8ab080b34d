"""Changed models against onnx's checker and ONNX Runtime. ONNXLENS_ALL_MODELS=1 adds the large ones."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import onnx
import pytest

import places
from runtime import assert_same, attempt, feeds, passes_full_check, results, session

QUICK = {
    "loop_if",
    "sklearn_pipeline",
    "cntk_mnist",
    "keras2onnx_mnist_cnn",
    "matlab_acasxu",
    "pytorch_yunet_dynamic",
    "pytorch29_silero_vad_op18",
    "spox_silero_vad",
}
MODELS = [
    path
    for path in places.shared_models() + places.real_models()
    if path.stem in QUICK or os.environ.get("ONNXLENS_ALL_MODELS")
]
# What onnxslim 0.1.90 leaves of the inflated models.
ONNXSLIM_NODES = {"bert_base_ts": 530, "gpt2_ts": 1097, "llama_32l_ts": 2776, "swin_t_ts": 548}


@dataclass
class Source:
    path: Path
    is_valid: bool
    feeds: list
    expected: list | None  # None if the runtime cannot load it.

    def verify(self, *paths, tolerance=0):
        """The models, run one after the other, give the source's results."""
        assert not self.is_valid or all(passes_full_check(path) for path in paths)
        sessions = [session(path) for path in paths] if self.expected else []
        for feed, expected in zip(self.feeds, self.expected or [], strict=False):
            known = dict(feed)
            for running in sessions:
                known |= results(running, known)
            assert_same({name: known[name] for name in expected}, expected, tolerance)


@pytest.fixture(scope="module", params=MODELS, ids=lambda path: path.stem)
def source(request, tmp_path_factory):
    path = request.param
    if path.parent.name == "models":
        path = tmp_path_factory.mktemp("inflated") / path.name
        subprocess.run([sys.executable, places.SHARED / "tools" / "inflate.py", request.param, path], check=True)
    inputs, running = feeds(path), attempt(session, path)
    expected = running and [results(running, feed) for feed in inputs]
    del running
    yield Source(path, bool(attempt(passes_full_check, path)), inputs, expected)
    if path != request.param:
        path.unlink()


@pytest.fixture
def folder(tmp_path):
    """The files are large, so they go at once."""
    yield tmp_path
    for path in tmp_path.iterdir():
        path.unlink()


def test_simplify(onnxlens, source, folder):
    out = folder / "simple.onnx"
    report = onnxlens.json("simplify", source.path, "-o", out)
    assert out.stat().st_size <= source.path.stat().st_size
    assert report["nodes"]["after"] <= ONNXSLIM_NODES.get(source.path.stem, report["nodes"]["before"])
    before, after = onnxlens.json_lines("info", source.path, out)
    assert all(list(after[side].items()) == list(before[side].items()) for side in ("inputs", "outputs"))
    source.verify(out, tolerance=1e-4)
    assert onnxlens.json("simplify", out, "-o", os.devnull)["passes"] == {}


def middle_cut(onnxlens, path):
    """The tensors that cross the middle of the graph, but for constants, and the outputs on each side."""
    graph = onnx.load(path, load_external_data=False).graph
    shapes = onnxlens.json("shapes", path)["tensors"]

    def reads(node):
        bodies = [each.g for each in node.attribute if each.HasField("g")]
        return {*node.input, *(name for body in bodies for inner in body.node for name in reads(inner))}

    varying = {each.name for each in graph.input} - {each.name for each in graph.initializer}
    for node in graph.node:
        varying |= {name for name in node.output if name and reads(node) & varying}
    outputs = [each.name for each in graph.output]
    for middle in sorted(range(1, len(graph.node)), key=lambda at: abs(at - len(graph.node) // 2)):
        later = set().union(*map(reads, graph.node[middle:]))
        early = [name for node in graph.node[:middle] for name in node.output]
        cut = [name for name in early if name in later & varying]
        if cut and all(shapes[name]["shape"] is not None for name in cut):
            return cut, [name for name in outputs if name in early], [name for name in outputs if name not in early]
    return pytest.skip("has no inner tensor of known rank")


def test_cut_in_two_and_merge(onnxlens, source, folder):
    cut, early, late = middle_cut(onnxlens, source.path)
    first, second, whole = (folder / f"{name}.onnx" for name in ("first", "second", "whole"))
    onnxlens("extract", source.path, "-o", first, "--to", *cut, *early)
    onnxlens("extract", source.path, "-o", second, "--from", *cut, "--to", *late)
    source.verify(first, second)
    onnxlens("merge", first, second, "-o", whole, "--by-name", *(["--keep-outputs"] if early else []))
    source.verify(whole)


def test_edits(onnxlens, source, folder):
    out = folder / "edited.onnx"
    onnxlens(
        "edit",
        source.path,
        "-o",
        out,
        "--meta",
        "a=b",
        "--store-shapes",
        "--unique-node-names",
        "--sort",
        "--strip-traces",
        "--external",
    )
    source.verify(out)


@pytest.mark.parametrize("name", ONNXSLIM_NODES)
def test_node_counts_of_skeletons(onnxlens, shared, name):
    """Without the large weights there is less to fold, so this bound is the harder one."""
    assert (
        onnxlens.json("simplify", shared / "models" / f"{name}.onnx", "-o", os.devnull)["nodes"]["after"]
        <= ONNXSLIM_NODES[name]
    )


def test_odd_files(onnxlens, shared, tmp_path):
    listing = subprocess.run(
        [sys.executable, shared / "tools" / "odd_files.py", tmp_path], capture_output=True, text=True, check=True
    )
    cases = [line.rstrip(": ").rsplit(" ", 1) for line in listing.stdout.splitlines()[:-1]]
    assert len(cases) == 43
    out = tmp_path / "out" / "m.onnx"
    out.parent.mkdir()
    for name, verdict in cases:
        path = tmp_path / "models" / f"{name}.onnx"
        run = onnxlens(
            "simplify",
            path,
            "-o",
            out,
            timeout=10,
            code={"(valid)": 0, "(invalid)": (0, 1), "(unreadable)": 3}[verdict],
        )
        assert "\x1b" not in run.out + run.err
        if verdict == "(valid)":
            onnxlens("check", "--full", out)
            assert not attempt(passes_full_check, path) or passes_full_check(out)
        assert len(list(out.parent.iterdir())) == (run.code == 0) + (name == "external"), name
        for each in out.parent.iterdir():
            each.unlink()
