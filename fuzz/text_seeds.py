"""Small files for the targets that read text to start from."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))
import ir

METADATA = '<rt_info><info name="a"><b value="c"/></info></rt_info><meta_data><MO_version value="1"/></meta_data>'


def openvino() -> Iterator[bytes]:
    yield ir.convolution_net(["1..8", 3, "?", 8]).xml(tail=METADATA)
    yield ir.quantized_net().xml(version=10)
    for net in (
        ir.loop_net("Loop"),
        ir.loop_net("TensorIterator"),
        ir.branch_net(),
        ir.stateful_net(),
        ir.moving_net(),
    ):
        yield net.xml()


def profile() -> Iterator[bytes]:
    header = "layerName;execStatus;layerType;execType;realTime (ms);cpuTime (ms)\n"
    counters = f'{header}product/a;EXECUTED;MatMul;jit;1.5;1.5\n"r";EXECUTED;Reorder;;0,5;0\nTotal;;;;2;2\n\n'
    yield from (counters.encode() * 2, counters.encode("utf-16"))
    layer = '<layer name="sum" type="Eltwise">\n<data execTimeMcs="7" originalLayersNames="product,sum"/>\n</layer>'
    yield f"<net><layers>\n{layer}\n</layers></net>".encode()
    events = [
        {"cat": "Node", "tid": 1, "ts": start, "dur": 9 - start, "name": f"{name}_kernel_time", "args": {"op_name": op}}
        for start, name, op in (
            (3, "b_nchwc", "MatMul"),
            (2, "ReorderInput_token_1", "ReorderInput"),
            (1, "sum", "Loop"),
        )
    ]
    layers = ["w + product + PWN(Relu_1, sum)", "{ForeignNode[product...sum]}", "(Unnamed Layer* 1) [Shuffle]"]
    for content in (
        [*events, {"cat": "Session", "name": "model_run"}],
        [{"count": 3}, *({"name": name, "averageMs": 0.5} for name in layers)],
        {"avg_performance": {"nodes": [{"name": "product", "real_time": "1"}], "total_real_time": 1}},
    ):
        yield json.dumps(content, indent=0).encode()


BY_TARGET = {"openvino": openvino, "profile": profile}


def save(target: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(BY_TARGET[target]()):
        (folder / str(number)).write_bytes(seed)
