"""`draw --check`, many models at once, and `git diff`."""

import os
import re
import struct
import subprocess
import zlib

import pytest

import manual
import page_models
import places
from encode import external_tensor, field, graph, message, model, node, tensor, value
from terminal import on_terminal

STAMP = re.compile(rb"onnxlens-diagram-[0-9a-f]{16}")


@pytest.mark.parametrize("extension", ["svg", "png", "pdf", "dot", "mmd", "json", "html"])
def test_check_tells_a_stale_picture(onnxlens, save, tmp_path, extension):
    path, picture = save(page_models.stack(30)), tmp_path / f"m.{extension}"

    def check(*flags, code):
        return onnxlens("draw", path, "-o", picture, "--check", *flags, code=code).err

    assert "missing" in check(code=1)
    assert not picture.exists()
    onnxlens("draw", path, "-o", picture)
    drawn = picture.read_bytes()
    assert check(code=0) == ""
    assert "stale" in check("--theme", "dark", code=1)
    save(page_models.stack(31))
    assert "stale" in check(code=1)
    assert picture.read_bytes() == drawn
    picture.write_bytes(STAMP.sub(b"", drawn))
    assert "no stamp" in check(code=1)


@pytest.mark.parametrize("extension", ["svg", "html"])
def test_the_stamp_follows_what_is_shown_and_not_the_models_path(onnxlens, save, extension):
    def stamp(content=None, *flags, name="m.onnx", piped=False):
        content = content or manual.example_model()
        source = "-" if piped else save(content, name)
        return STAMP.findall(onnxlens("draw", source, "--format", extension, *flags, input=content).raw)[0]

    assert stamp() == stamp(name="elsewhere/other.onnx") == stamp(piped=True) == stamp(manual.example_model(fc=2))
    flags = ["--title=m", "--detail=raw", "--dim=batch=2", "--highlight=fc", "--no-legend", "--color-by=macs"]
    assert len({stamp(), *(stamp(None, flag) for flag in flags)}) == len(flags) + 1


def test_the_stamp_of_a_small_model_follows_its_blocks(onnxlens, save):
    """Its operators are too many for a page, and only their metadata names the blocks."""

    def draw(scope):
        nodes = [
            node(["Neg", "Relu", "Sigmoid", "Tanh", "Elu", "Abs", "Exp"][at * at // 3 % 7], [f"t{at}"], [f"t{at + 1}"])
            + field(9, message({1: "pkg.torch.onnx.name_scopes", 2: repr(["", scope + "abcdefg"[at // 7], f"n{at}"])}))
            for at in range(49)
        ]
        content = model(graph(nodes, [value("t0", [1, 2])], [value("t49", [1, 2])]))
        return onnxlens("draw", save(content), "-o", "-").raw

    first, second = draw("enc"), draw("dec")
    assert STAMP.sub(b"", first) != STAMP.sub(b"", second)
    assert STAMP.findall(first) != STAMP.findall(second)


def test_several_models_do_not_make_a_folder_of_a_files_name(onnxlens, tmp_path):
    assert "need a folder" in onnxlens("draw", places.EXAMPLE, places.EXAMPLE, "-o", tmp_path / "out.jpg", code=2).err
    assert not os.listdir(tmp_path)


def test_a_stamped_png_has_sound_chunks(onnxlens):
    rest, kinds = onnxlens("draw", places.EXAMPLE, "--format", "png", "-o", "-").raw[8:], []
    while rest:
        end = 8 + struct.unpack(">I", rest[:4])[0]
        assert struct.unpack(">I", rest[end : end + 4])[0] == zlib.crc32(rest[4:end])
        kinds.append(rest[4:8])
        rest = rest[end + 4 :]
    assert kinds[-2:] == [b"tEXt", b"IEND"]


def test_many_models_get_a_picture_each(onnxlens, save, tmp_path):
    names = {"a.onnx": "a", "v1/m.onnx": "v1-m", "v2/m.onnx": "v2-m", "b.onnx": "b.onnx", "b.ort": "b.ort"}
    paths = [save(page_models.stack(2 + at), name) for at, name in enumerate(names)]
    out = tmp_path / "new" / "out"
    run = onnxlens("draw", save(b"\xff", "bad.onnx"), *paths, paths[0], "-o", out, code=3)
    assert [line.split(":")[0] for line in run.err.splitlines()] == [str(tmp_path / "bad.onnx")]
    assert sorted(os.listdir(out)) == sorted(f"{name}.svg" for name in names.values())
    for path, name in zip(paths, names.values(), strict=True):
        assert (out / f"{name}.svg").read_bytes() == onnxlens("draw", path, "-o", "-").raw

    onnxlens("draw", *reversed(paths), "-o", out, "--check")
    save(page_models.stack(9), "v2/m.onnx")
    assert onnxlens("draw", *paths, "-o", out, "--check", code=1).err.count("v2-m.svg: ") == 1


def test_one_model_may_go_into_a_folder_and_several_not_into_a_file(onnxlens, tmp_path):
    onnxlens("draw", places.EXAMPLE, "-o", f"{tmp_path}/out/", "--format", "html")
    assert os.listdir(tmp_path / "out") == ["digits.html"]
    assert "folder" in onnxlens("draw", places.EXAMPLE, places.EXAMPLE, "-o", tmp_path / "x.svg", code=2).err
    lines = onnxlens.json_lines("draw", tmp_path / "none.onnx", places.EXAMPLE, code=3)
    assert ["error" in line for line in lines] == [True, False]


def test_a_worker_that_dies_fails_only_its_own_model(onnxlens, save, tmp_path):
    stuck = tmp_path / "stuck.onnx"
    os.mkfifo(stuck)
    others = [save(page_models.stack(2), f"{at}.onnx") for at in range(5)]
    line = ["taskset", "-c", str(min(os.sched_getaffinity(0))), onnxlens.path, "draw", stuck, *others]
    with subprocess.Popen([*line, "-o", tmp_path / "out"], stderr=subprocess.PIPE, text=True) as run, open(stuck, "wb"):
        with open(f"/proc/{run.pid}/task/{run.pid}/children") as children:
            os.kill(int(children.read().split()[0]), 9)
        assert run.stderr.read().startswith(f"{stuck}: ")
    assert run.returncode == 3
    assert len(os.listdir(tmp_path / "out")) == len(others)


def test_slow_work_shows_a_bar_and_leaves_none(onnxlens, tmp_path):
    slow = '"$0" draw "$1" <(sleep 0.4; cat "$1") -o "$2"'
    shown = on_terminal(["bash", "-c", slow, onnxlens.path, places.EXAMPLE, tmp_path])
    assert re.search(r"\] [12] of 2 models", shown)
    assert shown.endswith("\r\x1b[K")


@pytest.fixture
def git_diff(onnxlens, save, tmp_path):
    """The changed lines that git shows, with the manual's recipe."""
    recipe = next(block.text for block in manual.blocks("sh") if "textconv" in block.text)
    variables = os.environ | {"PATH": f"{onnxlens.path.parent}:{os.environ['PATH']}"}

    def shell(line):
        return subprocess.check_output(["bash", "-ec", line], cwd=tmp_path, env=variables, text=True)

    def changes(before, after):
        save(before)
        shell(f"git init -q\n{recipe}git add m.onnx")
        save(after)
        return shell("git diff -U0 --no-color --no-ext-diff | tail -n +5 | grep '^[-+]' || true").splitlines()

    return changes


def test_git_shows_an_inserted_node_and_nothing_else(git_diff):
    def net(first):
        rest = [node("Relu", [f"t{at}"], [f"t{at + 1}"], f"relu{at}") for at in range(20)]
        return model(graph([*first, *rest], [value("x", [1])], [value("t20", [1])]))

    after = net([node("Neg", ["x"], ["n"]), node("Elu", ["n"], ["t0"], "first", alpha=0.5)])
    assert git_diff(net([node("Elu", ["x"], ["t0"], "first", alpha=0.5)]), after) == [
        "-  t0 = Elu(x) alpha=0.5  # first",
        "+  n = Neg(x)",
        "+  t0 = Elu(n) alpha=0.5  # first",
    ]


def test_git_shows_which_weight_changed(git_diff, save):
    def net(last):
        weights = [tensor("w", [99], [1] * 98 + [last]), tensor("same", [99]), external_tensor("far", [1], "far.bin")]
        return model(graph([node("Constant", [], ["c"], value=tensor("", [2], [1, last]))], initializers=weights))

    save(bytes(4), "far.bin")
    lines = [re.sub("#[0-9a-f]{16}", "#", line) for line in git_diff(net(2), net(3))]
    assert lines == [
        "-  weight w: float32 99 #",
        "+  weight w: float32 99 #",
        "-  c = Constant() value=float32 2 [1, 2]",
        "+  c = Constant() value=float32 2 [1, 3]",
    ]


def test_git_shows_bodies_and_goes_on_past_a_broken_version(git_diff):
    lines = git_diff(b"\xff", page_models.branches_and_calls())
    assert lines[0].startswith("-unreadable: ")
    assert {"+    then_branch:", "+      Sin = Sin(twice)  # in_Sin", "+function my.Double"} <= set(lines)
