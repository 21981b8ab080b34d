"""Which files a model may point to. `weights --name` stands for every command: they share one way in."""

import os
import struct

import pytest

from encode import external_tensor, graph, model, node, value

DATA = struct.pack("<2f", 1.5, 2.5)


def pointing_to(location, **place):
    weight = external_tensor("w", [2], location, **place)
    return model(graph([node("Relu", ["w"], ["y"])], [], [value("y", [2])], [weight]))


def is_read(onnxlens, path, *flags, **options):
    run = onnxlens("weights", path, "--name", "w", "--json", *flags, code=None, timeout=20, **options)
    assert (run.code == 0) == ("1.5" in run.out)
    return run.code == 0


@pytest.mark.parametrize("location", ["w.bin", "./w.bin", "sub/w.bin", "inside.bin"])
def test_files_under_the_folder_are_read(onnxlens, save, tmp_path, location):
    save(DATA, "w.bin"), save(DATA, "sub/w.bin")
    (tmp_path / "inside.bin").symlink_to("sub/w.bin")
    path = save(pointing_to(location))
    assert is_read(onnxlens, path)
    assert is_read(onnxlens, path.name, cwd=tmp_path)
    assert not is_read(onnxlens, path, "--no-external")


def test_the_hugging_face_cache_works_by_default(onnxlens, save, tmp_path):
    save(pointing_to("model.onnx_data"), "blobs/1f"), save(DATA, "blobs/2e")
    snapshot = tmp_path / "snapshots" / "main" / "onnx"
    snapshot.mkdir(parents=True)
    (snapshot / "model.onnx").symlink_to("../../../blobs/1f")
    (snapshot / "model.onnx_data").symlink_to("../../../blobs/2e")
    assert is_read(onnxlens, snapshot / "model.onnx")
    onnxlens("check", snapshot / "model.onnx")


@pytest.mark.parametrize(
    "location",
    [
        "../w.bin",
        "sub/../../w.bin",
        "{root}/w.bin",
        "out.bin",
        "up/w.bin",
        "twin.bin",
        ".env",
        ".git/w.bin",
        "fifo",
        "device",
        "sub",
        "loop",
        "ok.bin\0",
        "",
    ],
)
def test_anything_else_is_refused(onnxlens, save, tmp_path, location):
    for name in "w.bin", "models-twin/w.bin", "models/.env", "models/.git/w.bin", "models/sub/w.bin", "models/ok.bin":
        save(DATA, name)
    links = {
        "out.bin": "../w.bin",
        "up": "..",
        "twin.bin": "../models-twin/w.bin",
        "device": os.devnull,
        "loop": "loop",
    }
    for name, target in links.items():
        (tmp_path / "models" / name).symlink_to(target)
    os.mkfifo(tmp_path / "models" / "fifo")
    path = save(pointing_to(location.format(root=tmp_path)), "models/m.onnx")
    assert not is_read(onnxlens, path)
    onnxlens("check", path, code=1, timeout=20)
    onnxlens("info", path, timeout=20)


@pytest.mark.parametrize(
    "place", [{"offset": 1}, {"offset": 2**64 - 4}, {"offset": -8}, {"length": 9}, {"length": "x"}], ids=str
)
def test_a_range_must_lie_inside_its_file(onnxlens, save, place):
    save(DATA, "w.bin")
    assert not is_read(onnxlens, save(pointing_to("w.bin", **place)))


def test_a_pipe_has_no_folder(onnxlens, save, tmp_path):
    save(DATA, "w.bin")
    piped = {"input": pointing_to("w.bin"), "cwd": tmp_path}
    assert not is_read(onnxlens, "-", **piped)
    assert is_read(onnxlens, "-", "--data-dir", tmp_path, **piped)
    with save(pointing_to("w.bin")).open("rb") as redirected:
        assert "--data-dir" in onnxlens("weights", "/dev/stdin", "--name", "w", stdin=redirected, code=(2, 3)).err
