import json
import os
import subprocess

import pytest

import encode as e
from places import EXAMPLE

X, Y = e.value("x", ["batch", 3]), e.value("y", ["batch", 3])
RELU = e.model(e.graph([e.node("Relu", ["x"], ["y"])], [X], [Y]))
HOSTILE = '</td><script>"|`[a](b)\x1b[2J\n\u202e'


def row(text, start):
    """The words of the one line that starts so."""
    (line,) = [line for line in text.splitlines() if line.strip().startswith(start)]
    return line.split()


def test_json_has_the_keys_that_scripts_depend_on(onnxlens, save):
    weights = [e.tensor("w", [3, 3]), e.tensor("scale", [], [2.0]), e.tensor("axes", [1], [0], e.INT64)]
    nodes = [
        e.node("Constant", [], ["b"], value=e.tensor("", [3], dtype=e.FLOAT16)),
        e.node("Gemm", ["x", "w", "b"], ["t"]),
        e.node("Gelu", ["t"], ["y"], domain="com.microsoft"),
    ]
    graph = e.graph(nodes, [e.value("z", [-1, None, 0], e.BOOL), e.value("w", [3, 3]), X], [e.value("y")], weights)
    path = save(e.model(graph, domains={"com.microsoft": 1}, metadata={"author": "x"}) + e.message({2: "me", 3: "2"}))
    expected = {
        "file": str(path),
        "format": "onnx",
        "ir_version": 8,
        "producer": {"name": "me", "version": "2"},
        "opsets": {"ai.onnx": 17, "com.microsoft": 1},
        "metadata": {"author": "x"},
        "graph": {"name": "g", "nodes": 3, "initializers": 3},
        "inputs": {
            "z": {"shape": [None, None, 0], "type": "tensor(bool)", "dtype": "bool"},
            "x": {"shape": ["batch", 3], "type": "tensor(float)", "dtype": "float32"},
        },
        "outputs": {"y": {"shape": None, "type": "tensor(float)", "dtype": "float32"}},
        "operators": {"Constant": 1, "Gemm": 1, "com.microsoft.Gelu": 1},
        "parameters": 9 + 3,
        "weight_bytes": 36 + 4 + 8 + 6,
    }
    info = onnxlens.json("info", path)
    assert {key: info[key] for key in expected} == expected
    assert list(info["inputs"]) == ["z", "x"]
    assert info["weights_by_dtype"]["float32"] == {"tensors": 2, "parameters": 9, "bytes": 40}


def test_a_bare_model_means_info(onnxlens):
    text = onnxlens(EXAMPLE).out
    assert text == onnxlens("info", EXAMPLE).out
    assert row(text, "image") == ["image", "float32", "batch×1×28×28", "NCHW,", "dynamic"]
    assert onnxlens.json("info", EXAMPLE) == json.loads(onnxlens(EXAMPLE, "--format", "JSON").out)


def test_a_cache_is_one_line_unless_all_is_asked_for(onnxlens, save):
    names = [f"past_key_values.{layer}.{part}" for layer in range(32) for part in ("key", "value")]
    path = save(e.model(e.graph([], [X] + [e.value(name, ["batch", 2, "past", 8]) for name in names], [X])))
    assert row(onnxlens(path).out, "past_key")[:2] == ["past_key_values.{0…31}.{key,value}", "(64)"]
    assert onnxlens(path, "--all").out.count("past_key_values") == 64


def test_a_crowded_model_still_fits_a_screen(onnxlens, save):
    values = [e.value(f"v{at}", [at]) for at in range(300)]
    nodes = [e.node(f"Operator{at}", [], []) for at in range(300)]
    metadata = {f"key{at}": "long\ntext " * 500 for at in range(300)}
    path = save(e.model(e.graph(nodes, values, values), metadata=metadata) + e.field(6, "word " * 5000))
    lines = onnxlens(path).out.splitlines()
    assert len(lines) <= 64
    assert max(map(len, lines[1:])) <= 100
    assert lines.count("  … and 290 more; --all lists them") == 2


@pytest.mark.parametrize(
    ("before", "layout"),
    [
        ([e.node("Sub", ["mean", "x"], ["t"])], "NCHW"),
        ([e.node("Cast", ["x"], ["c"], to=1), e.node("Transpose", ["c"], ["t"], perm=[0, 3, 1, 2])], "NHWC"),
        ([e.node("Transpose", ["x"], ["t"], perm=[1, 0, 2, 3])], None),
        ([e.node("Transpose", ["x"], ["t"], perm=[0, 9, 1, 2])], None),
        ([e.node("Reshape", ["x", "shape"], ["t"])], None),
    ],
)
def test_the_layout_is_stated_only_where_the_graph_shows_it(onnxlens, save, before, layout):
    graph = e.graph([*before, e.node("Conv", ["t", "w"], ["y"])], [e.value("x", [1, 3, 3, 3]), e.value("w", [1] * 4)])
    inputs = onnxlens.json("info", save(e.model(graph)))["inputs"]
    assert [port.get("layout") for port in inputs.values()] == [layout, None]


def test_each_external_file_has_its_state(onnxlens, save):
    for name in ("m/here.bin", "m/short.bin", "outside.bin"):
        save(bytes(16), name)
    places = [("here.bin", 0), ("here.bin", 8), ("short.bin", 9), ("gone.bin", 0), ("../outside.bin", 0)]
    weights = [e.external_tensor(f"w{at}", [2], name, offset=offset) for at, (name, offset) in enumerate(places)]
    path = save(e.model(e.graph([], initializers=weights)), "m/m.onnx")
    assert [(file["tensors"], file["state"]) for file in onnxlens.json("info", path)["external_files"]] == [
        (2, "present"),
        (1, "too short"),
        (1, "missing"),
        (1, "refused"),
    ]
    assert row(onnxlens(path).out, "gone.bin")[-1] == "missing"
    assert onnxlens.json("info", path, "--no-external")["external_files"][0]["state"] == "not checked"


def test_a_file_above_4_gib_opens_without_being_read(onnxlens, save):
    size = 5 << 30
    head = e.message({1: size // 4, 2: e.FLOAT, 8: "w"}) + b"\x4a" + e.varint(size)
    for tag in (b"\x2a", b"\x3a"):
        head = tag + e.varint(len(head) + size) + head
    path = save(head)
    os.truncate(path, len(head) + size)
    with path.open("ab") as file:
        file.write(RELU)
    info = onnxlens.json("info", path)
    assert (info["weight_bytes"], info["operators"]) == (size, {"Relu": 1})


def test_what_a_later_onnx_adds_is_unknown_and_not_refused(onnxlens, save):
    graph = e.graph([], [e.value("x", [2], 99)], [], [e.tensor("w", [4], b"abc", 99)])
    path = save(e.model(graph, ir_version=99) + e.field(99, "new"))
    info = onnxlens.json("info", path)
    assert (info["inputs"]["x"]["dtype"], info["weight_bytes"], info["unknown_fields"]) == ("unknown", 3, 1)


def test_a_bad_file_does_not_stop_the_others(onnxlens, save):
    good, bad = save(RELU), save(RELU[:20], "cut.onnx")
    first, second, third = onnxlens.json_lines("info", good, bad, good, code=3)
    assert first == third
    assert second.keys() == {"file", "error"}
    run = onnxlens("info", good, bad, good, code=3)
    assert run.out.count("Inputs") == 2
    assert run.err == f"{bad}: {second['error']}\n"


@pytest.mark.parametrize("command", ["info", "nodes", "weights"])
def test_bad_input_is_one_line_and_exit_code_3(onnxlens, save, tmp_path, command):
    cases = {tmp_path: "directory", tmp_path / "none.onnx": "no such file", save(b""): "empty"}
    for path, cause in cases.items():
        run = onnxlens(command, path, code=3)
        assert (run.out, run.err.count("\n")) == ("", 1)
        assert run.err.startswith(f"{path}: ")
        assert cause in run.err.removeprefix(str(path))


@pytest.mark.parametrize("arguments", [[], ["info"], ["info", EXAMPLE, "--format", "xml"], ["nodes", EXAMPLE, "--no"]])
def test_wrong_usage_is_exit_code_2(onnxlens, arguments):
    assert "--help" in onnxlens(*arguments, code=2).err


def test_output_that_cannot_be_written_is_exit_code_3(onnxlens):
    with open("/dev/full", "wb") as full:
        assert subprocess.run([onnxlens.path, EXAMPLE], stdout=full, stderr=subprocess.DEVNULL).returncode == 3


def test_text_from_a_model_stays_text(onnxlens, save):
    value = e.value(HOSTILE, [HOSTILE])
    node = e.node(HOSTILE, [HOSTILE], [b"\xff"], HOSTILE, HOSTILE, **{HOSTILE: HOSTILE})
    graph = e.graph([node], [value], [value], [e.external_tensor(HOSTILE + "w", [1], HOSTILE)], HOSTILE)
    path = save(e.model(graph, domains={HOSTILE: 1}, metadata={HOSTILE: HOSTILE}) + e.field(6, HOSTILE))
    for arguments in (["info"], ["info", "--all"], ["info", "--format", "markdown"], ["nodes"], ["weights"]):
        assert not set(onnxlens(*arguments, path).out) & {"\x1b", "\u202e"}
    markdown = onnxlens("info", path, "--format", "markdown").out
    assert all(markdown.count(mark) == markdown.count("\\" + mark) > 0 for mark in "<`[")
    assert onnxlens.json("info", path)["metadata"] == {HOSTILE: HOSTILE}
    assert onnxlens.json("nodes", path)["nodes"][0]["outputs"] == ["\\xff"]


def test_a_key_that_the_file_repeats_appears_once(onnxlens, save):
    path = save(e.model(e.graph([], [X], [X, X]), metadata={"k": "old"}) + e.field(14, e.entries({"k": "new"})))
    pairs = dict(json.loads(onnxlens("info", path, "--json").out, object_pairs_hook=list))
    assert pairs["metadata"] == [("k", "new")]
    assert len(pairs["outputs"]) == 1


def test_long_names_and_lists_above_many_nodes_do_not_multiply_the_output(onnxlens, save):
    relu = e.node("Relu", [], [])
    holder = e.node("Op", [], [], **{"a" * 100_000: [e.graph([relu])] * 2000})
    path = save(e.model(e.graph([holder]), functions=[e.function("my", "F" * 100_000, [], [], [relu] * 2000)]))
    for flags in ([], ["--json"]):
        assert len(onnxlens("nodes", path, *flags).raw) < 20 * path.stat().st_size
