"""What a file in jobs/ needs. Each has a list named JOBS:

JOBS = [Job("info, BERT", onnxlens("info", BERT), [Peer("libprotobuf", protobuf_parse(BERT), faster=100)], max_mb=16)]

Inputs are made on first use and kept in the cache folder.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("ONNXLENS", ROOT / "build" / "onnxlens")).resolve()
SHARED = Path(os.environ.get("ONNXLENS_SHARED", ROOT.parent / "shared")).resolve()
CACHE = Path(os.environ.get("ONNXLENS_CACHE", ROOT / ".cache")).resolve() / "bench"
SCRATCH = CACHE / "scratch"  # The working directory of every command, emptied after each job.

Argument = str | os.PathLike[str]
Command = Sequence[Argument]


@dataclass(frozen=True)
class Peer:
    name: str
    command: Command
    faster: float | None = 2  # The target: its time over ours. 1 / 3 allows us three times its time.
    smaller: float | None = None  # The same for peak memory.
    times_itself: bool = False  # It prints the seconds that count as its last word on standard error.


@dataclass(frozen=True)
class Job:
    name: str
    command: Command
    peers: Sequence[Peer] = ()
    max_mb: float | None = None
    max_ms: float | None = None
    code: int = 0  # The exit code that our command must give.
    times_itself: bool = False  # As for a peer.


@dataclass(frozen=True)
class Made:
    """A file that `make` writes when its path is first needed. It has a folder to itself, for external data."""

    name: str
    make: Callable[[Path], object]

    def __fspath__(self) -> str:
        path = CACHE / self.name / self.name
        finished = path.with_name("finished")
        if not finished.exists():
            print(f"making {self.name}", file=sys.stderr)
            shutil.rmtree(path.parent, ignore_errors=True)
            path.parent.mkdir(parents=True)
            self.make(path)
            finished.touch()
        return str(path)


def run(command: Command) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def onnxlens(*arguments: Argument) -> Command:
    return [PROGRAM, *arguments]


def python(code: str, *arguments: Argument) -> Command:
    """Runs code with the peers' Python. `sys` is imported, and the arguments start at `sys.argv[1]`."""
    return [sys.executable, "-c", f"import sys\n{code}", *arguments]


def shell(script: str, *arguments: Argument) -> Command:
    """For pipelines: the arguments are $1, $2, …. The peak memory is that of the largest process."""
    return ["sh", "-c", script, "sh", *arguments]


LIBONNX = ["-DONNX_ML", "-DONNX_NAMESPACE=onnx", "-DONNX_API=", "-lonnx_proto", "-lprotobuf"]


def compiled(name: str, *flags: str, folder: str = "programs") -> Made:
    """A program from a folder of bench/. It is made again when the C++ in that folder changes."""
    source = ROOT / "bench" / folder / f"{name}.cpp"
    version = zlib.crc32(b"".join(path.read_bytes() for path in sorted(source.parent.glob("*.[ch]pp"))))
    return Made(f"{name}-{version:08x}", lambda path: run(["c++", "-std=c++20", "-O2", source, "-o", path, *flags]))


def protobuf_parse(model: Argument) -> Command:
    return [compiled("protobuf_parse", *LIBONNX), model]


def skeleton(name: str) -> Path:
    """A shared model without its large weights."""
    return SHARED / "models" / f"{name}.onnx"


def inflated(name: str, external: bool = False) -> Made:
    """A shared model with seeded weights."""
    where = ["external"] if external else []
    tool = [sys.executable, SHARED / "tools" / "inflate.py", skeleton(name)]
    return Made("-".join([name, *where]) + ".onnx", lambda path: run([*map(str, tool), path, *where]))


def chain(layers: int, width: int, external: bool = False) -> Made:
    """MatMul and Relu layers, with weights that are holes in a sparse file."""
    shape = [str(layers), str(width), *(["external"] if external else [])]
    tool = SHARED / "tools" / "huge_model.py"
    return Made("-".join(["chain", *shape]) + ".onnx", lambda path: run([sys.executable, tool, path, *shape]))


BERT = inflated("bert_base_ts")  # 438 MB
BIG = chain(160, 8192)  # 40 GiB
DEEP = chain(500_000, 2)  # A million nodes
