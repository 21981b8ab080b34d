import math
import os
import struct

import pytest

from encode import INT64, external_tensor, graph, message, model, tensor, varint


def model_of(*tensors):
    return model(graph([], initializers=tensors))


def test_points_out_what_is_odd(onnxlens, save):
    ramp = [float(at) for at in range(1000)]
    path = save(
        model_of(
            tensor("plain", [1000], ramp),
            tensor("near", [1000], [*ramp[:200], 0.5, *ramp[201:]]),
            tensor("near_copy", [1000], [*ramp[:200], 0.5, *ramp[201:]]),
            tensor("copy", [1000], ramp),
            tensor("reshaped", [10, 100], ramp),
            tensor("broken", [3], [1.0, math.nan, math.inf]),
            tensor("zero", [4]),
            tensor("fits", [2], [-65519.0, 1.0]),
            tensor("large", [2], [-65520.0, 1.0]),
            tensor("axes", [2], [0, 0], INT64),
        )
    )
    weights = onnxlens.json("weights", path, "--stats")["weights"]
    assert {weight["name"]: weight["flags"] for weight in weights if weight["flags"]} == {
        "near_copy": ["duplicate"],
        "copy": ["duplicate"],
        "broken": ["nan", "inf"],
        "zero": ["all-zero"],
        "large": ["overflows-float16"],
    }
    text = onnxlens("weights", path, "--stats").out
    assert "  near_copy = near\n  copy = plain\n" in text
    assert "Hold NaN (1 weight)\n  broken\n" in text


def test_a_pipe_gives_the_same(onnxlens, save):
    data = model_of(tensor("w", [100_000], [float(at % 7) for at in range(100_000)]))
    assert onnxlens.json("weights", "-", "--stats", input=data) == onnxlens.json("weights", save(data), "--stats")


def test_a_missing_file_fails_without_stopping_the_rest(onnxlens, save):
    save(b"x" + struct.pack("<2f", 1, 3), "here.bin")
    path = save(model_of(external_tensor("a", [2], "gone.bin"), external_tensor("b", [2], "here.bin", offset=1)))
    gone, here = onnxlens.json("weights", path, "--stats", code=3)["weights"]
    assert "gone.bin" in gone["error"]
    assert (here["mean"], here["std"]) == (2, 1)
    skipped = onnxlens.json("weights", path, "--stats", "--no-external")["weights"]
    assert all("mean" not in weight for weight in skipped)


def test_values(onnxlens, save):
    path = save(model_of(tensor("w", [2, 2], [1.0, 2.5, -3.0, 4.0]), tensor("w2", [2000])))
    assert onnxlens("weights", path, "--name", "w").out == "w  float32 2×2\n[0, :]    1  2.5\n[1, :]   -3    4\n"
    assert onnxlens.json("weights", path, "--name", "w")["weights"][0]["values"] == [1, 2.5, -3, 4]
    assert "…" in onnxlens("weights", path, "--name", "w2").out
    assert onnxlens("weights", path, "--name", "w2", "--all").out.split().count("0") == 2000
    assert "no weight named v" in onnxlens("weights", path, "--name", "v", code=2).err


def test_saving_needs_one_weight_and_spares_the_model(onnxlens, save, tmp_path):
    data = model_of(tensor("a", [2]), tensor("b", [2]))
    path = save(data)
    assert "--name" in onnxlens("weights", path, "-o", tmp_path / "w.npy", code=2).err
    onnxlens("weights", path, "--name", "a", "-o", path, code=2)
    assert path.read_bytes() == data
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("folder", ["", "missing"])
def test_a_long_list_of_varints_with_and_without_a_temporary_file(onnxlens, save, tmp_path, folder):
    numbers, rounds = [0, -1, 300, 70_000, 1], 300_000
    packed = b"".join(map(varint, numbers)) * rounds
    path = save(model_of(message({1: [5 * rounds], 2: INT64, 7: packed, 8: "w"})))
    (found,) = onnxlens.json("weights", path, "--stats", env=os.environ | {"TMPDIR": tmp_path / folder})["weights"]
    assert (found["min"], found["max"], found["zeros"]) == (-1, 70_000, rounds)
    assert found["mean"] == pytest.approx(sum(numbers) / 5)
