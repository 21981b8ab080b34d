"""Times onnxlens and its peers as whole processes with a warm cache, and prints a Markdown table."""

from __future__ import annotations

import argparse
import importlib
import os
import sys
from collections.abc import Iterator

from frame import ROOT, Job, Peer
from timing import MEASURE, Timing, measure, rounded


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
    ours = Timing(job.command, [job.code], job.times_itself)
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
