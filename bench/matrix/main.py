"""Times every job through each interface on each input, warm and cold, beside its fastest peer and its floor."""

from __future__ import annotations

import argparse
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from frame import LIBONNX, PROGRAM, Argument, Command, Made, compiled, shell
from jobs.edit import ONNXSLIM
from jobs.openvino import READ_MODEL
from matrix.tasks import ARCHITECTURES, INPUTS, TASKS, WARM_UP, Input, Task
from timing import Timing, measure, rounded

INTERFACES = ["command", "C++", "Python"]
LIBONNX_JOBS = {"info", "nodes", "weights", "shapes", "check", "check-full", "diff", "edit"}
AHEAD, NEAR = 2, 1.5
STEADY = 3  # The runs of ours and of a floor, after one that warms up. A slow peer gets only one.


ONNX_JOBS = compiled("onnx_jobs", "-lonnx", *LIBONNX, folder="matrix")
FLOOR = compiled("floor_jobs", "-static-libstdc++", "-static-libgcc", folder="matrix")


@dataclass(frozen=True)
class Case:
    input: Input
    is_cold: bool
    seconds: float

    def command(self, *words: Argument) -> Command:
        """Fills in the words MODEL, OTHER, WEIGHT and TENSOR."""
        given, is_piped = self.input.arguments, self.input.is_piped
        filled = given | {"MODEL": "/dev/stdin"} if is_piped else given
        command = [filled.get(str(word), word) for word in words]
        return shell('model=$1; shift; cat "$model" | "$@"', given["MODEL"], *command) if is_piped else command

    def time(self, command: Command, times_itself: bool, least_runs: int = 1) -> Timing:
        cold = self.input.files if self.is_cold else ()
        timing = Timing(command, times_itself=times_itself, cold=cold, least_runs=least_runs)
        measure([timing], self.seconds)
        if timing.failure:
            sys.exit(f"{command} {timing.failure}")
        return timing


@cache
def job(case: Case, name: str, program: tuple[Argument, ...], is_call: bool, least_runs: int = 1) -> Timing:
    """A call is timed alone, after one on another small model. Otherwise the whole process counts."""
    warm_up = WARM_UP.arguments.values() if is_call else ()
    return case.time(case.command(*program, name, *warm_up, *case.input.arguments), is_call, least_runs)


def peer_ms(case: Case, task: Task, interface: str) -> float:
    is_call = interface != "command"
    if case.input.is_ir:
        return read_ir(case, is_call).ms + (draw_ir(case, task.peer).ms if task.peer in ("svg", "png", "pdf") else 0)
    programs: list[tuple[Argument, ...]] = []
    if task.peer in LIBONNX_JOBS and interface != "Python":
        programs.append((ONNX_JOBS,))
    if is_call or not programs:  # Starting Python takes longer than libonnx does for any job.
        python = Path(ONNXSLIM).resolve().with_name("python") if task.peer == "simplify" else sys.executable
        programs.append((python, "-m", "matrix.onnx_jobs"))
    return min(job(case, task.peer, program, is_call).ms for program in programs)


@cache
def read_ir(case: Case, is_call: bool) -> Timing:
    return case.time([*READ_MODEL, case.input.arguments["MODEL"]], is_call)


@cache
def draw_ir(case: Case, kind: str) -> Timing:
    """OpenVINO draws by handing its layers to dot."""
    net = ElementTree.parse(case.input.source)
    layers = [f'{layer.get("id")} [label="{layer.get("type")}"]' for layer in net.iterfind("layers/layer")]
    edges = [f"{edge.get('from-layer')} -> {edge.get('to-layer')}" for edge in net.iterfind("edges/edge")]
    graph = Made("layers.dot", lambda path: path.write_text("\n".join(["digraph {", *layers, *edges, "}"])))
    return case.time(["dot", f"-T{kind}", graph], times_itself=False)


def ours(case: Case, task: Task, interface: str) -> Timing:
    if interface == "command":
        name, *options = task.words.split()
        return case.time(case.command(PROGRAM, name, "MODEL", *options), times_itself=False, least_runs=STEADY)
    program = (PROGRAM.with_name("lens_jobs"),) if interface == "C++" else (sys.executable, "-m", "matrix.lens_jobs")
    return job(case, task.name, program, True, STEADY)


def two_digits(number: float) -> str:
    return rounded(float(f"{number:.2g}"))


@dataclass(frozen=True)
class Cell:
    ms: float
    mb: float
    ahead: float  # The fastest peer's time over ours.
    over_floor: float  # Ours over the floor's.

    @property
    def margin(self) -> float:
        """Below 1, both targets are missed."""
        return max(self.ahead / AHEAD, NEAR / self.over_floor)

    @property
    def ratio(self) -> str:
        by_floor = self.ahead < AHEAD and self.margin > self.ahead / AHEAD
        text = f"{self.over_floor:.1f}f" if by_floor else f"{two_digits(self.ahead)}×"
        return text if self.margin >= 1 else f"**{text}**"


def cell(case: Case, task: Task, interface: str) -> Cell:
    is_fetched = case.input.is_piped or case.is_cold
    least = "read" if task.floor == "start" and is_fetched else task.floor
    floor = job(case, least, (FLOOR,), interface != "command", STEADY)
    mine = ours(case, task, interface)
    return Cell(mine.ms, mine.peak_mb, peer_ms(case, task, interface) / mine.ms, mine.ms / floor.ms)


def print_table(interface: str, tasks: list[Task], inputs: list[Input], seconds: float) -> list[tuple[Cell, str]]:
    print(f"\n| {interface} |", " | ".join(each.name for each in inputs), "|\n|---|" + "--:|" * len(inputs))
    cells = []
    for task in tasks:
        row = []
        for each in inputs:
            if each.is_ir and task.writes:
                row.append("")
                continue
            warm, cold = (cell(Case(each, is_cold, seconds), task, interface) for is_cold in (False, True))
            place = f"`{task.words}`, {interface}, {each.name}"
            cells += [(warm, f"{place}, warm"), (cold, f"{place}, cold")]
            times = "/".join(two_digits(one.ms) for one in (warm, cold))
            row.append(f"{times} ms, {warm.mb:.0f} MB, {warm.ratio}/{cold.ratio}")
        print(f"| `{task.words}` |", " | ".join(row), "|", flush=True)
    return cells


def print_architectures(seconds: float) -> list[tuple[Cell, str]]:
    """From Python, where neither side pays for a start, and warm."""
    tasks = [task for task in TASKS if task.name in ("info", "shapes", "stats", "dot", "check-full", "diff")]
    print("| Architecture |", " | ".join(f"`{task.words}`" for task in tasks), "|\n|---|" + "--:|" * len(tasks))
    cells = []
    for each in ARCHITECTURES:
        row = [cell(Case(each, False, seconds), task, "Python") for task in tasks]
        cells += [(one, f"`{task.words}`, {each.name}") for one, task in zip(row, tasks, strict=True)]
        print(f"| {each.name} |", " | ".join(f"{two_digits(one.ms)} ms, {one.ratio}" for one in row), "|", flush=True)
    return cells


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/matrix/run", description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=[task.name for task in TASKS], metavar="NAME")
    parser.add_argument("--inputs", nargs="+", choices=[each.name for each in INPUTS], metavar="NAME")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--architectures", action="store_true", help="in place of these, a few jobs on many models")
    parser.add_argument("--seconds", type=float, default=0.05, help="the time to spend on repeating a command (0.05)")
    options = parser.parse_args()
    inputs = [each for each in INPUTS if each.name in (options.inputs or [each.name])]
    cells = print_architectures(options.seconds) if options.architectures else []
    for interface in [] if options.architectures else options.interfaces:
        tasks = [task for task in TASKS if task.name in (options.tasks or [task.name])]
        tasks = [task for task in tasks if task.in_python or interface != "Python"]
        cells += print_table(interface, tasks, inputs, options.seconds)
    missed = sum(each.margin < 1 for each, _ in cells)
    print(f"\n{missed} of {len(cells)} miss both targets. The worst:\n")
    for each, place in sorted(cells, key=lambda pair: pair[0].margin)[:5]:
        print(f"- {place}: {rounded(each.ms)} ms, {rounded(each.ahead)}× the peer's speed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
