import functools
import os

from frame import BERT, ROOT, Command, Job, Peer, python, run, skeleton

LLAMA = skeleton("llama_80l_ts")


@functools.cache
def build_module() -> str:
    folder = ROOT / "build" / "python"
    run([ROOT / "scripts" / "python", "-m", "compileall", "-q", folder])  # pip compiles what it installs.
    return str(folder)


class Module:
    """The folder that holds the package. ONNXLENS_MODULE names a ready one."""

    def __fspath__(self) -> str:
        return os.environ.get("ONNXLENS_MODULE") or build_module()


def ours(command: Command) -> Command:
    program, flag, code, *arguments = command
    return [program, flag, f"import sys\nsys.path.insert(0, sys.argv.pop())\n{code}", *arguments, Module()]


def timed(imports: str, code: str) -> Command:
    """Starting Python and the imports do not count."""
    report = "print(time.perf_counter() - start, file=sys.stderr)"
    return python(f"import collections, time\n{imports}\nstart = time.perf_counter()\n{code}\n{report}", LLAMA)


def in_one_process(name: str, our_code: str, their_code: str) -> Job:
    theirs = timed("import onnx", f"model = onnx.load(sys.argv[1], load_external_data=False)\n{their_code}")
    command = ours(timed("import onnxlens", f"model = onnxlens.open(sys.argv[1])\n{our_code}"))
    return Job(name, command, [Peer("onnx", theirs, times_itself=True)], times_itself=True)


PRINT_WITH_ONNXLENS = """import onnxlens
model = onnxlens.open(sys.argv[1])
for name, value in (model.inputs | model.outputs).items():
    print(name, value.shape, value.type, value.dtype)"""

PRINT_WITH_ONNX = """import onnx
graph = onnx.load(sys.argv[1]).graph
for value in [*graph.input, *graph.output]:
    tensor = value.type.tensor_type
    print(value.name, [dim.dim_param or dim.dim_value for dim in tensor.shape.dim], tensor.elem_type)"""

PRINT_WITH_ONNX_RUNTIME = """import onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1])
for value in session.get_inputs() + session.get_outputs():
    print(value.name, value.shape, value.type)"""

JOBS = [
    Job(
        "A script that prints BERT's inputs and outputs",
        ours(python(PRINT_WITH_ONNXLENS, BERT)),
        [
            Peer("onnx.load", python(PRINT_WITH_ONNX, BERT), 10),
            Peer("ONNX Runtime", python(PRINT_WITH_ONNX_RUNTIME, BERT), 10),
        ],
    ),
    in_one_process(
        "In Python, open llama_80l_ts and count its operators",
        "model.operators",
        "collections.Counter(node.op_type for node in model.graph.node)",
    ),
    in_one_process(
        "In Python, open llama_80l_ts and walk its nodes",
        "for node in model.nodes: node.op, node.name, node.inputs, node.outputs",
        "for node in model.graph.node: node.op_type, node.name, list(node.input), list(node.output)",
    ),
    in_one_process(
        "In Python, the same with the attributes",
        "for node in model.nodes: node.op, node.name, node.inputs, node.outputs, node.attributes",
        "value_of = onnx.helper.get_attribute_value\nfor node in model.graph.node: node.op_type, node.name, "
        "list(node.input), list(node.output), {each.name: value_of(each) for each in node.attribute}",
    ),
]
