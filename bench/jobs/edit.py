from pathlib import Path

from frame import BERT, DEEP, Argument, Job, Made, Peer, inflated, onnxlens, python, run, shell

SAVE = "import onnx\nmodel = onnx.load(sys.argv[1])\n{}\nonnx.save(model, 'peer.onnx')"
EXTRACT = "import onnx.utils\nonnx.utils.extract_model(sys.argv[1], 'peer.onnx', sys.argv[2].split(','), [sys.argv[3]])"
MERGE = """import onnx.compose
a, b = map(onnx.load, sys.argv[1:])
onnx.save(onnx.compose.merge_models(a, b, [], prefix2='b_'), 'peer.onnx')"""
MIDDLE = "/encoder/layer.5/output/LayerNorm/LayerNormalization_output_0"
RESNET = inflated("resnet50_ts")


def install_onnxslim(path: Path) -> None:
    """It needs other versions of packages than the peers have, so it gets an environment of its own."""
    folder = path.with_name("environment")
    channel = ["--override-channels", "-c", "conda-forge"]
    run(["micromamba", "create", "-q", "-y", "-p", folder, *channel, "onnxslim=0.1.90", "onnxruntime"])
    path.symlink_to(folder / "bin" / "onnxslim")


ONNXSLIM = Made("onnxslim", install_onnxslim)


def copy_and_sync(model: Argument) -> Peer:
    return Peer("`cp` and `sync`", shell('cp --reflink=never "$1" copy.onnx && sync copy.onnx', model), 1 / 1.25)


def simplify(name: str) -> Job:
    model = inflated(name)
    onnxslim = Peer("onnxslim", [ONNXSLIM, model, "peer.onnx"], faster=20, smaller=20)
    return Job(f"`simplify`, {name}", onnxlens("simplify", model, "-o", "out.onnx"), [onnxslim])


def set_metadata(model: Argument) -> Peer:
    return Peer("onnx", python(SAVE.format("model.metadata_props.add(key='a', value='b')"), model))


JOBS = [
    Job(
        "`edit --meta`, BERT",
        onnxlens("edit", BERT, "-o", "out.onnx", "--meta", "a=b"),
        [copy_and_sync(BERT), set_metadata(BERT)],
        max_mb=32,
    ),
    Job(
        "`edit --meta`, a million nodes",
        onnxlens("edit", DEEP, "-o", "out.onnx", "--meta", "a=b"),
        [set_metadata(DEEP)],
    ),
    Job(
        "`extract`, half of BERT",
        onnxlens("extract", BERT, "-o", "out.onnx", "--to", MIDDLE),
        [Peer("onnx", python(EXTRACT, BERT, "input_ids,attention_mask,token_type_ids", MIDDLE))],
    ),
    Job(
        "`merge`, two ResNet-50",
        onnxlens("merge", RESNET, RESNET, "-o", "out.onnx"),
        [Peer("onnx", python(MERGE, RESNET, RESNET))],
    ),
    *map(simplify, ["bert_base_ts", "llama_32l_ts", "swin_t_ts"]),
]
