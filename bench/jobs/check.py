from frame import BERT, Argument, Job, Peer, onnxlens, python


def onnx_checker(model: Argument, full: bool, faster: float = 2) -> Peer:
    return Peer("onnx", python(f"import onnx\nonnx.checker.check_model(sys.argv[1], full_check={full})", model), faster)


JOBS = [
    Job("`check`, BERT with weights", onnxlens("check", BERT), [onnx_checker(BERT, False)], max_mb=24),
    Job(
        "`check --full`, BERT with weights",
        onnxlens("check", "--full", BERT),
        [onnx_checker(BERT, True, 50)],
        max_mb=24,
    ),
    Job("`lint`, BERT with weights", onnxlens("lint", BERT)),
]
