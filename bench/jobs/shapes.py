from frame import BERT, DEEP, Argument, Job, Peer, onnxlens, python, skeleton

LLAMA = skeleton("llama_80l_ts")


def call_alone(name: str, imports: str, call: str, model: Argument, faster: float) -> Peer:
    """Starting Python and loading the model do not count."""
    code = (
        f"import time, onnx\n{imports}\nmodel = onnx.load(sys.argv[1], load_external_data=False)\n"
        f"start = time.perf_counter()\n{call}\nprint(time.perf_counter() - start, file=sys.stderr)"
    )
    return Peer(f"{name}, the call alone", python(code, model), faster, times_itself=True)


def onnx_inference(model: Argument, faster: float = 2) -> Peer:
    return call_alone("onnx", "import onnx.shape_inference", "onnx.shape_inference.infer_shapes(model)", model, faster)


def symbolic_inference(model: Argument, faster: float) -> Peer:
    imports = "from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference"
    return call_alone(
        "ONNX Runtime", imports, "SymbolicShapeInference.infer_shapes(model, auto_merge=True)", model, faster
    )


JOBS = [
    Job(
        "`shapes --json`, llama_80l_ts",
        onnxlens("shapes", LLAMA, "--json"),
        [onnx_inference(LLAMA, 3), symbolic_inference(LLAMA, 30)],
    ),
    Job("`shapes --json`, BERT with weights", onnxlens("shapes", BERT, "--json"), [onnx_inference(BERT)], max_mb=24),
    Job("`shapes --json`, a million nodes", onnxlens("shapes", DEEP, "--json"), [onnx_inference(DEEP)]),
]
