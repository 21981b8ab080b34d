"""Memory follows the graph, however the weights are cut into tensors."""

import subprocess

import pytest

from encode import graph, model, node, tensor, value

MEGABYTES = 64


def chain(side, count):
    nodes = [node("MatMul", [f"t{at}", f"w{at}"], [f"t{at + 1}"]) for at in range(count)]
    weights = [tensor(f"w{at}", [side, side], at.to_bytes(4, "little") * side**2) for at in range(count)]
    return model(graph(nodes, [value("t0", [1, side])], [value(f"t{count}", [1, side])], weights))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """One graph, with tensors of 1.6 kB and of 64 kB."""
    folder = tmp_path_factory.mktemp("memory")
    for side in (20, 128):
        (folder / f"{side}.onnx").write_bytes(chain(side, MEGABYTES * 16))
    return folder


@pytest.mark.parametrize(
    "words",
    [
        "info",
        "info --format git",
        "check --full",
        "lint",
        "weights --stats",
        "diff MODEL",
        "edit --rename w7=other -o out.onnx",
        "simplify -o out.onnx",
    ],
)
def test_small_weights_do_not_stay_in_memory(onnxlens, models, words):
    def peak_megabytes(path):
        command, *options = words.replace("MODEL", path).split()
        done = subprocess.run(
            ["/usr/bin/time", "-f%M", onnxlens.path, command, path, *options],
            cwd=models,
            capture_output=True,
            check=True,
        )
        return int(done.stderr.split()[-1]) / 1024

    assert peak_megabytes("128.onnx") - peak_megabytes("20.onnx") < MEGABYTES / 2
