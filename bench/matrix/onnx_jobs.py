"""The jobs that the Python peers can do."""

from __future__ import annotations

import importlib
import os
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy
import onnx

from matrix.job_main import Arguments, run_job

JOB = sys.argv[1]
DRAWINGS = ["svg", "png", "pdf", "dot"]
MODULES = {"simplify": "onnxslim"} | dict.fromkeys(DRAWINGS, "onnx.tools.net_drawer")
TOOL = importlib.import_module(MODULES.get(JOB, "onnx"))


def save(model: Any) -> None:
    with open("peer.onnx", "wb") as file:
        file.write(model.SerializeToString())
        file.flush()
        os.fsync(file.fileno())


def statistics(model: Any, _: Arguments) -> None:
    for tensor in model.graph.initializer:
        w = onnx.numpy_helper.to_array(tensor)
        print(w.min(), w.max(), w.mean(), w.std(), (w == 0).sum(), numpy.isnan(w).sum(), numpy.isinf(w).sum())


def npy(model: Any, given: Arguments) -> None:
    tensor = next(tensor for tensor in model.graph.initializer if tensor.name == given.weight)
    numpy.save("peer.npy", onnx.numpy_helper.to_array(tensor))


def draw(model: Any, _: Arguments) -> None:
    TOOL.GetPydotGraph(model.graph, name="model", rankdir="TB").write("peer", format="raw" if JOB == "dot" else JOB)


def edit(model: Any, _: Arguments) -> None:
    model.metadata_props.add(key="a", value="b")
    save(model)


def extract(model: Any, given: Arguments) -> None:
    extractor = onnx.utils.Extractor(onnx.shape_inference.infer_shapes(model))
    save(extractor.extract_model([model.graph.input[0].name], [given.tensor]))


JOBS: dict[str, Callable[[Any, Arguments], object]] = {
    "info": lambda model, given: Counter(node.op_type for node in model.graph.node),
    "nodes": lambda model, given: [
        (n.op_type, list(n.input), list(n.output), list(n.attribute)) for n in model.graph.node
    ],
    "weights": lambda model, given: [(tensor.name, list(tensor.dims)) for tensor in model.graph.initializer],
    "shapes": lambda model, given: onnx.shape_inference.infer_shapes(model),
    "stats": statistics,
    "npy": npy,
    **dict.fromkeys(DRAWINGS, draw),
    "diff": lambda model, given: model == onnx.load(given.other),
    "edit": edit,
    "extract": extract,
    "merge": lambda model, given: save(onnx.compose.merge_models(model, onnx.load(given.other), [], prefix2="b_")),
    "simplify": lambda model, given: save(TOOL.slim(model)),
}

if JOB.startswith("check"):  # Given a path, the checker never brings the model into Python.
    run_job(lambda given: onnx.checker.check_model(given.model, full_check=JOB == "check-full"))
else:
    run_job(lambda given: JOBS[JOB](onnx.load(given.model), given), patience=2)
