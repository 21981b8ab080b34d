"""Pipes, signals, full disks and files that change."""

import os
import resource
import signal
import subprocess
import threading
import time

import pytest

import stress
from encode import INT64, graph, message, model, node, tensor, value, varint

WIDTH = 256  # A weight of 256 KiB, which a pipe steps over.
MODEL = model(
    graph(
        [node("MatMul", ["x", "w"], ["m"]), node("Relu", ["m"], ["r"]), node("Reshape", ["r", "s"], ["y"])],
        [value("x", ["batch", WIDTH])],
        [value("y", ["batch", 16, 16])],
        [tensor("w", [WIDTH, WIDTH], b"\0\0\x80\x3f" * WIDTH * WIDTH), tensor("s", [3], [0, 16, 16], INT64)],
    )
)
STRUCTURE_ONLY = [["info"], ["nodes"], ["weights"], ["shapes"], ["cost"], ["check", "--full"], ["draw", "--title", "m"]]
WITH_WEIGHTS = [["weights", "--stats"], ["lint"]]


def limit_file_size(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("command", STRUCTURE_ONLY + WITH_WEIGHTS, ids=" ".join)
def test_a_pipe_gives_what_the_file_gives(onnxlens, save, command):
    with save(MODEL).open("rb") as redirected:  # A regular file is mapped, and here has the pipe's name.
        from_file = onnxlens.json(command[0], "-", *command[1:], stdin=redirected)
    assert onnxlens.json(command[0], "-", *command[1:], input=MODEL) == from_file


def test_only_commands_that_read_weights_spool_them(onnxlens, tmp_path):
    large = model(graph([], [], [value("w", [3 << 20])], [tensor("w", [3 << 20])]))
    no_room = {"input": large, "env": {**os.environ, "TMPDIR": str(tmp_path / "missing")}}
    for command in STRUCTURE_ONLY:
        onnxlens.json(command[0], "-", *command[1:], **no_room)
    assert "TMPDIR" in onnxlens("weights", "-", "--stats", code=3, **no_room).err
    stats = onnxlens.json("weights", "-", "--stats", input=large, env={**os.environ, "TMPDIR": str(tmp_path)})
    assert stats["weights"][0]["zeros"] == 3 << 20
    assert not list(tmp_path.iterdir())


def test_nodes_shows_the_values_that_are_asked_for_from_a_pipe_too(onnxlens):
    constant = model(graph([node("Constant", [], ["c"], value=tensor("", [20_000], range(20_000), INT64))]))
    listed = onnxlens.json("nodes", "-", "--max-values", 20_000, input=constant)
    assert listed["nodes"][0]["attributes"]["value"]["values"] == list(range(20_000))


def test_an_edit_from_a_pipe_keeps_the_weights(onnxlens, save, tmp_path):
    onnxlens("edit", "-", "--meta", "a=b", "-o", tmp_path / "piped.onnx", input=MODEL)
    onnxlens("edit", save(MODEL), "--meta", "a=b", "-o", tmp_path / "mapped.onnx")
    assert (tmp_path / "piped.onnx").read_bytes() == (tmp_path / "mapped.onnx").read_bytes()


def test_a_named_pipe(onnxlens, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    threading.Thread(target=(tmp_path / "fifo").write_bytes, args=[MODEL], daemon=True).start()
    assert onnxlens.json("info", tmp_path / "fifo")["parameters"] == WIDTH * WIDTH


def test_a_pipe_that_does_not_block(onnxlens):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    with open(reading, "rb") as source, open(writing, "wb") as sink:
        threading.Timer(0.05, lambda: (sink.write(MODEL), sink.close())).start()
        assert onnxlens.json("info", "-", stdin=source)["graph"]["nodes"] == 3


@pytest.mark.parametrize("source", [["yes"], ["cat", "/dev/zero"], ["yes", "\b"]], ids=["text", "zeros", "fields"])
def test_an_endless_stream_is_refused(onnxlens, source):
    with subprocess.Popen(source, stdout=subprocess.PIPE) as writer:
        assert onnxlens("info", "-", stdin=writer.stdout, code=3).err.count("\n") == 1
        writer.kill()


def test_a_cut_download_says_what_is_missing_and_opens_with_partial(onnxlens, save):
    cut, missing = (
        MODEL[:100_000],
        MODEL.rindex(value("y", ["batch", 16, 16])) + len(value("y", ["batch", 16, 16])) - 100_000,
    )
    for path, source in (save(cut), {}), ("-", {"input": cut}):
        error = onnxlens("info", path, code=3, **source).err
        assert "graph.initializer[0].raw_data" in error
        assert f"at least {missing} bytes" in error
        assert "--partial" in error
        summary = onnxlens.json("info", path, "--partial", **source)
        assert (summary["missing_bytes"], summary["graph"]["nodes"]) == (missing, 3)
        picture = onnxlens.json("draw", path, "--partial", **source)
        assert sorted(index for box in picture["boxes"] for index in box["nodes"]) == [0, 1, 2]
        assert [box["tensors"] for box in picture["boxes"] if box["kind"] == "input"] == [["x"]]


@pytest.fixture
def blocked(onnxlens, save):
    """`nodes` on a long model, stopped by a full pipe with most of the file still to read."""
    path = save(stress.chain(100_000))
    with subprocess.Popen(
        [onnxlens.path, "nodes", path, "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(1)
        yield process, path


def test_a_file_that_shrinks_is_an_error(blocked):
    process, path = blocked
    os.truncate(path, 100)
    error = process.communicate()[1].decode()
    assert process.returncode == 3
    assert error.startswith(f"{path}: ")
    assert "shrank" in error


def test_a_closed_pipe_ends_the_command_quietly(blocked):
    process, _ = blocked
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (3, b"")


def test_a_full_disk_on_standard_output(onnxlens, save):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([onnxlens.path, "info", save(MODEL)], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (3, b"standard output: cannot write: no space left on device\n")


@pytest.mark.parametrize("command", [["draw"], ["edit", "--meta", "a=b"], ["weights", "--name", "w"]], ids=" ".join)
def test_a_full_disk_leaves_the_old_output(onnxlens, save, tmp_path, command):
    path = save(MODEL)
    old = save(b"old", {"draw": "out.svg", "edit": "out.onnx", "weights": "out.npy"}[command[0]])
    error = onnxlens(command[0], path, *command[1:], "-o", old, code=3, preexec_fn=limit_file_size(500)).err
    assert "cannot write" in error
    assert old.read_bytes() == b"old"
    assert set(tmp_path.iterdir()) == {path, old}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGBUS], ids=str)
def test_a_signal_leaves_no_temporary_file(onnxlens, save, tmp_path, number):
    size = 1 << 30
    head = message({1: [size], 2: 2, 8: "w"}) + b"\x4a" + varint(size)
    head = b"\x2a" + varint(len(head) + size) + head
    path = save(model(b"") + b"\x3a" + varint(len(head) + size) + head)
    os.truncate(path, path.stat().st_size + size)
    command = [onnxlens.path, "weights", path, "-o", tmp_path / "w.npy"]
    with subprocess.Popen(
        command, stderr=subprocess.DEVNULL, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and len(list(tmp_path.iterdir())) == 1:
            time.sleep(0.001)
        process.send_signal(number)
    assert process.returncode == (3 if number == signal.SIGBUS else -number)
    assert list(tmp_path.iterdir()) == [path]
