"""Each job of the matrix through the Python module. Each does at least what its peer in onnx_jobs.py does."""

from __future__ import annotations

import sys
from collections.abc import Callable

import numpy

import onnxlens
from matrix.job_main import Arguments, run_job
from onnxlens import Model

JOB = sys.argv[1]
PICTURES = ["svg", "png", "pdf", "dot", "mmd", "json", "html"]

JOBS: dict[str, Callable[[Model, Arguments], object]] = {
    "info": lambda model, given: model.operators,
    "nodes": lambda model, given: [(node.op, node.inputs, node.outputs, node.attributes) for node in model.nodes],
    "shapes": lambda model, given: model.shapes(),
    "cost": lambda model, given: model.cost(),
    "weights": lambda model, given: [(name, tensor.shape) for name, tensor in model.tensors.items()],
    "stats": lambda model, given: model.weight_stats(),
    "npy": lambda model, given: numpy.save("out.npy", model.weights[given.weight]),
    **dict.fromkeys(PICTURES, lambda model, given: model.draw(f"out.{JOB}")),
    "check": lambda model, given: model.check(),
    "check-full": lambda model, given: model.check(full=True),
    "lint": lambda model, given: model.lint(),
    "diff": lambda model, given: model.diff(onnxlens.open(given.other)),
    "edit": lambda model, given: model.edit(metadata={"a": "b"}).save("out.onnx"),
    "extract": lambda model, given: model.extract(to=given.tensor).save("out.onnx"),
    "merge": lambda model, given: model.merge(onnxlens.open(given.other)).save("out.onnx"),
    "simplify": lambda model, given: model.simplify().save("out.onnx"),
}

run_job(lambda given: JOBS[JOB](onnxlens.open(given.model), given))
