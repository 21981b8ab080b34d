import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def test_the_signature_table_is_what_onnx_defs_gives():
    pytest.importorskip("onnx")
    made = subprocess.check_output([sys.executable, ROOT / "scripts/generate_signatures.py", "--print"], text=True)
    stored = (ROOT / "analysis/src/onnx/signature_table.inc").read_text()
    assert made.splitlines() == stored.splitlines(), "run scripts/generate_signatures.py"
