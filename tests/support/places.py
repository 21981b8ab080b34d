"""Where the command and the models that tests read are. The lists are empty if their source is absent."""

import importlib.util
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("ONNXLENS", ROOT / "build" / "onnxlens")).resolve()
SHARED = Path(os.environ.get("ONNXLENS_SHARED", ROOT.parent / "shared")).resolve()
EXAMPLE = ROOT / "examples" / "digits.onnx"


def shared_models():
    """Exporters' outputs, without their large weights."""
    return sorted(SHARED.glob("models/*.onnx"))


def real_models():
    """Other people's models, with their weights."""
    return sorted(SHARED.glob("real/onnx/*.onnx"))


def onnx_test_data():
    spec = importlib.util.find_spec("onnx")
    return Path(spec.origin).parent / "backend" / "test" / "data" if spec and spec.origin else None


def onnx_test_models():
    """The test models inside the onnx package."""
    folder = onnx_test_data()
    return sorted(folder.rglob("*.onnx")) if folder else []
