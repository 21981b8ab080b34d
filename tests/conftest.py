"""Fixtures for the tests of the command. ONNXLENS names the program, and ONNXLENS_SHARED the shared folder."""

import json
import subprocess
from dataclasses import dataclass

import pytest

import places


@dataclass
class Run:
    code: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()


class Command:
    """Runs the built command: `onnxlens("info", path).out`, `onnxlens.json("nodes", path)`."""

    path = places.PROGRAM

    def __call__(self, *args, code=0, timeout=120, **options):
        """Asserts the exit code: one, one of a tuple, or with None any of the four. Options go to subprocess.run."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run([self.path, *map(str, args)], capture_output=True, timeout=timeout, **options)
        run = Run(done.returncode, done.stdout, done.stderr.decode())
        allowed = (0, 1, 2, 3) if code is None else code if isinstance(code, tuple) else (code,)
        assert run.code in allowed, f"exit code {run.code} from {args[:8]}: {run.err}"
        return run

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).raw)

    def json_lines(self, *args, **options):
        """For several models, which give one object each."""
        return [json.loads(line) for line in self(*args, "--json", **options).raw.splitlines()]


@pytest.fixture(scope="session")
def onnxlens():
    assert places.PROGRAM.is_file(), f"build {places.PROGRAM} first, or name the program in ONNXLENS"
    return Command()


@pytest.fixture(scope="session")
def shared():
    if not places.SHARED.is_dir():
        pytest.skip(f"needs {places.SHARED}")
    return places.SHARED


@pytest.fixture(scope="session")
def onnx_data():
    """The folder of the onnx package's test models."""
    return places.onnx_test_data() or pytest.skip("needs the onnx package")


@pytest.fixture
def save(tmp_path):
    """Writes bytes to a file in the test's own folder, and returns its path."""

    def write(data, name="m.onnx"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    return write
