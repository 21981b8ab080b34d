import shutil
from pathlib import Path

from frame import BERT, BIG, DEEP, Argument, Job, Made, Peer, onnxlens, python, run, skeleton

NUMPY_STATISTICS = """
import numpy, onnx
for tensor in onnx.load(sys.argv[1]).graph.initializer:
    w = onnx.numpy_helper.to_array(tensor)
    print(w.min(), w.max(), w.mean(), w.std(), (w == 0).sum(), numpy.isnan(w).sum(), numpy.isinf(w).sum())
"""

CONVERT = """
import onnx
model = onnx.load(sys.argv[1])
for tensor in model.graph.initializer:
    weight = onnx.numpy_helper.to_array(tensor)
    weight = (weight * 1000).clip(-127, 127) if sys.argv[3] == "int8" else weight
    tensor.CopyFrom(onnx.numpy_helper.from_array(weight.astype(sys.argv[3]), tensor.name))
onnx.save(model, sys.argv[2])
"""


def bert_as(dtype: str) -> Made:
    def convert(path: Path) -> None:
        run(python(CONVERT, BERT, path, dtype))

    return Made(f"bert-{dtype}.onnx", convert)


def statistics(name: str, model: Argument, *peers: Peer) -> Job:
    return Job(f"`weights --stats`, {name}", onnxlens("weights", model, "--stats"), peers, max_mb=64)


def on_float32(faster: float) -> Peer:
    """Half the byte rate is the same time for float16, and half the time for int8."""
    return Peer("the same in float32", onnxlens("weights", BERT, "--stats"), faster)


BERT_COPY = Made("bert-copy.onnx", lambda path: shutil.copyfile(BERT, path))
LLAMA = skeleton("llama_80l_ts")

JOBS = [
    statistics(
        "BERT", BERT, Peer("onnx + numpy", python(NUMPY_STATISTICS, BERT), 10), Peer("cksum", ["cksum", BERT], 1 / 1.5)
    ),
    statistics("BERT in float16", bert_as("float16"), on_float32(1)),
    statistics("BERT in int8", bert_as("int8"), on_float32(2)),
    Job(
        "`diff`, BERT with weights",
        onnxlens("diff", BERT, BERT_COPY),
        [Peer("cmp", ["cmp", BERT, BERT_COPY], 1 / 1.5)],
        max_mb=64,
    ),
    Job("`diff`, BERT against float16", onnxlens("diff", BERT, bert_as("float16")), max_mb=64, code=1),
    Job("`diff`, a million nodes", onnxlens("diff", DEEP, DEEP)),
    Job("`cost`, llama_80l_ts", onnxlens("cost", LLAMA)),
    Job("`cost`, 40 GiB", onnxlens("cost", BIG), max_mb=32),
]
