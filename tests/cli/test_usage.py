"""Help, suggestions, colour and completion."""

import pickle
import re
import subprocess

import pytest

import manual
import places
from terminal import on_terminal

STYLE = re.compile(r"\x1b\[\d+m")


def test_version(onnxlens):
    stated = re.search(r"project\(onnxlens VERSION (\S+)", (places.ROOT / "CMakeLists.txt").read_text())[1]
    assert onnxlens("--version").out == f"onnxlens {stated}\n"


def test_every_help_has_an_example_that_works(onnxlens, tmp_path):
    manual.write_examples(tmp_path)
    overview = onnxlens("--help").out
    commands = re.findall(r"^  ([a-z]+) ", overview, re.MULTILINE)
    assert {"info", "draw", "simplify"} < set(commands)
    for command in commands:
        text = onnxlens(command, "--help").out
        assert onnxlens("help", command).out == text
        words = re.search(rf"^Example: .*onnxlens ({command}[^|)\n]*)", text, re.MULTILINE)[1].split()
        options = ["--no-browser", "--help"] if command == "view" else []
        onnxlens(*words, *options, cwd=tmp_path, code=(0, 1))


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("darw m.onnx", "did you mean `draw`?"),
        ("shape m.onnx", "did you mean `shapes`?"),
        ("Simplify", "did you mean `simplify`?"),
        ("plot m.onnx -o m.svg", "there is no command or file `plot`"),
        ("draw m.onnx --ouput m.svg", "did you mean --output?"),
        ("draw m.onnx --colour-by=macs -o m.svg", "did you mean --color-by?"),
        ("m.onnx -json", "did you mean --json?"),
        ("m.onnx draw -o m.svg", "the command comes first: `onnxlens draw m.onnx`"),
        ("--json nodes m.onnx", "the command comes first: `onnxlens nodes --json`"),
        ("summary m.onnx", "there is no command or file `summary`"),
        ("m.onnx -o m.svg", "-o is an option of draw, "),
        ("draw m.onnx m.svg", "did you mean `-o m.svg`?"),
        ("draw m.onnx -o=m.svg", "did you mean `-o m.svg`?"),
        ("draw m.onnx -output m.svg", "did you mean --output?"),
        ("draw m.onnx -o", "-o needs a value"),
        ("simplify m.onnx -o --json", "-o needs a value"),
        ("draw m.onnx -o a.svg -o b.svg", "--output is given more than once"),
        ("draw m.onnx -o m.svg --theme drak", "--theme takes light, dark or print, not `drak`"),
        ("draw m.onnx -o m.svg --scale 0", "--scale takes a number above 0"),
        ("cost m.onnx --depth 1,5", "--depth takes a whole number"),
        ("simplify m.onnx small.onnx", "`small.onnx` is one argument too many, and a file to write follows -o"),
        ("extract --to y m.onnx -o part.onnx", "put the model first"),
        ("diff a.onnx b.onnx --format json", "--json gives the report"),
        ("-v", "there is no option -v"),
        ("--verison", "did you mean --version?"),
        ("check m.onnx --nothing-like-it", "see `onnxlens check --help`"),
    ],
)
def test_a_slip_gets_a_suggestion(onnxlens, tmp_path, typed, advice):
    assert advice in onnxlens(*typed.split(), cwd=tmp_path, code=2).err


def test_values_are_read_as_people_write_them(onnxlens, tmp_path):
    onnxlens(places.EXAMPLE, "--max-nodes", "024")
    onnxlens(places.EXAMPLE, "--max-nodes", "10,000,000")
    assert "--no-legend" in onnxlens("draw", places.EXAMPLE, "--format", "SVG", "--title=--no-legend").out
    found = onnxlens.json("nodes", places.EXAMPLE, "--op", "Gemm, Softmax")["nodes"]
    assert [each["op"] for each in found] == ["Gemm", "Softmax"]
    manual.write_examples(tmp_path)
    both = "input=2,3,4,4,tokens=2x5x8"
    tensors = onnxlens.json("shapes", tmp_path / "model.onnx", "--shape", both)["tensors"]
    assert (tensors["input"]["shape"], tensors["tokens"]["shape"]) == ([2, 3, 4, 4], [2, 5, 8])


def test_a_node_is_found_by_the_index_that_reports_give(onnxlens):
    assert [each["index"] for each in onnxlens.json("nodes", places.EXAMPLE, "--name", "#7")["nodes"]] == [7]
    assert onnxlens.json("nodes", places.EXAMPLE, "--name", "#700")["nodes"] == []


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("models/resnet.onnx", "did you mean models/ResNet.onnx?"),
        ("models/ResNet.onxx", "did you mean models/ResNet.onnx?"),
        ("models/ResNet", "did you mean models/ResNet.onnx?"),
        ("models/other.onnx", "no such file or directory\n"),
        ("models", "it holds ResNet.onnx"),
        ("models/ResNet.onnx.data", "the weights of models/ResNet.onnx"),
        ("models/ResNet.onnx --data-dir nowhere", "nowhere, which is not a folder"),
        ("link.onnx", "a link that leads nowhere"),
        ("https://example.com/m.onnx", "does not download"),
        ("state.pkl", "is a Python pickle"),
    ],
)
def test_a_wrong_path_gets_a_guess(onnxlens, tmp_path, typed, advice):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/ResNet.onnx").write_bytes(places.EXAMPLE.read_bytes())
    (tmp_path / "models/ResNet.onnx.data").write_bytes(b"\xff" * 64)
    (tmp_path / "link.onnx").symlink_to("gone.onnx")
    (tmp_path / "state.pkl").write_bytes(pickle.dumps({"weight": [1.0, 2.0]}))
    assert advice in onnxlens(*typed.split(), cwd=tmp_path, code=3).err


def test_a_file_that_is_named_like_a_slip_is_opened(onnxlens, save):
    assert onnxlens.json("darw", cwd=save(manual.example_model(), "darw").parent)["file"] == "darw"


@pytest.mark.parametrize(
    "command", ["info m.onnx", "check broken.onnx", "lint m.onnx", "diff m.onnx old.onnx", "no.onnx"]
)
def test_colour_follows_the_terminal_and_adds_nothing_else(onnxlens, tmp_path, monkeypatch, command):
    manual.write_examples(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CLICOLOR_FORCE", raising=False)
    piped = onnxlens(*command.split(), code=None)
    plain = piped.out + piped.err
    line = [onnxlens.path, *command.split()]
    assert STYLE.sub("", on_terminal(line)) == plain != on_terminal(line)
    assert on_terminal(line, NO_COLOR="1") == on_terminal(line, TERM="dumb") == plain
    assert on_terminal(line, NO_COLOR="") != plain


def test_json_is_never_coloured(onnxlens):
    assert "\x1b" not in on_terminal([onnxlens.path, "lint", places.EXAMPLE, "--json"])


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("dr", ["draw", "drawing.onnx"]),
        ("draw dr", ["drawing.onnx"]),
        ("draw m.onnx --dir", ["--direction"]),
        ("draw m.onnx --theme ", ["light", "dark", "print"]),
        ("draw m.onnx --theme = d", ["dark"]),
        ("draw m.onnx --title ", []),
        ("m.onnx --format m", ["markdown"]),
        ("completion f", ["fish"]),
    ],
)
def test_bash_completes(onnxlens, save, line, offered):
    folder = save(b"", "drawing.onnx").parent
    ask = 'COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _onnxlens; echo "${COMPREPLY[@]}"'
    command = ["bash", "-c", onnxlens("completion", "bash").out + ask, "onnxlens", *line.split(" ")]
    assert subprocess.check_output(command, cwd=folder, text=True).split() == offered
