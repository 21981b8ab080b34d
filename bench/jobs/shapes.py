from frame import BERT, DEEP, Argument, Job, Peer, onnxlens, python, skeleton

LLAMA = skeleton("llama_80l_ts")
LOAD = "import onnx\nmodel = onnx.load(sys.argv[1], load_external_data=False)\n"


def onnx_inference(model: Argument, faster: float = 2) -> Peer:
    return Peer("onnx", python(LOAD + "onnx.shape_inference.infer_shapes(model, data_prop=True)", model), faster)


def symbolic_inference(model: Argument, faster: float) -> Peer:
    code = (
        "from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference\n"
        "SymbolicShapeInference.infer_shapes(model, auto_merge=True)"
    )
    return Peer("ONNX Runtime", python(LOAD + code, model), faster)


JOBS = [
    Job(
        "`shapes --json`, llama_80l_ts",
        onnxlens("shapes", LLAMA, "--json"),
        [onnx_inference(LLAMA, 3), symbolic_inference(LLAMA, 30)],
    ),
    Job("`shapes --json`, BERT with weights", onnxlens("shapes", BERT, "--json"), [onnx_inference(BERT)], max_mb=24),
    Job("`shapes --json`, a million nodes", onnxlens("shapes", DEEP, "--json"), [onnx_inference(DEEP)]),
]
