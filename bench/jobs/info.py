from frame import BERT, BIG, DEEP, Argument, Job, Peer, onnxlens, protobuf_parse, python, skeleton

LLAMA = skeleton("llama_80l_ts")


def libprotobuf(model: Argument, faster: float, smaller: float | None = None) -> Peer:
    return Peer("libprotobuf", protobuf_parse(model), faster, smaller)


def onnx_load(model: Argument, then: str = "") -> Peer:
    return Peer("onnx", python(f"import onnx\nmodel = onnx.load(sys.argv[1], load_external_data=False)\n{then}", model))


JOBS = [
    Job("`info`, BERT with weights", onnxlens("info", BERT), [libprotobuf(BERT, 100), onnx_load(BERT)], max_mb=16),
    Job("`info`, llama_80l_ts", onnxlens("info", LLAMA), [libprotobuf(LLAMA, 4)]),
    Job("`info`, 40 GiB", onnxlens("info", BIG), [Peer("`info` on BERT", onnxlens("info", BERT), 1 / 3)], max_mb=32),
    Job("`info`, a million nodes", onnxlens("info", DEEP), [libprotobuf(DEEP, 10, smaller=5)]),
    Job("`nodes`, llama_80l_ts", onnxlens("nodes", LLAMA), [onnx_load(LLAMA, "print(onnx.printer.to_text(model))")]),
]
