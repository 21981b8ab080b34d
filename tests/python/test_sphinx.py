"""The directive, on real sites."""

import re
import subprocess
import sys

import pytest

import manual
import places

PAGES = [f"page{number}" for number in range(6)]  # Sphinx reads fewer than six in one process.


@pytest.fixture
def site(tmp_path, save):
    save(b'extensions = ["onnxlens.sphinx"]\nnumfig = True\n', "conf.py")
    save(manual.example_model(), "model.onnx")
    save(places.EXAMPLE.read_bytes(), "models/my digits.onnx")
    example = "\n".join(block.text for block in manual.blocks("rst"))
    contents = "".join(f"   inner/{page}\n" for page in PAGES)
    save(f"Site\n====\n\n{example}\nSee :numref:`attention`.\n\n.. toctree::\n\n{contents}".encode(), "index.rst")
    for number, page in enumerate(PAGES):
        options = [
            f":title: Title {number}",
            f":shape: image={number + 1}x1x28x28",
            ":no-legend:",
            ":expand: stem, head",
        ]
        directive = "\n   ".join([".. onnx-model:: /models/my digits.onnx", *options])
        save(f"{page}\n=====\n\n{directive}\n".encode(), f"inner/{page}.rst")
    return tmp_path


def build(site, builder, *flags, code=0):
    options = ["-b", builder, "-W", "--no-color", "-d", site / "_build/trees", *flags, site, site / "_build" / builder]
    done = subprocess.run([sys.executable, "-m", "sphinx", *options], capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stderr
    return done.stdout + done.stderr


def pictures_in(page):
    return [(page.parent / path).read_text() for path in re.findall(r'<img [^>]*src="([^"]+\.svg)"', page.read_text())]


def test_a_site_in_html_latex_and_text(site, command):
    build(site, "html", "-j", "2")
    index = site / "_build/html/index.html"
    whole, part = pictures_in(index)
    assert whole == command("draw", site / "model.onnx", "--format", "svg").out
    assert "1×" in part
    assert all(text in index.read_text() for text in ("A caption, if you like.", "Fig. 1", "width: 60%"))
    for number, page in enumerate(PAGES):
        (picture,) = pictures_in(site / f"_build/html/inner/{page}.html")
        assert f"Title {number}" in picture
        assert f"{number + 1}×1×28×28" in picture

    (site / "model.onnx").write_bytes(manual.example_model().replace(b"logits", b"scores"))
    assert "0 added, 1 changed" in build(site, "html")
    assert "scores" in pictures_in(index)[0]

    assert "0 added, 0 changed" in build(site, "latex")
    (document,) = site.glob("_build/latex/*.tex")
    names = re.findall(r"sphinxincludegraphics(?:\[.*?\])?\{\{([\w-]+)\}\.pdf\}", document.read_text())
    assert len(names) == 2 + len(PAGES)
    assert all((document.parent / f"{name}.pdf").read_bytes().startswith(b"%PDF") for name in names)

    build(site, "text")
    assert "19,050 parameters" in (site / "_build/text/inner/page0.txt").read_text()


def test_a_fault_names_its_line(tmp_path, save):
    save(b'extensions = ["onnxlens.sphinx"]\n', "conf.py")
    save(places.EXAMPLE.read_bytes())
    save(b"Site\n====\n\n.. onnx-model:: gone.onnx\n\n.. onnx-model:: m.onnx\n   :theme: blue\n", "index.rst")
    printed = build(tmp_path, "html", code=1)
    assert re.search(r"index.rst:4: WARNING: .*gone.onnx: .*no such file", printed, re.IGNORECASE)
    assert re.search(r"index.rst:6: WARNING: .*not blue", printed)
