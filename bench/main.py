"""Times onnxlens and its peers as whole processes with a warm cache, and prints a Markdown table."""

from __future__ import annotations

import argparse
import importlib
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from frame import ROOT, SCRATCH, Command, Job, Peer, compiled

MEASURE = compiled("measure", "-static")
MOST_RUNS = 200


@dataclass
class Timing:
    command: Command
    code: int = 0
    times_itself: bool = False
    seconds: list[float] = field(default_factory=list)
    spent: float = 0  # By whole processes, of which a command that times itself reports only a part.
    peak_mb: float = 0
    failure: str = ""

    @property
    def ms(self) -> float:
        return 1000 * statistics.median(self.seconds)

    def run_once(self) -> None:
        done = subprocess.run([MEASURE, *self.command], cwd=SCRATCH, stdin=subprocess.DEVNULL, capture_output=True)
        code, seconds, peak = done.stdout.split() or (b"127", b"0", b"0")
        self.spent += float(seconds)
        if int(code) != self.code:
            self.failure = f"fails with exit code {int(code)}"
            print(done.stderr.decode(errors="replace")[-500:], file=sys.stderr)
        elif self.times_itself:
            seconds = done.stderr.split()[-1]
        self.seconds.append(float(seconds))
        self.peak_mb = max(self.peak_mb, int(peak) / 1e6)

    def wants_more(self, budget: float) -> bool:
        runs = len(self.seconds)
        return not self.failure and runs < MOST_RUNS and (runs == 0 or self.spent < (1 if runs >= 3 else 5) * budget)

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
        if timing.seconds[0] < 5 * budget:  # In a longer run, warming the cache is lost in the noise.
            timing.seconds.clear()
            timing.spent = 0
    while pending := [timing for timing in timings if timing.wants_more(budget)]:
        min(pending, key=lambda timing: sum(timing.seconds)).run_once()
    shutil.rmtree(SCRATCH)


def own_targets(job: Job, ours: Timing) -> Iterator[tuple[str, bool]]:
    if job.max_ms is not None:
        yield f"at most {rounded(job.max_ms)} ms", ours.ms <= job.max_ms
    if job.max_mb is not None:
        yield f"at most {rounded(job.max_mb)} MB", ours.peak_mb <= job.max_mb


def peer_targets(peer: Peer, ours: Timing, theirs: Timing) -> Iterator[tuple[str, bool]]:
    if peer.faster is not None:
        target = f"{rounded(peer.faster)}×" if peer.faster >= 1 else f"within {rounded(1 / peer.faster)}×"
        yield target, theirs.ms >= peer.faster * ours.ms
    if peer.smaller is not None:
        yield f"1/{rounded(peer.smaller)} of the memory", theirs.peak_mb >= peer.smaller * ours.peak_mb


def report(job: Job, budget: float) -> bool:
    """Prints one row for each peer, and returns whether every target is met."""
    ours = Timing(job.command, job.code, job.times_itself)
    others = [Timing(peer.command, times_itself=peer.times_itself) for peer in job.peers]
    measure([ours, *others], budget)
    all_met = True
    for row, pair in enumerate([*zip(job.peers, others, strict=True)] or [None]):
        targets = list(own_targets(job, ours)) if row == 0 else []
        cells = [job.name, str(ours), "", ""] if row == 0 else ["", "", "", ""]
        failed = bool(ours.failure)
        if pair:
            peer, theirs = pair
            cells[2] = f"{peer.name}: {theirs}"
            failed |= bool(theirs.failure)
            if not failed:
                cells[3] = f"{rounded(theirs.ms / ours.ms)}×"
                targets = [*peer_targets(peer, ours, theirs), *targets]
        missed = [target for target, met in targets if not met]
        verdict = "**failed**" if failed else f"**missed**: {', '.join(missed)}" if missed else "met" if targets else ""
        print("|", " | ".join([*cells, ", ".join(target for target, _ in targets), verdict]), "|", flush=True)
        all_met &= not failed and not missed
    return all_met


def all_jobs() -> Iterator[tuple[str, Job]]:
    for path in sorted((ROOT / "bench" / "jobs").glob("*.py")):
        for job in importlib.import_module(f"jobs.{path.stem}").JOBS:
            yield f"{path.stem}: {job.name}", job


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("filters", nargs="*", metavar="TEXT", help="run only the jobs whose listed name holds one")
    parser.add_argument("--list", action="store_true", help="list the jobs")
    parser.add_argument("--seconds", type=float, default=1, help="the time to spend on repeating each command (1)")
    options = parser.parse_args()
    filters = [text.lower() for text in options.filters] or [""]
    chosen = {name: job for name, job in all_jobs() if any(text in name.lower() for text in filters)}
    if not chosen:
        parser.error("no job matches; see --list")
    if options.list:
        print("\n".join(chosen))
        return 0
    for job in chosen.values():  # Makes the inputs now, so that their messages do not break up the table.
        for command in [[MEASURE], job.command, *(peer.command for peer in job.peers)]:
            for argument in command:
                os.fspath(argument)
    print("| Job | onnxlens | Peer | Faster by | Target | Result |\n|---|--:|--:|--:|---|---|")
    results = [report(job, options.seconds) for job in chosen.values()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
