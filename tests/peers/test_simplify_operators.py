"""simplify on the onnx package's test of each operator. ONNXLENS_ALL_MODELS=1 runs all, not every sixth."""

import os

import onnx
import pytest

import places
from runtime import assert_same, attempt, passes_full_check, results, session

FOLDERS = [path.parent for path in places.onnx_test_models() if path.parent.parent.name == "node"]
CHOSEN = FOLDERS if os.environ.get("ONNXLENS_ALL_MODELS") else FOLDERS[::6]
RANDOM = ("bernoulli", "random", "training_dropout")


def stored_inputs(folder, graph):
    for at, port in enumerate(graph.input):
        data = (folder / "test_data_set_0" / f"input_{at}.pb").read_bytes()
        kinds = {
            "tensor_type": onnx.TensorProto,
            "sequence_type": onnx.SequenceProto,
            "optional_type": onnx.OptionalProto,
        }
        yield port.name, kinds[port.type.WhichOneof("value")].FromString(data)


def as_feed(stored):
    convert = onnx.numpy_helper
    readers = {
        onnx.TensorProto: convert.to_array,
        onnx.SequenceProto: convert.to_list,
        onnx.OptionalProto: convert.to_optional,
    }
    return readers[type(stored)](stored)


def make_constant(graph, inputs):
    for name, stored in inputs.items():
        if isinstance(stored, onnx.TensorProto):
            stored.name = name
            graph.initializer.append(stored)
            graph.input.remove(next(port for port in graph.input if port.name == name))


def compare(onnxlens, folder, constant):
    """Returns whether the model was changed and the results were compared."""
    model = onnx.load(folder / "model.onnx")
    inputs = dict(stored_inputs(folder, model.graph))
    if constant:
        make_constant(model.graph, inputs)
        model.ir_version = max(model.ir_version, 4)
    before = model.SerializeToString()
    after = onnxlens("simplify", "-", "-o", "-", input=before).raw
    if after == before:
        return False
    assert len(after) <= len(before)
    changed = onnx.load_from_string(after).graph
    assert (changed.input, changed.output) == (model.graph.input, model.graph.output)
    assert not attempt(passes_full_check, before) or passes_full_check(after)
    original = attempt(session, before)
    feed = {name: as_feed(stored) for name, stored in inputs.items()}
    simplified = original and session(after)
    expected = original and attempt(results, original, feed)
    if not expected or any(word in folder.name for word in RANDOM):
        return False
    assert_same(results(simplified, feed), expected)
    return True


@pytest.mark.parametrize("constant", [False, True], ids=["as they are", "with constant inputs"])
def test_operators(onnxlens, onnx_data, constant):
    faults, compared = {}, 0
    for folder in CHOSEN:
        try:
            compared += compare(onnxlens, folder, constant)
        except Exception as error:
            faults[folder.name] = str(error)[:300]
    print(f"{compared} of {len(CHOSEN)} changed and compared")
    assert not faults, "\n".join(f"{name}: {fault}" for name, fault in faults.items())
    assert compared > len(CHOSEN) // (4 if constant else 12)
