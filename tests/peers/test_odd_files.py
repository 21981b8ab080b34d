"""The shared collection of unusual and broken files, with the right verdict for each."""

import subprocess
import sys


def test_every_odd_file_is_handled_rightly(onnxlens, shared, tmp_path):
    tool = shared / "tools" / "odd_files.py"
    done = subprocess.run([sys.executable, tool, tmp_path, onnxlens.path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
