"""Runs commands in turns, and keeps their times and peak memory."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from frame import SCRATCH, Argument, Command, compiled

MEASURE = compiled("measure", "-static")
MOST_RUNS = 200


def drop_from_cache(path: Argument) -> None:
    with open(path, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@dataclass
class Timing:
    command: Command
    codes: Sequence[int] = (0,)
    times_itself: bool = False
    cold: Sequence[Argument] = ()  # Files to drop from the page cache before each run.
    least_runs: int = 1
    seconds: list[float] = field(default_factory=list)
    spent: float = 0  # By whole processes, of which a command that times itself reports only a part.
    peak_mb: float = 0
    failure: str = ""

    @property
    def ms(self) -> float:
        return 1000 * statistics.median(self.seconds)

    def run_once(self) -> None:
        for path in self.cold:
            drop_from_cache(path)
        done = subprocess.run([MEASURE, *self.command], cwd=SCRATCH, stdin=subprocess.DEVNULL, capture_output=True)
        code, seconds, peak = done.stdout.split() or (b"127", b"0", b"0")
        self.spent += float(seconds)
        if int(code) not in self.codes:
            self.failure = f"fails with exit code {int(code)}"
            print(done.stderr.decode(errors="replace")[-500:], file=sys.stderr)
        elif self.times_itself:
            seconds = done.stderr.split()[-1]
        self.seconds.append(float(seconds))
        self.peak_mb = max(self.peak_mb, int(peak) / 1e6)

    def wants_more(self, budget: float) -> bool:
        runs = len(self.seconds)
        return (
            not self.failure
            and runs < MOST_RUNS
            and (runs < self.least_runs or self.spent < (1 if runs >= 3 else 5) * budget)
        )

    def __str__(self) -> str:
        if self.failure:
            return self.failure
        time = f"{rounded(self.ms)} ms" if self.ms < 1000 else f"{rounded(self.ms / 1000)} s"
        return f"{time}, {rounded(self.peak_mb)} MB"


def rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def measure(timings: list[Timing], budget: float) -> None:
    """Takes turns, so that a change in the machine's load falls on all alike."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    for timing in timings:
        timing.run_once()
        # In a longer run, warming the cache is lost in the noise.
        if timing.seconds[0] < 5 * budget or timing.least_runs > 1:
            timing.seconds.clear()
            timing.spent = 0
    while pending := [timing for timing in timings if timing.wants_more(budget)]:
        min(pending, key=lambda timing: sum(timing.seconds)).run_once()
    shutil.rmtree(SCRATCH)
