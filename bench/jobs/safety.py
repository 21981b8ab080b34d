import sys

from frame import BERT, PROGRAM, ROOT, Job, Made, Peer, shell

sys.path.append(str(ROOT / "tests" / "support"))
import stress

FULL = 1_000_000
MODEL = '"$2"'
ANSWERED = "case $? in 1|3) ;; *) exit 9;; esac"  # A no or a refusal is an answer too.
EVERY_COMMAND = "\n".join(
    f'timeout 10 "$1" {" ".join(stress.arguments(command, MODEL))} >/dev/null || {ANSWERED}'
    for command in stress.COMMANDS
)


def stressful(name: str, size: int) -> Made:
    return Made(f"{name}-{size}.onnx", lambda path: path.write_bytes(stress.SHAPES[name](size)))


def stress_job(name: str) -> Job:
    """It fails if any one command takes 10 seconds."""
    full, tenth = (shell(EVERY_COMMAND, PROGRAM, stressful(name, size)) for size in (FULL, FULL // 10))
    return Job(
        f"every command, {name.replace('_', ' ')}", full, [Peer("a tenth of the size", tenth, 1 / 15)], max_mb=2147
    )


JOBS = [
    Job(
        "`info -`, BERT with weights",
        shell('cat "$2" | "$1" info -', PROGRAM, BERT),
        [Peer("cat", shell('cat "$1" | cat >/dev/null', BERT), 1 / 1.3)],
        max_mb=32,
    ),
    *map(stress_job, stress.SHAPES),
]
