import sys
from pathlib import Path

from frame import SHARED, Job, Peer, compiled, onnxlens

# The largest IR that has its .bin.
IR = SHARED / "real" / "openvino" / "horizontal-text-detection-0002.xml"
LIBRARY = min(Path(sys.prefix, "lib").glob("libopenvino_c.so.*"), default="libopenvino_c.so")
# The library needs a newer libstdc++ than the system's.
READ_MODEL = [compiled("openvino_read", "-ldl", "-static-libstdc++"), LIBRARY]

JOBS = [
    Job("`info`, an IR of 3,642 layers", onnxlens("info", IR), [Peer("OpenVINO's `read_model`", [*READ_MODEL, IR], 5)])
]
