"""Compares inferred shapes with those that a run produced."""

import re

import numpy as np
import onnx
import onnxruntime


def evaluate(dim, sizes):
    """The value of a dimension, or None if it is unknown or depends on data."""
    if not isinstance(dim, str):
        return dim
    if sizes:
        names = "|".join(map(re.escape, sorted(sizes, key=len, reverse=True)))
        dim = re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda match: str(sizes[match[0]]), dim)
    return None if "?" in dim else eval(dim, {"__builtins__": {}, "min": min, "max": max})


def judge(stated, array, sizes=None):
    """One of "wrong", "unknown", "data" (exact apart from sizes that depend on data) and "exact"."""
    dtype = "string" if array.dtype.kind in "OUS" else array.dtype.name
    if stated["dtype"] not in (None, dtype, array.dtype.name):
        return "wrong"
    if stated["shape"] is None:
        return "unknown"
    dims = [evaluate(dim, sizes) for dim in stated["shape"]]
    if len(dims) != array.ndim or any(dim not in (None, size) for dim, size in zip(dims, array.shape, strict=True)):
        return "wrong"
    if None in stated["shape"] or stated["dtype"] is None:
        return "unknown"
    return "data" if None in dims else "exact"


def session_with_all_results(model):
    exposed = onnx.ModelProto()
    exposed.CopyFrom(model)
    del exposed.graph.output[:]
    del exposed.graph.value_info[:]
    exposed.graph.output.extend(onnx.ValueInfoProto(name=name) for n in model.graph.node for name in n.output if name)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(exposed.SerializeToString(), options)


def verdicts(tensors, model, session, feeds):
    """Judges each result of one run. Raises if ONNX Runtime cannot run on these inputs."""
    sizes = {}
    for given in model.graph.input:
        if given.name in feeds:
            for axis, dim in enumerate(given.type.tensor_type.shape.dim):
                sizes[f"{given.name}[{axis}]"] = feeds[given.name].shape[axis]
                if dim.dim_param not in ("", "?"):
                    sizes[dim.dim_param] = feeds[given.name].shape[axis]
    results = zip(session.get_outputs(), session.run(None, feeds), strict=True)
    return {out.name: judge(tensors[out.name], got, sizes) for out, got in results if isinstance(got, np.ndarray)}
