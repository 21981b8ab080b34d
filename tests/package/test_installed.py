"""An installation, used from outside the checkout. ONNXLENS_PREFIX says where it is; `.ci/run package` makes one."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import manual
import places

pytestmark = pytest.mark.skipif("ONNXLENS_PREFIX" not in os.environ, reason="needs ONNXLENS_PREFIX")
PREFIX = Path(os.environ.get("ONNXLENS_PREFIX", "/usr"))
QUICK = ["-G", "Ninja", "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"]
NO_LIBRARIES = [
    "-DCMAKE_FIND_ROOT_PATH=/nonexistent",
    *(f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("LIBRARY", "INCLUDE")),
]

# What the manual's fragments take for granted.
FRAGMENT = """
Status fragment_{number}([[maybe_unused]] const schema::Model& model) {{
#line 1 "{place}"
{text}
  return done;
}}
"""
CALL = """
  if (const Status status = fragment_{number}(*model); !status) {{
    std::cerr << "{place}: " << status.error().message() << '\\n';
    return 1;
  }}
"""


def run(*command, code=0, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options)
    assert done.returncode == code, done.stdout
    return done.stdout


def configure(source, *options, code=0):
    return run(
        "cmake", "-S", source, "-B", source / "build", *QUICK, f"-DCMAKE_PREFIX_PATH={PREFIX}", *options, code=code
    )


def build(source, *options):
    configure(source, *options)
    run("cmake", "--build", source / "build")
    return source / "build"


def project(folder, lines):
    (folder / "CMakeLists.txt").write_text("\n".join(["cmake_minimum_required(VERSION 3.22)", *lines, ""]))
    return folder


def texts_in(svg):
    return {text.text for text in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")}


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(places.ROOT / "examples", tmp_path / "an example")


def test_the_command_draws(examples):
    for name in ("d.svg", "d.png"):
        run(PREFIX / "bin/onnxlens", "draw", "digits.onnx", "-o", name, cwd=examples)
    assert {"image", "probabilities"} <= texts_in(examples / "d.svg")
    assert (examples / "d.png").read_bytes().startswith(b"\x89PNG")


def test_a_project_draws_through_find_package(examples):
    built = build(examples / "find_package")
    run(built / "draw_model", "digits.onnx", "own.svg", cwd=examples)
    assert "probabilities" in texts_in(examples / "own.svg")
    assert "Digits" in texts_in(built / "digits.svg")

    assert "Drawing" not in run("cmake", "--build", built)
    (examples / "digits.onnx").write_bytes(manual.example_model())
    run("cmake", "--build", built)
    assert "logits" in texts_in(built / "digits.svg")


def test_a_project_fetches_the_core(examples):
    commit = run("git", "rev-parse", "HEAD", cwd=places.ROOT).strip()
    source = [f"-DONNXLENS_URL={places.ROOT.as_uri()}", f"-DONNXLENS_COMMIT={commit}"]
    built = build(examples / "fetch_content", *source, *NO_LIBRARIES, "-DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY")
    assert run(built / "list_inputs", examples / "digits.onnx") == "image tensor(float)\n"


def test_the_core_is_found_without_any_other_package(examples):
    lines = [
        "project(alone CXX)",
        "find_package(onnxlens REQUIRED COMPONENTS ${wanted})",
        "add_executable(list_inputs fetch_content/list_inputs.cpp)",
        "target_link_libraries(list_inputs onnxlens::core)",
    ]
    built = build(project(examples, lines), *NO_LIBRARIES)
    assert run(built / "list_inputs", examples / "digits.onnx") == "image tensor(float)\n"
    assert "libutf8proc-dev" in configure(examples, "-Dwanted=picture", code=1)


def test_a_project_without_a_compiler_draws(examples):
    lines = [
        "project(docs NONE)",
        "find_package(onnxlens REQUIRED)",
        'onnxlens_draw(it MODEL digits.onnx OUTPUT a/b.svg OPTIONS --title "" --no-legend)',
    ]
    package = next(PREFIX.glob("lib*/**/cmake/onnxlens"))
    texts = texts_in(build(project(examples, lines), f"-Donnxlens_DIR={package}") / "a/b.svg")
    assert "image" in texts
    assert not {"digits", "--no-legend"} & texts


def test_the_manuals_cmake_and_whole_programs_are_from_the_examples():
    files = [path.read_text() for path in places.ROOT.glob("examples/*/*") if path.is_file()]
    for block in manual.blocks("cmake") + [each for each in manual.blocks("cpp") if "int main" in each.text]:
        assert any(block.text in text for text in files), block.place


def test_the_manuals_cpp_fragments_run(tmp_path):
    fragments = [block for block in manual.blocks("cpp") if "int main" not in block.text]
    include = re.compile(r"^#include.*\n", re.MULTILINE)
    source = "".join(include.findall("".join(block.text for block in fragments)))
    source += "#include <iostream>\n#include <onnxlens/schema/onnx.hpp>\nusing namespace onnxlens;\n"
    parts = [
        {"number": at, "place": each.place, "text": include.sub("", each.text)} for at, each in enumerate(fragments)
    ]
    source += "".join(FRAGMENT.format(**part) for part in parts)
    source += 'int main() {\n  const auto model = schema::onnx::open("model.onnx");'
    (tmp_path / "manual.cpp").write_text(source + "".join(CALL.format(**part) for part in parts) + "}\n")
    lines = [
        "project(manual CXX)",
        "find_package(onnxlens REQUIRED)",
        "add_executable(manual manual.cpp)",
        "target_link_libraries(manual onnxlens::edit onnxlens::formats onnxlens::picture)",
    ]
    manual.write_examples(tmp_path)
    assert "1×10" in run(build(project(tmp_path, lines)) / "manual", cwd=tmp_path)


def test_a_view_of_a_temporary_model_does_not_compile():
    source = '#include <onnxlens/schema/onnx.hpp>\nauto dangling = onnxlens::schema::onnx::open("m")->inputs();'
    said = run("c++", "-std=c++20", "-fsyntax-only", f"-I{PREFIX}/include", "-xc++", "-", input=source, code=1)
    assert "keep this result in a variable" in said


def test_the_manual_page_is_sound():
    page = next(PREFIX.glob("share/man/man1/onnxlens.1*"))
    run("mandoc", "-T", "lint", "-W", "error", page)
    assert "--max-megapixels N" in re.sub(".\b", "", run("mandoc", "-T", "ascii", page))


@pytest.mark.parametrize(
    ("typed", "completed"), [("simp", "simplify"), ("draw m --dire", "--direction"), ("draw m --theme pr", "print")]
)
def test_fish_and_zsh_complete(tmp_path, typed, completed):
    paths = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "XDG_DATA_DIRS": f"{PREFIX}/share"}
    variables = os.environ | paths | {"HOME": str(tmp_path), "TERM": "xterm"}
    assert run("fish", "-c", f"complete -C 'onnxlens {typed}'", env=variables, cwd=tmp_path).split()[0] == completed

    ours, theirs = pty.openpty()
    keys = f"fpath+=({PREFIX}/share/zsh/site-functions); autoload compinit; compinit -uD\nonnxlens {typed}\t"
    with subprocess.Popen(
        ["zsh", "-fi"], stdin=theirs, stdout=theirs, stderr=theirs, env=variables, cwd=tmp_path, start_new_session=True
    ) as zsh:
        os.write(ours, keys.encode())
        shown = b""
        while completed.encode() not in shown and select.select([ours], [], [], 20)[0]:
            shown += os.read(ours, 4096)
        zsh.kill()
    os.close(ours)
    os.close(theirs)
    assert completed.encode() in shown
