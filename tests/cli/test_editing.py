"""edit, extract, merge and simplify as a user sees them. tests/peers runs the results."""

import json
import struct

import pytest

from encode import BOOL, INT64, field, function, graph, model, node, tensor, value


def layers(batch="batch", **options):
    nodes = [
        node("MatMul", ["x", "w"], ["product"], "multiply"),
        node("LeakyRelu", ["product"], ["hidden"], "activate"),
        node("Softmax", ["hidden"], ["y"], "normalise"),
    ]
    weights = [tensor("w", [3, 2], [1, 2, 3, 4, 5, 6])]
    return model(graph(nodes, [value("x", [batch, 3])], [value("y", [batch, 2])], weights), **options)


def unary(op, shape, dtype=1, **options):
    return model(
        graph([node(op, ["x"], ["y"], "only")], [value("x", shape, dtype)], [value("y", shape, dtype)]), **options
    )


def npy(shape, values, dtype="f4"):
    header = f"{{'descr': '<{dtype}', 'fortran_order': False, 'shape': {tuple(shape)}}}\n".encode()
    elements = struct.pack(f"<{len(values)}{'f' if dtype == 'f4' else 'd'}", *values)
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + elements


class Result:
    def __init__(self, onnxlens, path, run):
        onnxlens("check", "--full", path)
        self.path, self.run, self.info = path, run, onnxlens.json("info", path)
        self.nodes = onnxlens.json("nodes", path)["nodes"]
        self.ops = [each["op"] for each in self.nodes]
        self.inputs, self.outputs = (
            {name: port["shape"] for name, port in self.info[side].items()} for side in ("inputs", "outputs")
        )


@pytest.fixture
def make(onnxlens, save, tmp_path):
    """Runs a command on models given as bytes. The result must be valid, and a refusal must write nothing."""

    def run(command, *args, code=0):
        out = tmp_path / "out.onnx"
        out.unlink(missing_ok=True)
        args = [save(arg, f"{at}.onnx") if isinstance(arg, bytes) else arg for at, arg in enumerate(args)]
        done = onnxlens(command, *args, "-o", out, code=code)
        assert out.exists() == (code == 0)
        return done.err if code else Result(onnxlens, out, done)

    return run


def test_metadata(make):
    source = layers(metadata={"a": "1", "b": "2", "c": "3"}) + field(2, "old") + field(6, "a doc string")
    flags = [
        "--meta",
        "a=x=1,y=[2]",
        "--meta",
        "d=",
        "--remove-meta",
        "b",
        "--producer",
        "me",
        "--producer-version",
        "2",
    ]
    result = make("edit", source, *flags, "--doc", "")
    assert list(result.info["metadata"].items()) == [("a", "x=1,y=[2]"), ("c", "3"), ("d", "")]
    assert result.info["producer"] == {"name": "me", "version": "2"}
    assert b"a doc string" not in result.path.read_bytes()


def test_renames_reach_into_bodies_and_may_swap(make):
    def branch(op):
        return graph([node(op, ["x"], [op])], [], [value(op, [2])])

    choice = node("If", ["c"], ["y"], "choice", then_branch=branch("Neg"), else_branch=branch("Abs"))
    source = model(graph([choice], [value("x", [2]), value("c", [], BOOL)], [value("y", [2])]))
    result = make("edit", source, "--rename", "x=y", "--rename", "y=x", "--rename-node", "choice=if")
    assert (list(result.inputs), list(result.outputs), result.nodes[0]["name"]) == (["y", "c"], ["x"], "if")
    assert result.nodes[0]["attributes"]["then_branch"]["nodes"][0]["inputs"] == ["y"]
    assert "another tensor" in make("edit", source, "--rename", "x=Neg", code=2)


def test_unique_names_and_order(make):
    nodes = [node("Abs", ["b"], ["y"], "n"), node("Neg", ["a"], ["b"], "n"), node("Relu", ["x"], ["a"], "n_1")]
    result = make("edit", model(graph(nodes, [value("x", [2])], [value("y", [2])])), "--sort", "--unique-node-names")
    assert [(each["op"], each["name"]) for each in result.nodes] == [("Relu", "n_1"), ("Neg", "n_2"), ("Abs", "n")]


def test_inputs_and_outputs(make):
    assert make("edit", layers(), "--add-output", "hidden").outputs == {"y": ["batch", 2], "hidden": ["batch", 2]}
    assert make("edit", layers(), "--add-output", "product", "--drop-output", "y").ops == ["MatMul"]
    assert make("edit", layers(), "--add-input", "w").inputs == {"x": ["batch", 3], "w": [3, 2]}
    cut = make("edit", layers(), "--add-input", "hidden", "--drop-input", "x")
    assert (cut.inputs, cut.ops, cut.info["parameters"]) == ({"hidden": ["batch", 2]}, ["Softmax"], 0)
    assert make("edit", layers(), "--add-input", "n", "--type", "n=int64[k, 2]").inputs["n"] == ["k", 2]


def test_an_output_of_unknown_type_must_be_given_one(make):
    nodes = [node("Mine", ["x"], ["t"], domain="my"), node("Relu", ["t"], ["y"])]
    source = model(graph(nodes, [value("x", [2])], [value("y", [2])]), domains={"my": 1})
    assert "--type" in make("edit", source, "--add-output", "t", code=2)
    assert make("edit", source, "--add-output", "t", "--type", "t=float32[?]").outputs["t"] == [None]


@pytest.mark.parametrize(
    ("batch", "flags", "expected"),
    [
        ("batch", ["--dim", "batch=4"], 4),
        ("batch", ["--shape", "x=4x3"], 4),
        (1, ["--shape", "x=4,3"], 4),
        (1, ["--dynamic", "x:0=n"], "n"),
        (1, ["--dynamic", "x[0]=n"], "n"),
        ("batch", ["--dynamic", "0=n"], "n"),
    ],
)
def test_dimensions_change_in_all_declarations(make, batch, flags, expected):
    stored = make("edit", layers(batch), "--store-shapes").path.read_bytes()
    assert stored.count(b"hidden") == 3
    result = make("edit", stored, *flags)
    assert (result.inputs, result.outputs) == ({"x": [expected, 3]}, {"y": [expected, 2]})
    assert b"batch" not in result.path.read_bytes()


def test_attributes_take_the_kind_of_the_standard(make):
    result = make("edit", layers(), "--attribute", "activate:alpha=1", "--attribute", "2:axis=0")
    assert [each["attributes"] for each in result.nodes] == [{}, {"alpha": 1}, {"axis": 0}]
    assert make("edit", result.path.read_bytes(), "--remove-attribute", "activate:alpha").nodes[1]["attributes"] == {}


def test_weights_from_npy(make, onnxlens, save):
    result = make("edit", layers(), "--weight", f"w={save(npy([3, 1], [1, 2, 3]), 'w.npy')}", "--scale", "w=0.5")
    assert result.outputs == {"y": ["batch", 1]}
    assert onnxlens("weights", result.path, "--name", "w", "-o", "-").raw.endswith(struct.pack("<3f", 0.5, 1, 1.5))
    assert "invalid" in make("edit", layers(), "--weight", f"w={save(npy([2, 2], [0] * 4), 'w.npy')}", code=2)
    assert "float64" in make("edit", layers(), "--weight", f"w={save(npy([3, 2], [0] * 6, 'f8'), 'w.npy')}", code=2)
    assert "gone.npy" in make("edit", layers(), "--weight", "w=gone.npy", code=3)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--rename", "x=hidden"], "another tensor named hidden"),
        (["--rename", "hid=h"], "similar: hidden"),
        (["--rename", "x"], "OLD=NEW"),
        (["--rename-node", "multiply=activate"], "another node"),
        (["--drop-input", "x"], "still read"),
        (["--drop-output", "y"], "no output"),
        (["--remove-meta", "author"], "author"),
        (["--attribute", "activate:beta=1"], "beta"),
        (["--attribute", "normalise:axis=0.5"], "of kind int"),
        (["--attribute", "normalise:axis=5"], "invalid"),
        (["--shape", "x=1x4"], "invalid"),
        (["--dim", "width=1"], "width"),
        (["--scale", "x=2"], "not a dense weight"),
        (["--external", "--inline"], "one place"),
    ],
)
def test_a_bad_edit_is_refused_with_its_reason(make, flags, cause):
    assert cause in make("edit", layers(), *flags, code=2)


@pytest.mark.parametrize(
    "flags", [["--from", "product", "--to", "hidden"], ["--node", "activate"], ["--node", "act*"], ["--node", "1"]]
)
def test_extract_takes_just_what_is_needed(make, flags):
    result = make("extract", layers(), *flags)
    assert (result.inputs, result.ops, result.outputs) == (
        {"product": ["batch", 2]},
        ["LeakyRelu"],
        {"hidden": ["batch", 2]},
    )
    assert result.info["graph"]["initializers"] == 0


def test_extract_takes_several_tensors(make):
    for names in (["product", "hidden"], ["product,hidden"], ["product", "--to", "hidden"]):
        assert list(make("extract", layers(), "--to", *names).outputs) == ["product", "hidden"]
    assert "--from" in make("extract", layers(), code=2)


def test_extracted_nodes_bring_their_shape_arithmetic(make):
    nodes = [node("Relu", ["x"], ["t"]), node("Shape", ["t"], ["s"]), node("Expand", ["t", "s"], ["y"], "last")]
    result = make("extract", model(graph(nodes, [value("x", ["n"])], [value("y", ["n"])])), "--node", "last")
    assert (result.inputs, result.ops) == ({"t": ["n"]}, ["Shape", "Expand"])


def calling(op):
    functions = [
        function("local", name, ["a"], ["b"], [node(inner, ["a"], ["b"])]) for name, inner in (("F", op), ("G", "Sin"))
    ]
    nodes = [node("F", ["x"], ["t"], domain="local"), node("G", ["t"], ["y"], domain="local")]
    return model(graph(nodes, [value("x", [2])], [value("y", [2])]), domains={"local": 1}, functions=functions)


def test_functions_are_dropped_shared_or_renamed(make):
    assert b"Sin" not in make("extract", calling("Relu"), "--to", "t").path.read_bytes()
    assert make("merge", calling("Relu"), calling("Relu"), "--connect", "y=x").ops == ["F", "G", "F", "G"]
    assert make("merge", calling("Relu"), calling("Neg"), "--connect", "y=x").ops == ["F", "G", "b_F", "b_G"]


def test_merge_prefixes_only_what_clashes(make):
    joined = make("merge", layers(), unary("Neg", ["n", 2]), "--connect", "y=x")
    assert (joined.inputs, joined.outputs) == ({"x": ["batch", 3]}, {"b_y": ["batch", 2]})
    beside = make("merge", layers(), unary("Neg", ["batch"]), "--prefix", "2/")
    assert beside.inputs == {"x": ["batch", 3], "2/x": ["2/batch"]}
    assert [each["name"] for each in beside.nodes][2:] == ["normalise", "only"]
    assert list(make("merge", layers(), layers(), "--by-name").inputs) == ["x"]


@pytest.mark.parametrize(
    ("second", "link", "cause"),
    [
        (unary("Neg", ["n", 2], opset=13), "y=x", "ai.onnx 17 and the second 13"),
        (unary("Neg", ["n", 2], INT64), "y=x", "types disagree"),
        (unary("Neg", ["n", 5]), "y=x", "shapes disagree"),
        (unary("Neg", ["n"]), "y=x", "shapes disagree"),
        (unary("Neg", ["n", 2]), "y=z", "no input named z; it has x"),
    ],
)
def test_merge_says_what_disagrees(make, second, link, cause):
    assert cause in make("merge", layers(), second, "--connect", link, code=2)


def test_simplify_says_what_changed_and_runs_only_the_chosen_passes(make, onnxlens):
    nodes = [node("Identity", ["x"], ["a"]), node("Transpose", ["a"], ["b"], perm=[0]), node("Relu", ["b"], ["y"])]
    source = model(graph(nodes, [value("x", ["n"])], [value("y", ["n"])]))
    assert make("simplify", source, "--passes", "eliminate_identity").ops == ["Transpose", "Relu"]
    assert make("simplify", source, "--skip", "eliminate_identity").ops == ["Identity", "Relu"]
    result = make("simplify", source, "--json")
    report = json.loads(result.run.raw)
    assert report["passes"] == {"eliminate_identity": 1, "eliminate_nop_transpose": 1}
    assert report["bytes"] == {"before": len(source), "after": result.path.stat().st_size}
    piped = onnxlens("simplify", "-", "-o", "-", input=source)
    assert piped.raw == result.path.read_bytes()
    assert "eliminate_identity" in piped.err
    assert "no pass named nope" in make("simplify", source, "--passes", "nope", code=2)


def reshaped(target, shape=(1, 2, 3), out=(1, 6)):
    nodes = [node("Reshape", ["x", "target"], ["flat"], "flatten"), node("Relu", ["flat"], ["y"])]
    weights = [tensor("target", [len(target)], target, INT64)]
    return model(graph(nodes, [value("x", shape)], [value("y", out)], weights))


@pytest.mark.parametrize(
    ("source", "axis"),
    [(reshaped([1, 6]), 0), (reshaped([0, 6]), 1), (reshaped([1, 0, 3], [1, "rows", 3], [1, "rows", 3]), 0)],
)
def test_a_built_in_size_cannot_become_dynamic(make, source, axis):
    assert "Reshape flatten: cannot reshape" in make("edit", source, "--dynamic", f"x:{axis}=n", code=2)


@pytest.mark.parametrize(
    ("source", "axis", "note"),
    [
        (reshaped([-1, 6]), 0, ""),
        (reshaped([1, -1]), 0, "no output has an axis of size n"),
        (reshaped([-1, 6]), 1, "not every size runs: at n=1, Reshape flatten"),
        (
            model(
                graph([node("Op", ["x"], ["y"], "own", "my")], [value("x", [1])], [value("y", [1])]), domains={"my": 1}
            ),
            0,
            "unknown after Op own",
        ),
    ],
)
def test_dynamic_says_what_may_not_run(make, source, axis, note):
    said = make("edit", source, "--dynamic", f"x:{axis}=n").run.err
    assert note in said
    assert bool(said) == bool(note)


def test_a_built_in_size_can_be_replaced_or_overruled(make, save):
    header = b"{'descr': '<i8', 'fortran_order': False, 'shape': (2,)}\n"
    target = save(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + struct.pack("<2q", -1, 6), "t.npy")
    mended = make("edit", reshaped([1, 6]), "--dynamic", "0=n", "--weight", f"target={target}")
    assert mended.outputs == {"y": ["n", 6]}
    assert make("edit", reshaped([1, 6]), "--type", "x=float32[n,2,3]").inputs == {"x": ["n", 2, 3]}


def side_by_side(*shapes, **options):
    names = [f"x{at}" for at in range(len(shapes))]
    ports = [value(name, shape) for name, shape in zip(names, shapes, strict=True)]
    return model(graph([node("Sum", names, ["y"])], ports, [value("y", [None])]), **options)


def test_merge_does_not_give_two_sizes_one_name(make):
    merged = make("merge", unary("Neg", ["n"]), side_by_side(["n"], ["b_n"]))
    assert merged.inputs == {"x": ["n"], "x0": ["b_n_1"], "x1": ["b_n"]}
    assert make("merge", unary("Neg", ["None"]), side_by_side(["None"], ["None"])).inputs["x0"] == ["None"]


def test_fixing_an_unnamed_size_leaves_the_others(make):
    assert make("edit", side_by_side(["None"], ["None"]), "--shape", "x0=1").inputs == {"x0": [1], "x1": ["None"]}


def test_merge_knows_the_opset_of_a_model_without_imports(make):
    old = field(1, 2) + field(7, graph([node("Softmax", ["x"], ["y"])], [value("x", [2])], [value("y", [2])]))
    assert "ai.onnx 1 and the second 17" in make("merge", old, layers(), code=2)


def test_merge_lets_no_function_take_over_an_operator(make):
    main = graph([node("Own", ["x"], ["y"], domain="my")], [value("x", [2])], [value("y", [2])])
    own = function("my", "Own", ["a"], ["b"], [node("Neg", ["a"], ["b"])])
    defines, uses = model(main, domains={"my": 1}, functions=[own]), model(main, domains={"my": 1})
    assert "function Own would take the place" in make("merge", defines, uses, code=2)
    assert make("merge", uses, defines).ops == ["Own", "b_Own"]


def test_extract_keeps_the_scale_of_an_annotated_tensor(make):
    nodes = [node("Neg", ["x"], ["a"]), node("Neg", ["a"], ["y"])]
    main = graph(nodes, [value("x", [2])], [value("y", [2])], [tensor(f"{name}_scale", [], [1]) for name in "ay"])
    for name in "ay":
        main += field(14, field(1, name) + field(2, field(1, "SCALE_TENSOR") + field(2, f"{name}_scale")))
    part = make("extract", model(main), "--to", "a").path.read_bytes()
    assert (part.count(b"a_scale"), part.count(b"y_scale")) == (2, 0)


def test_a_single_operator_is_not_offered_as_a_block(make):
    assert "only single operators" in make("extract", unary("Neg", [2]), "--block", "Neg", code=2)
