import subprocess
import sys

import pytest

import places


@pytest.mark.parametrize("detail", ["overview", "ops", "raw"])
def test_diagrams_are_true_to_their_models(onnxlens, shared, detail):
    checker = shared / "tools" / "check_diagram.py"
    models = places.shared_models() + places.real_models()
    done = subprocess.run([sys.executable, checker, onnxlens.path, detail, *models], capture_output=True, text=True)
    assert done.returncode == 0, [
        line for line in (done.stdout + done.stderr).splitlines() if not line.endswith(": ok")
    ]
