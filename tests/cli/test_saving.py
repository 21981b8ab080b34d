"""The writer behind edit, extract, merge and simplify: what it keeps, and what a failure leaves."""

import os
import resource
import signal
import struct
import subprocess
import time

import pytest

from encode import external_tensor, field, graph, model, node, tensor, value, varint

SIZE = 1000
WEIGHT = struct.pack(f"<{SIZE}f", *range(SIZE))


def adding(weight, size=SIZE):
    return model(graph([node("Add", ["x", "w"], ["y"])], [value("x", [size])], [value("y", [size])], [weight]))


INSIDE = adding(tensor("w", [SIZE], WEIGHT))
OUTSIDE = adding(external_tensor("w", [SIZE], "weights.bin", offset=3, length=len(WEIGHT)))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def weight_of(onnxlens, path, name="w"):
    onnxlens("check", path)
    return onnxlens("weights", path, "--name", name, "-o", "-").raw[-len(WEIGHT) :]


@pytest.fixture
def outside(save):
    save(b"pad" + WEIGHT, "in/weights.bin")
    return save(OUTSIDE, "in/m.onnx")


def test_an_empty_edit_gives_the_same_bytes(onnxlens, save):
    group = varint(901 << 3 | 3) + field(1, 5) + varint(901 << 3 | 4)
    odd = b"\x08\x88\x80\x00" + field(900, "new") + INSIDE[2:] + field(7, field(10, "a second part")) + group
    assert onnxlens("edit", save(odd), "-o", "-").raw == odd
    assert onnxlens("edit", "-", "-o", "-", input=odd).raw == odd


def test_unknown_fields_survive_at_every_level(onnxlens, save):
    marks = [field(900, f"mark {at}") for at in range(5)]
    parts = [node("Add", ["x", "w"], ["y"]) + marks[0]], [value("x", [SIZE]) + marks[1]], [value("y", [SIZE])]
    source = model(graph(*parts, [marks[2] + tensor("w", [SIZE], WEIGHT)]) + marks[3]) + marks[4]
    renamed = onnxlens("edit", save(source), "-o", "-", "--rename", "x=input", "--rename", "w=weight").raw
    assert all(renamed.count(mark) == 1 for mark in marks)
    assert onnxlens("edit", "-", "-o", "-", "--rename", "input=x", "--rename", "weight=w", input=renamed).raw == source


def test_the_output_may_be_the_input(onnxlens, save):
    path = save(INSIDE)
    path.chmod(0o600)
    onnxlens("edit", path, "-o", path, "--meta", "a=b", "--external")
    assert onnxlens.json("info", path)["metadata"] == {"a": "b"}
    assert weight_of(onnxlens, path) == WEIGHT
    assert {each.name: each.stat().st_mode & 0o777 for each in path.parent.iterdir()} == {
        "m.onnx": 0o600,
        "m.onnx.data": 0o600,
    }


def test_beside_its_source_a_model_shares_the_data(onnxlens, outside):
    onnxlens("edit", outside, "-o", outside.with_name("new.onnx"), "--rename", "x=input")
    assert sorted(contents(outside.parent)) == ["m.onnx", "new.onnx", "weights.bin"]
    assert weight_of(onnxlens, outside.with_name("new.onnx")) == WEIGHT


def test_in_another_folder_an_empty_edit_brings_the_data_along(onnxlens, outside, tmp_path):
    onnxlens("edit", outside, "-o", tmp_path / "m.onnx")
    assert contents(tmp_path) == contents(outside.parent)


@pytest.mark.parametrize("flags", [[], ["--rename", "x=input"], ["--external"]])
def test_no_existing_data_file_is_overwritten(onnxlens, outside, save, tmp_path, flags):
    others = {name: name.encode() for name in ("weights.bin", "new.onnx.data")}
    for name, data in others.items():
        save(data, name)
    (tmp_path / "new.onnx.1.data").symlink_to("nowhere")
    run = onnxlens("edit", outside, "-o", tmp_path / "new.onnx", *flags)
    assert "new.onnx.2.data" in run.err
    assert weight_of(onnxlens, tmp_path / "new.onnx") == WEIGHT
    assert others.items() <= contents(tmp_path).items()


def test_a_weight_changed_in_place_leaves_the_old_data_to_other_models(onnxlens, outside):
    twin = outside.with_name("twin.onnx")
    twin.write_bytes(OUTSIDE)
    onnxlens("edit", outside, "-o", outside, "--scale", "w=-2")
    assert struct.unpack(f"<{SIZE}f", weight_of(onnxlens, outside)) == tuple(-2 * at for at in range(SIZE))
    assert weight_of(onnxlens, twin) == WEIGHT


def test_data_files_that_the_output_no_longer_uses_are_named(onnxlens, outside):
    other = outside.with_name("other.onnx")
    assert "no longer" not in onnxlens("edit", outside, "-o", outside, "--meta", "a=b").err
    assert "no longer" not in onnxlens("edit", outside, "-o", other, "--external").err
    assert "no longer uses other.onnx.data;" in onnxlens("edit", outside, "-o", other, "--external").err
    assert "no longer uses weights.bin;" in onnxlens("edit", outside, "-o", outside, "--inline").err
    assert outside.with_name("weights.bin").exists()


def test_a_model_is_not_written_over_its_own_data(onnxlens, outside):
    before = contents(outside.parent)
    assert "external data" in onnxlens("edit", outside, "-o", outside.with_name("weights.bin"), code=2).err
    assert contents(outside.parent) == before


@pytest.mark.parametrize("target", ["m.onnx", "weights.bin"])
def test_no_report_is_written_over_the_model_or_its_data(onnxlens, outside, save, target):
    before, other = contents(outside.parent), save(INSIDE)
    for command in (
        ["weights", outside],
        ["draw", outside, "--format", "svg"],
        ["draw", outside, "--format", "html"],
        ["diff", outside, other, "--format", "svg"],
        ["diff", other, outside, "--format", "svg"],
    ):
        assert "would replace" in onnxlens(*command, "-o", outside.with_name(target), code=2).err
    assert contents(outside.parent) == before


def test_unread_data_is_not_mistaken_for_another_models(onnxlens, outside, save, tmp_path):
    target = save(bytes(3 + len(WEIGHT)), "other/weights.bin").with_name("new.onnx")
    for source in (["-"], [outside, "--no-external"], [save(OUTSIDE, "bare/m.onnx")]):
        assert "weights.bin" in onnxlens("edit", *source, "-o", target, input=OUTSIDE, code=2).err
        assert not target.exists()
        onnxlens("edit", *source, "-o", tmp_path / "new.onnx", input=OUTSIDE)
    onnxlens("edit", outside, "--no-external", "-o", outside.with_name("new.onnx"))
    assert weight_of(onnxlens, outside.with_name("new.onnx")) == WEIGHT


def test_merged_models_do_not_share_a_location_by_chance(onnxlens, outside, save, tmp_path):
    bare, target = save(OUTSIDE, "bare/m.onnx"), outside.with_name("new.onnx")
    for flags in (["-o", target], ["-o", tmp_path / "new.onnx", "--no-external"]):
        assert "weights.bin" in onnxlens("merge", bare, outside, "--connect", "y=x", *flags, code=2).err
    onnxlens("merge", bare, save(OUTSIDE), "--connect", "y=x", "-o", tmp_path / "new.onnx")


def test_external_repacks_data_that_is_external_already(onnxlens, outside):
    onnxlens("edit", outside, "-o", outside.with_name("new.onnx"), "--external")
    outside.with_name("weights.bin").unlink()
    assert outside.with_name("new.onnx.data").read_bytes() == WEIGHT
    assert weight_of(onnxlens, outside.with_name("new.onnx")) == WEIGHT


def test_weights_move_out_and_back_in(onnxlens, save, tmp_path):
    onnxlens("edit", save(INSIDE), "-o", tmp_path / ".a..b.onnx", "--external")
    assert (tmp_path / "a.b.onnx.data").read_bytes() == WEIGHT
    for flags in (["--inline"], []):  # Standard output has no folder.
        assert onnxlens("edit", tmp_path / ".a..b.onnx", "-o", "-", *flags).raw == INSIDE
    assert "folder" in onnxlens("edit", save(INSIDE), "-o", "-", "--external", code=2).err


@pytest.mark.parametrize("location", ["gone.bin", "../secret.bin"])
def test_data_that_cannot_be_read_is_neither_copied_nor_forgotten(onnxlens, save, tmp_path, location):
    save(WEIGHT, "secret.bin")
    source = adding(external_tensor("w", [SIZE], location))
    (tmp_path / "out").mkdir()
    assert location in onnxlens("edit", save(source, "in/m.onnx"), "-o", tmp_path / "out/m.onnx").err
    onnxlens("edit", tmp_path / "in/m.onnx", "-o", tmp_path / "out/m.onnx", "--inline", code=3)
    assert contents(tmp_path / "out") == {"m.onnx": source}


def test_a_stripped_model_holds_no_weights_or_traces(onnxlens, save, tmp_path):
    traced = node("Add", ["x", "w"], ["y"]) + field(6, "/home/me/net.py(3)")
    traced += field(9, [field(1, "a.stack_trace") + field(2, "/home/me"), field(1, "scope") + field(2, "kept")])
    source = model(graph([traced], [value("x", [SIZE])], [value("y", [SIZE])], [tensor("w", [SIZE], WEIGHT)]))
    onnxlens("edit", save(source), "-o", tmp_path / "shared.onnx", "--strip")
    assert sorted(contents(tmp_path)) == ["m.onnx", "shared.onnx"]
    stripped = (tmp_path / "shared.onnx").read_bytes()
    assert len(stripped) < 300
    assert b"/home/me" not in stripped
    assert b"kept" in stripped
    assert onnxlens.json("info", tmp_path / "shared.onnx")["parameters"] == SIZE
    assert "Add" in onnxlens("draw", tmp_path / "shared.onnx", "-o", "-", "--format", "dot").out


@pytest.mark.parametrize("flags", [["--meta", "a=b"], ["--external"], ["--scale", "w=2"]])
@pytest.mark.parametrize("room", [0, 50, 3000])
def test_a_full_disk_loses_nothing(onnxlens, save, flags, room):
    """A limit on the size of files makes writes fail as a full disk does."""
    path = save(INSIDE)
    run = onnxlens(
        "edit",
        path,
        "-o",
        path,
        *flags,
        code=3,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert "cannot write" in run.err
    assert contents(path.parent) == {"m.onnx": INSIDE}


def test_a_full_device_is_an_error(onnxlens, save):
    assert "no space" in onnxlens("edit", save(INSIDE), "-o", "/dev/full", code=3).err


def bytes_written(process):
    with open(f"/proc/{process.pid}/io") as counters:
        return int(dict(line.split(": ") for line in counters)["wchar"])


@pytest.mark.parametrize(("how", "flags"), [(signal.SIGKILL, ["--inline"]), (signal.SIGTERM, ["--scale", "w=2"])])
def test_a_kill_midway_loses_nothing(onnxlens, save, how, flags):
    size = 1 << 27
    source = adding(external_tensor("w", [size // 4], "weights.bin"), size // 4)
    path, data = save(source), save(WEIGHT, "weights.bin")
    os.truncate(data, size)
    process = subprocess.Popen([onnxlens.path, "edit", path, "-o", path, *flags])
    while bytes_written(process) == 0 and process.poll() is None:
        time.sleep(0.0005)
    process.send_signal(how)
    assert process.wait() == -how
    assert path.read_bytes() == source
    with data.open("rb") as kept:
        assert (kept.read(len(WEIGHT)), data.stat().st_size) == (WEIGHT, size)
    left = {each.name for each in path.parent.iterdir()} - {"m.onnx", "weights.bin"}
    assert all(name.startswith(".") and how == signal.SIGKILL for name in left)
