"""The manual against the product. tests/package builds its C++ and CMake examples."""

import os
import re
import subprocess

import pytest

import manual

# Lines that install or build are CI's own steps, and a server runs until it is stopped.
RUNS = re.compile(r"(?!.*--port )(onnxlens |curl .*\| onnxlens |git (config|diff) |echo |source )")
STAND_INS = "set -eo pipefail; curl() { cat model.onnx; }; git init -q; git add model.onnx\n"


@pytest.fixture
def shell(onnxlens, tmp_path):
    manual.write_examples(tmp_path)
    variables = {
        "PATH": f"{onnxlens.path.parent}:{os.environ['PATH']}",
        "BROWSER": "true",
        "TMPDIR": str(tmp_path),
        "HOME": str(tmp_path),
    }

    def run(line):
        options = {"cwd": tmp_path, "env": os.environ | variables, "capture_output": True, "text": True}
        return subprocess.run(["bash", "-c", STAND_INS + line], check=False, **options)

    return run


def runnable(block):
    return [line for line in block.text.splitlines() if RUNS.match(line)]


@pytest.mark.parametrize("block", [each for each in manual.blocks("sh") if runnable(each)], ids=lambda each: each.place)
def test_commands_run(shell, block):
    for line in runnable(block):
        done = shell(line)
        may_say_no = line.startswith("onnxlens diff")
        assert done.returncode in ((0, 1) if may_say_no else (0,)), f"{line}\n{done.stderr}"


@pytest.mark.parametrize("block", manual.blocks("console"), ids=lambda each: each.place)
def test_output_is_as_shown(shell, block):
    for example in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]:
        line, *shown = example.splitlines()
        pattern = "".join(r"(.*\n)*" if text.strip() == "…" else re.escape(text) + r"\n" for text in shown)
        done = shell(line)
        assert re.fullmatch(pattern, done.stdout + done.stderr), done.stdout + done.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", manual.FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = manual.FENCED.sub("", page.read_text())
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)[)"]', text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = manual.PAGES[0].read_text()
    assert [page.name for page in manual.PAGES[1:] if f"{page.name})" not in readme] == []


def test_flags_in_the_manual_and_in_the_help_agree(onnxlens):
    declared = set(re.findall(r"--[a-z][\w-]*", onnxlens("manual").out.replace("\\-", "-")))
    text = "".join(page.read_text() for page in manual.PAGES)
    assert declared - set(re.findall(r"--[a-z][\w-]*", text)) == set()
    in_tables = " ".join(re.findall(r"^\| (`--.*?) \|", text, re.MULTILINE))
    assert set(re.findall(r"--[a-z][\w-]*", in_tables)) - declared == set()
