"""Runs every command on each shape of graph that stresses an algorithm, at its full size and at a tenth of it."""

from __future__ import annotations

import argparse
import os
import sys
from dataclasses import dataclass

from frame import ROOT, SCRATCH, Made, onnxlens
from timing import Timing, rounded

sys.path.append(str(ROOT / "tests" / "support"))
import stress

FULL = 1_000_000
MOST_MS, MOST_MB, MOST_GROWTH = 10_000, 2147, 15
ANSWERS = (0, 1, 3)  # A no or a refusal is an answer too.


@dataclass(frozen=True)
class Growth:
    command: str
    ms: float
    mb: float
    factor: float

    @property
    def holds(self) -> bool:
        return self.ms <= MOST_MS and self.mb <= MOST_MB and self.factor <= MOST_GROWTH


def model_of(shape: str, size: int) -> str:
    return os.fspath(Made(f"{shape}-{size}.onnx", lambda path: path.write_bytes(stress.SHAPES[shape](size))))


def growth_of(shape: str, command: list[str]) -> Growth:
    """The fastest run of each size counts. Both are repeated, up to three times, while a bound is passed."""
    tenth, full = (
        Timing(onnxlens(*stress.arguments(command, model_of(shape, n))), ANSWERS) for n in (FULL // 10, FULL)
    )
    for _ in range(3):
        for timing in (tenth, full):
            timing.run_once()
            if timing.failure:
                sys.exit(f"{timing.command} {timing.failure}")
        name = " ".join(command).replace(" {model}", "").replace(" -o out.onnx", "")
        growth = Growth(name, 1000 * min(full.seconds), full.peak_mb, min(full.seconds) / min(tenth.seconds))
        if growth.holds:
            break
    return growth


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"of {', '.join(stress.SHAPES)}; by default all")
    SCRATCH.mkdir(parents=True, exist_ok=True)
    print("| Shape | Slowest | Most memory | Most growth | Past a bound |\n|---|--:|--:|--:|---|")
    all_hold = True
    for shape in parser.parse_args().shapes or stress.SHAPES:
        results = [growth_of(shape, command) for command in stress.COMMANDS]
        slowest, steepest = max(results, key=lambda each: each.ms), max(results, key=lambda each: each.factor)
        missed = [f"`{each.command}` ({each.factor:.1f}×)" for each in results if not each.holds]
        print(
            f"| {shape.replace('_', ' ')} | `{slowest.command}`: {slowest.ms / 1000:.2f} s",
            f"| {rounded(max(each.mb for each in results))} MB | `{steepest.command}`: {steepest.factor:.1f}×",
            f"| {', '.join(missed)} |",
            flush=True,
        )
        all_hold &= not missed
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
