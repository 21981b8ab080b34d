from frame import BERT, PROGRAM, Job, Peer, shell

JOBS = [
    Job(
        "`info -`, BERT with weights",
        shell('cat "$2" | "$1" info -', PROGRAM, BERT),
        [Peer("cat", shell('cat "$1" | cat >/dev/null', BERT), 1 / 1.3)],
        max_mb=32,
    ),
]
