"""The rows and columns of the matrix."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from frame import PROGRAM, ROOT, SHARED, Argument, Made, run


@dataclass(frozen=True)
class Task:
    name: str  # As the programs beside this file know it.
    words: str  # The command's arguments, but for the model.
    peer: str  # Where no peer does the job, the part of it that one does.
    floor: str = "start"
    in_python: bool = True  # The module gives objects, so it has one row for all forms of text.

    @property
    def writes(self) -> bool:
        return self.floor.startswith("copy")


TASKS = [
    Task("info", "info", "info"),
    Task("info-json", "info --json", "info", in_python=False),
    Task("info-markdown", "info --format markdown", "info", in_python=False),
    Task("nodes", "nodes", "nodes"),
    Task("nodes-json", "nodes --json", "nodes", in_python=False),
    Task("shapes", "shapes", "shapes"),
    Task("shapes-json", "shapes --json", "shapes", in_python=False),
    Task("cost", "cost", "shapes"),
    Task("cost-json", "cost --json", "shapes", in_python=False),
    Task("weights", "weights", "weights"),
    Task("stats", "weights --stats", "stats", "read"),
    Task("npy", "weights --name WEIGHT -o out.npy", "npy"),
    *(Task(kind, f"draw -o out.{kind}", kind) for kind in ("svg", "png", "pdf", "dot")),
    Task("mmd", "draw -o out.mmd", "dot"),
    *(Task(kind, f"draw -o out.{kind}", "svg") for kind in ("json", "html")),
    Task("check", "check", "check"),
    Task("check-full", "check --full", "check-full"),
    Task("lint", "lint", "check-full"),
    Task("diff", "diff OTHER", "diff", "read-both"),
    Task("edit", "edit --meta a=b -o out.onnx", "edit", "copy"),
    Task("extract", "extract --to TENSOR -o out.onnx", "extract", "copy"),
    Task("merge", "merge OTHER -o out.onnx", "merge", "copy-both"),
    Task("simplify", "simplify -o out.onnx", "simplify", "copy"),
]


@dataclass(frozen=True)
class Input:
    name: str
    source: Argument
    is_piped: bool = False

    @cached_property
    def is_ir(self) -> bool:
        return Path(self.source).suffix == ".xml"

    def copy(self, suffix: str) -> Path:
        """Both files of a job are written in the same way, since that decides how they lie in the page cache."""

        def make(path: Path) -> None:
            shutil.copyfile(self.source, path)
            if self.is_ir:
                shutil.copyfile(Path(self.source).with_suffix(".bin"), path.with_suffix(".bin"))

        return Path(Made(f"{suffix}-{Path(self.source).name}", make))

    @cached_property
    def arguments(self) -> dict[str, str]:
        """In the order of job_main.hpp."""

        def listed(command: str) -> list[dict[str, str]]:
            answer = subprocess.run([PROGRAM, command, self.source, "--json"], capture_output=True, check=True)
            return list(json.loads(answer.stdout)[command])

        products = [node for node in listed("nodes") if node["op"] in ("MatMul", "Gemm", "Conv", "Convolution")]
        return {
            "MODEL": str(self.copy("a")),
            "OTHER": str(self.copy("b")),
            "WEIGHT": max(listed("weights"), key=lambda weight: weight["bytes"])["name"],
            "TENSOR": products[len(products) // 2]["outputs"][0],
        }

    @property
    def files(self) -> list[Path]:
        return [file for side in "ab" for file in self.copy(side).parent.iterdir()]


def exported(name: str) -> Made:
    exporters = Path(os.environ["ONNXLENS_EXPORTERS"], "bin", "python")
    return Made(f"{name}.onnx", lambda path: run([exporters, ROOT / "bench" / "architectures.py", name, path]))


TINY, USUAL = ROOT / "examples" / "digits.onnx", exported("usual")
WARM_UP = Input("warm-up", Made("warm-up.onnx", lambda path: shutil.copyfile(TINY, path)))
ARCHITECTURES = [
    Input(name, exported(name))
    for name in ["unet", "sd_unet", "sd3", "whisper", "conformer", "mixtral", "mamba", "detr", "segformer", "maxvit"]
]
INPUTS = [
    Input("tiny", TINY),
    Input("usual", USUAL),
    Input("10× nodes", exported("deep")),
    Input("10× weights", exported("heavy")),
    Input("IR", SHARED / "real" / "openvino" / "face-detection-adas-0001.xml"),
    Input("pipe", USUAL, is_piped=True),
]
