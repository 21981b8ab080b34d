from frame import BERT, SHARED, Job, Peer, onnxlens, shell

MODELS = sorted(SHARED.glob("models/*.onnx"))
ONE_BY_ONE = shell('program=$1; shift; for model; do "$program" draw "$model" -o out.svg; done', *onnxlens(), *MODELS)

JOBS = [
    Job(
        "`draw` into a folder, all shared models",
        onnxlens("draw", *MODELS, "-o", "out/"),
        [Peer("`draw` on each in turn", ONE_BY_ONE, 1.5)],
    ),
    Job(
        "`info --format git`, BERT",
        onnxlens("info", "--format", "git", BERT),
        [Peer("md5sum", ["md5sum", BERT])],
        max_mb=64,
    ),
]
