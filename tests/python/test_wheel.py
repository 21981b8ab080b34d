"""The wheel that ONNXLENS_WHEEL names, alone in a new environment outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

import places

WHEEL = os.environ.get("ONNXLENS_WHEEL")
pytestmark = pytest.mark.skipif(not WHEEL, reason="needs ONNXLENS_WHEEL; see `.ci/run wheel`")

DRAW = "import onnxlens; onnxlens.open('digits.onnx').draw('{}')"
GRAPHVIZ = r"gvc|cgraph|cdt|pathplan|ltdl|gvplugin|expat"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    install = ["--python", folder / "env/bin/python", "install", "-q", "--no-index", WHEEL]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    shutil.copy(places.EXAMPLE, folder)
    return folder


def run(folder, *command, code=0, **variables):
    environment = {"PATH": f"{folder}/env/bin:/usr/bin:/bin", "TMPDIR": str(folder), **variables}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stderr
    return done.stdout + done.stderr


def is_picture_of_digits(path):
    return "probabilities" in "".join(ElementTree.parse(path).getroot().itertext())


@pytest.fixture
def bare(folder):
    """A prefix that runs a command where the system's Graphviz and pango are empty files."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("needs a mount namespace")
    files = {
        path.resolve() for pattern in ("*/lib*.so*", "*/graphviz/lib*.so*") for path in Path("/usr/lib").glob(pattern)
    }
    files |= {path.resolve() for path in Path(sys.base_prefix).glob("lib/lib*.so*")}  # A conda Python looks there too.
    hidden = [path for path in files if re.search(f"{GRAPHVIZ}|pangocairo", path.name) and path.is_file()]
    assert any("gvplugin_dot_layout" in path.name for path in hidden)
    mounts = "".join(f"mount --bind /dev/null '{path}' && " for path in hidden)
    return ["unshare", "-rm", "sh", "-c", mounts + 'exec "$@"', "sh"]


@pytest.mark.parametrize(
    "command",
    [["python", "-c", DRAW.format("a.svg")], ["onnxlens", "draw", "digits.onnx", "-o", "a.svg"]],
    ids=["module", "command"],
)
def test_draws_with_its_own_graphviz(folder, command):
    (folder / "a.svg").unlink(missing_ok=True)
    loaded = re.findall(r"calling init: (.*)", run(folder, *command, LD_DEBUG="libs"))
    graphviz = [path for path in loaded if re.search(GRAPHVIZ, Path(path).name)]
    assert len(graphviz) >= 4
    assert all(Path(path).is_relative_to(folder) and Path(path).name.startswith("onx") for path in graphviz)
    assert is_picture_of_digits(folder / "a.svg")


def test_on_a_machine_without_graphviz_and_pango(folder, bare):
    run(folder, *bare, "python", "-c", DRAW.format("module.svg") + "; onnxlens.view('digits.onnx')", BROWSER="true")
    run(folder, *bare, "onnxlens", "draw", "digits.onnx", "-o", "command.svg")
    assert is_picture_of_digits(folder / "module.svg")
    assert is_picture_of_digits(folder / "command.svg")
    assert list(folder.glob("onnxlens-*.html"))
    assert "PNG and PDF need it" in run(folder, *bare, "python", "-c", DRAW.format("a.png"), code=1)
    assert "PNG and PDF need it" in run(folder, *bare, "onnxlens", "draw", "digits.onnx", "-o", "a.pdf", code=3)
    assert not [*folder.glob("a.png"), *folder.glob("a.pdf")]


def test_arrays_say_what_they_need(folder):
    assert "pip install numpy" in run(
        folder, "python", "-c", "import onnxlens; onnxlens.open('digits.onnx').weights", code=1
    )


def test_holds_the_command_the_stubs_and_the_notices(folder):
    assert (folder / "env/bin/onnxlens").read_bytes().startswith(b"\x7fELF")
    with zipfile.ZipFile(WHEEL) as wheel:
        names = wheel.namelist()
        notices = {Path(name).name: wheel.read(name).decode() for name in names if ".dist-info/licenses/" in name}
    assert {"onnxlens/py.typed", "onnxlens/_core.pyi"} <= set(names)
    index = notices["README.txt"]
    assert "MISSING" not in index
    bundled = [Path(name).name for name in names if Path(name).name.startswith("onx")]
    for part in [*bundled, "pugixml", "utf8proc", "rapidjson", "CLI11", "nanobind", "robin-map", "libstdc++"]:
        (notice,) = set(re.findall(rf"(?m)^\S*{re.escape(part)}\S* .*; see (\S+)", index))
        assert "copyright" in notices[notice].lower()
    assert "LICENSE" in notices
    assert any("Eclipse Public License" in text for text in notices.values())
