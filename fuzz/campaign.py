"""Fuzzes each target for a span of CPU time, then reports the executions and the lines that were reached."""

from __future__ import annotations

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import seeds
import text_seeds

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("ONNXLENS_FUZZ_BUILD", ROOT / "build-fuzz"))
WORK = Path(os.environ.get("ONNXLENS_CACHE", ROOT / ".cache")) / "fuzz"
TARGETS = sorted(path.stem for path in (ROOT / "fuzz" / "targets").glob("*.cpp"))
FINDINGS = ROOT / "fuzz" / "findings"
SEEDS = WORK / "seeds"
SYSTEM = "wire/os/"  # Processes, signals and sockets, which no input reaches. It has a row to itself.
AREAS = ["wire/", SYSTEM, "schema/src/onnx/", "schema/", "analysis/", "edit/", "export/"]

# The time limit is for one input, and far above the usual, because it counts time spent waiting too.
# The entropic schedule spends three quarters of a run on its own tables, with as many edges as these targets have.
FLAGS = [
    "-max_len=8000",
    "-entropic=0",
    "-detect_leaks=0",  # They are looked for once, at the end.
    "-print_funcs=0",
    "-timeout=60",
    "-rss_limit_mb=2048",
    "-malloc_limit_mb=512",
    "-print_final_stats=1",
]
ENVIRONMENT = {
    "ASAN_OPTIONS": "malloc_context_size=4:quarantine_size_mb=32",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "LLVM_PROFILE_FILE": "/dev/null",
}


def seeds_of(target: str) -> Path:
    return WORK / target / "seeds" if target in text_seeds.BY_TARGET else SEEDS


def start(target: str, *arguments: object, **environment: str) -> subprocess.Popen[bytes]:
    folder = WORK / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    command = [BUILD / f"fuzz_{target}", *FLAGS, f"-artifact_prefix={folder}/", *arguments]
    with (folder / "log").open("wb") as log:
        return subprocess.Popen(list(map(str, command)), stderr=log, env={**ENVIRONMENT, **os.environ, **environment})


def log_of(target: str) -> str:
    return (WORK / target / "log").read_text(errors="replace")


def passed(target: str, process: subprocess.Popen[bytes]) -> bool:
    if process.wait() != 0:
        lines = [line[:300] for line in log_of(target).splitlines() if not re.match(r"#\d+\s+[A-Za-z]", line)]
        print(f"{target}: a finding", *lines[-80:], sep="\n", file=sys.stderr)
    return process.returncode == 0


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def totals_of(target: str) -> dict[str, float]:
    path = WORK / target / "totals.json"
    return dict(json.loads(path.read_text())) if path.exists() else {"seconds": 0, "executions": 0}


def campaign(target: str, seconds: float) -> bool:
    """Goes on from the corpus of earlier campaigns, and adds to their totals."""
    process = start(target, WORK / target / "corpus", seeds_of(target), FINDINGS)
    spent = 0.0
    while process.poll() is None:
        spent = cpu_seconds(process)
        if spent >= seconds:
            process.send_signal(signal.SIGUSR1)  # libFuzzer's request to stop.
            break
        time.sleep(1)
    verdict = passed(target, process)
    totals = totals_of(target)
    totals["seconds"] += spent
    totals["executions"] += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", log_of(target))))
    (WORK / target / "totals.json").write_text(json.dumps(totals))
    return verdict


def short_round(target: str, runs: int) -> bool:
    """The seeds and the saved findings, then a fixed number of mutations from a fixed seed."""
    with tempfile.TemporaryDirectory() as corpus:
        return passed(target, start(target, corpus, seeds_of(target), FINDINGS, "-seed=1", f"-runs={runs}"))


def measure_lines(targets: list[str]) -> dict[str, tuple[int, int]]:
    """For each file, the lines that the corpora reach and all its lines. The mutator does not run, so adds none."""
    profiles = [WORK / target / "profile" for target in targets]
    for target, profile in zip(targets, profiles, strict=True):
        inputs = [WORK / target / "corpus", seeds_of(target), FINDINGS]
        passed(target, start(target, *inputs, "-runs=0", LLVM_PROFILE_FILE=str(profile)))
    subprocess.run(["llvm-profdata-16", "merge", "-sparse", *profiles, "-o", WORK / "lines.profdata"], check=True)
    # The object files hold the code that no target links, which counts as not reached.
    objects = [*(BUILD / f"fuzz_{target}" for target in targets), *BUILD.glob("*/CMakeFiles/onnxlens_*.dir/**/*.o")]
    command = [
        "llvm-cov-16",
        "export",
        "-format=lcov",
        f"-instr-profile={WORK}/lines.profdata",
        *(f"-object={o}" for o in objects),
    ]
    lcov = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    (WORK / "lines.lcov").write_text(lcov)
    files = {}
    for record in lcov.split("SF:")[1:]:
        counts = re.findall(r"^DA:\d+,(\d+)", record, re.MULTILINE)
        files[os.path.relpath(record.partition("\n")[0], ROOT)] = (len(counts) - counts.count("0"), len(counts))
    return files


def report(targets: list[str], by_file: bool) -> None:
    print("| Target | CPU minutes | Executions | Inputs kept |\n|---|---|---|---|")
    for target in targets:
        totals, kept = totals_of(target), len(list((WORK / target / "corpus").glob("*")))
        print(f"| `{target}` | {totals['seconds'] / 60:.1f} | {totals['executions']:,} | {kept:,} |")
    files = measure_lines(targets)
    print("\n| Code | Lines | Reached |\n|---|---|---|")
    for area in AREAS + (sorted(name for name in files if name.startswith(tuple(AREAS))) if by_file else []):
        counts = [
            count for name, count in files.items() if name.startswith(area) and (SYSTEM in name) == (SYSTEM in area)
        ]
        reached, lines = sum(count[0] for count in counts), sum(count[1] for count in counts)
        if reached or (lines and by_file):
            print(f"| `{area}` | {lines:,} | {100 * reached / lines:.1f}% |")


def main() -> int:
    parser = argparse.ArgumentParser(prog="fuzz/run", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)}; all if none is named")
    parser.add_argument("--minutes", type=float, default=20, help="of CPU time for each target (20); 0 only reports")
    parser.add_argument("--runs", type=int, help="in place of a campaign, a seeded round of this many runs, as in CI")
    parser.add_argument("--files", action="store_true", help="report the lines of each file too")
    options = parser.parse_args()
    targets = options.targets or TARGETS
    if unknown := set(targets) - set(TARGETS):
        parser.error(f"there is no target {', '.join(sorted(unknown))}")
    seeds.save(SEEDS)
    for target in text_seeds.BY_TARGET:
        text_seeds.save(target, seeds_of(target))
    if options.runs is not None:
        verdicts = [short_round(target, options.runs) for target in targets]
    else:
        verdicts = [campaign(target, options.minutes * 60) for target in targets if options.minutes > 0]
        report(targets, options.files)
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
