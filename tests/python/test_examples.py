"""The manual's Python examples, the notebook, and the type stubs."""

import re
import subprocess
import sys

import nbclient
import nbformat
import numpy as np
import pytest

import manual
import onnxlens
import places

EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
HABITS = re.findall(
    r"^\| .* \|( `.*` | Nothing.* | It is .* | )\|( `.*` | )\|$",
    (places.ROOT / "docs/coming-from.md").read_text(),
    re.MULTILINE,
)


@pytest.fixture
def examples(tmp_path, monkeypatch):
    manual.write_examples(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BROWSER", "true")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", lambda address: True)


@pytest.mark.parametrize(
    "page", [page for page in manual.PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_examples_print_what_is_shown(examples, capsys, page):
    names = {}
    for code, shown in EXAMPLE.findall(page.read_text()):
        exec(code, names)
        assert capsys.readouterr().out == shown, code


def test_the_equivalent_of_each_habit_runs(examples, command):
    assert len(HABITS) > 35
    for line, code in ((each.strip(" `") for each in habit) for habit in HABITS):
        if line.startswith("onnxlens ") and "--port" not in line:
            command(*line.split()[1:], code=(0, 1) if " lint " in line else 0)
        if code:
            eval(code, {"onnxlens": onnxlens, "np": np, "model": onnxlens.open("model.onnx")})


def test_the_notebook_shows_diagrams(command):
    notebook = nbformat.read(places.ROOT / "examples/tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=places.ROOT / "examples", kernel_name="python3")
    model, inputs, cost, part, page = (cell.outputs[0].data for cell in notebook.cells if cell.cell_type == "code")
    assert model["image/svg+xml"] == command("draw", places.EXAMPLE, "--format", "svg").out
    assert "tensor(float)" in inputs["text/plain"]
    assert "Residual block ×3" in cost["text/plain"]
    assert "MaxPool" in part["image/svg+xml"]
    assert page["text/html"].startswith("<iframe sandbox=")


def test_the_stubs_fit_the_module(tmp_path):
    stubtest = [sys.executable, "-m", "mypy.stubtest", "--concise", "--ignore-disjoint-bases", "onnxlens._core"]
    done = subprocess.run(stubtest, cwd=tmp_path, capture_output=True, text=True, check=False)
    # nanobind has its own kinds of class and function, which no stub describes.
    inherent = re.compile(r'metaclass differs|is not a function|__init__ is inconsistent.* \*args parameter "args"')
    assert inherent.search(done.stdout), done.stdout + done.stderr
    assert [line for line in done.stdout.splitlines() if not inherent.search(line)] == []
