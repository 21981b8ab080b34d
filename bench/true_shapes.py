"""Runs each MODEL twice in ONNX Runtime and writes the shape of every tensor to NAME.shapes.json.gz beside it."""

from __future__ import annotations

import argparse
import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from shape_truth import session_with_all_results

# For the dimensions of architectures.py. Each has a size for each run, and neither is the traced one.
SIZES = {
    "batch": (3, 1),
    "images": (2, 4),
    "sequence": (7, 9),
    "past": (4, 0),
    "total": (11, 9),
    "samples": (4000, 6543),
    "height": (96, 72),
    "width": (128, 56),
    "rows": (8, 24),
    "columns": (16, 8),
}
SETTINGS = [{name: sizes[turn] for name, sizes in SIZES.items()} for turn in (0, 1)]


def described(arrays: dict[str, Any]) -> dict[str, Any]:
    return {name: {"dtype": array.dtype.name, "shape": array.shape} for name, array in arrays.items()}


def run(session: Any, sizes: dict[str, int]) -> dict[str, Any]:
    dtypes = {"tensor(float)": np.float32, "tensor(int64)": np.int64}
    random = np.random.default_rng(0)
    feeds = {
        given.name: random.integers(1, 100, [sizes.get(dim, dim) for dim in given.shape]).astype(dtypes[given.type])
        for given in session.get_inputs()
    }
    results = zip(session.get_outputs(), session.run(None, feeds), strict=True)
    tensors = {output.name: result for output, result in results if isinstance(result, np.ndarray)}
    return {"dims": sizes, "inputs": described(feeds), "tensors": described(tensors)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    for path in parser.parse_args().models:
        session = session_with_all_results(onnx.load(path))
        text = json.dumps({"runs": [run(session, sizes) for sizes in SETTINGS]})
        path.with_suffix(".shapes.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
