import json
import math

from encode import (
    BOOL,
    INT64,
    entries,
    external_tensor,
    field,
    function,
    graph,
    message,
    model,
    node,
    tensor,
    tensor_type,
    value,
)


def layers(weights, activation=lambda at, a, b: [node("Relu", [a], [b])], output=(1, 2), **options):
    """A chain of MatMul and an activation, named by position."""
    nodes = []
    for at in range(len(weights)):
        nodes += [node("MatMul", [f"t{at}", f"w{at}"], [f"m{at}"]), *activation(at, f"m{at}", f"t{at + 1}")]
    nodes.append(node("Identity", [f"t{len(weights)}"], ["y"]))
    stored = [tensor(f"w{at}", [2, 2], [float(number), 0.0, 0.0, 1.0]) for at, number in enumerate(weights)]
    return model(graph(nodes, [value("t0", [1, 2])], [value("y", output)], stored), **options)


def diff(onnxlens, save, before, after, *flags):
    report = onnxlens.json("diff", save(before, "a.onnx"), save(after, "b.onnx"), *flags, code=(0, 1))
    assert report["same"] == (not report["changes"])
    return report["changes"]


def summary(changes):
    return [(change["kind"], change["action"], change["name"]) for change in changes if change["kind"] != "rename"]


def test_a_model_equals_itself_also_from_a_pipe(onnxlens, save):
    data = layers([1, 2])
    assert onnxlens("diff", "-", save(data), input=data).out == "No differences.\n"


def test_interface_and_header_come_first(onnxlens, save):
    before = layers([1], output=[1, 84, 8400], metadata={"author": "a"})
    changes = diff(onnxlens, save, before, layers([2], output=[1, 8400, 84], opset=18))
    assert [change["kind"] for change in changes] == ["output", "opset", "metadata", "weight"]
    assert changes[0]["message"] == "float32 1×84×8400 → float32 1×8400×84 (axes 1 and 2 are swapped)"


def test_the_same_change_in_each_layer_prints_once(onnxlens, save):
    def leaky(alpha):
        return layers(range(32), lambda at, a, b: [node("LeakyRelu", [a], [b], alpha=alpha)])

    text = onnxlens("diff", save(leaky(0.1), "a.onnx"), save(leaky(0.2), "b.onnx"), code=1).out
    assert text.count("LeakyRelu") == 1
    assert "LeakyRelu alpha: 0.1 → 0.2  ×32" in text


def test_an_insertion_in_each_layer_without_names(onnxlens, save):
    def longer(at, a, b):
        return [node("Relu", [a], [f"r{at}"]), node("Tanh", [f"r{at}"], [b])]

    after = layers([0] * 20, longer).replace(b"m1", b"k1")
    assert summary(diff(onnxlens, save, layers([0] * 20), after)) == [
        ("node", "added", f"t{at + 1}") for at in range(20)
    ]


def test_weights_say_which_of_equal_layers_is_new(onnxlens, save):
    changes = diff(onnxlens, save, layers([1, 2, 3, 4, 5]), layers([1, 2, 9, 3, 4, 5]))
    assert [(kind, action) for kind, action, _ in summary(changes)] == [("node", "added")] * 2
    assert "m2" in [name for _, _, name in summary(changes)]


def test_errors_of_a_weight(onnxlens, save):
    [change] = diff(onnxlens, save, layers([1, 3]), layers([1, 5]))
    assert (change["name"], change["differing"], change["max_error"]) == ("w1", 1, 2)
    assert math.isclose(change["relative_error"], 2 / math.sqrt(10))
    assert diff(onnxlens, save, layers([1, 3]), layers([1, 5]), "--no-weights") == []
    assert diff(onnxlens, save, layers([1]), layers([math.nan]))[0]["max_error"] == "inf"
    assert diff(onnxlens, save, layers([math.nan]), layers([math.nan])) == []


def test_integer_operands_are_structure(onnxlens, save):
    def sliced(end):
        stored = [tensor("start", [1], [0], INT64), tensor("end", [1], [end], INT64)]
        return model(graph([node("Slice", ["x", "start", "end"], ["y"])], [value("x")], [value("y")], stored))

    changes = diff(onnxlens, save, sliced(2**63 - 1), sliced(2**63 - 2), "--no-weights")
    assert summary(changes) == [("weight", "changed", "end")]


def test_missing_data_is_not_called_equal(onnxlens, save):
    path = save(model(graph([], initializers=[external_tensor("w", [4], "gone.bin")])))
    run = onnxlens("diff", path, path, "--json", code=3)
    assert (json.loads(run.out)["same"], json.loads(run.out)["weights_unread"]) == (None, 1)
    assert "1 weight were not compared" in run.err
    assert onnxlens("diff", path, path, code=3).out.startswith("Unknown whether")
    assert onnxlens.json("diff", path, path, "--no-weights")["same"] is True


def test_the_sign_of_a_zero_is_a_change(onnxlens, save):
    [change] = diff(onnxlens, save, layers([0.0]), layers([-0.0]))
    assert (change["differing"], change["max_error"]) == (1, 0)


def test_swapped_outputs_are_told_apart_by_position(onnxlens, save):
    def split(*names):
        return model(graph([node("Split", ["x"], names)], [value("x", [4])], [value("y", [2]), value("z", [2])]))

    messages = [change["message"] for change in diff(onnxlens, save, split("y", "z"), split("z", "y"))]
    assert "comes from y (Split output 1) in place of y (Split output 0)" in messages


def test_bodies_and_functions(onnxlens, save):
    def nested(in_branch, in_function):
        def branch(op):
            return graph([node(op, ["x"], ["inner"])], [], [value("inner")])

        nodes = [
            node("If", ["c"], ["t"], then_branch=branch("Relu"), else_branch=branch(in_branch)),
            node("F", ["t"], ["y"], domain="my"),
        ]
        local = function("my", "F", ["a"], ["b"], [node("Softmax", ["a"], ["b"], axis=in_function)])
        main = graph(nodes, [value("x"), value("c", [], BOOL)], [value("y")])
        return model(main, domains={"my": 1}, functions=[local])

    changes = diff(onnxlens, save, nested("Tanh", 0), nested("Sigmoid", 1))
    assert {change["kind"]: change["node_a"] for change in changes} == {
        "node": [0, "else_branch", 0],
        "attribute": ["my.F", 0],
    }


def test_cycles_and_undefined_names(onnxlens, save):
    def looped(other):
        return model(graph([node("Add", ["b", other], ["a"]), node("Relu", ["a"], ["b"])], [], [value("b")]))

    assert diff(onnxlens, save, looped("u"), looped("u")) == []
    assert summary(diff(onnxlens, save, looped("u"), looped("v"))) == [("node", "rewired", "a")]


def test_the_picture_opens_only_the_changed_layer(onnxlens, save, tmp_path):
    def activation(at, a, b):
        return [node("Tanh" if at == 20 else "Relu", [a], [b])]

    paths = save(layers(range(40)), "a.onnx"), save(layers(range(40), activation), "b.onnx")
    onnxlens("diff", *paths, "-o", tmp_path / "d.json", code=1)
    assert len(json.loads((tmp_path / "d.json").read_text())["boxes"]) < 12
    assert "was Relu" in onnxlens("diff", *paths, "-o", "-", code=1).out
    onnxlens("diff", *paths, "-o", paths[0], "--format", "svg", code=2)


def test_the_opsets_of_functions_count(onnxlens, save):
    def calls(opset):
        """Softmax works on other axes from opset 13 on."""
        bodies = [function("my", name, ["a"], ["b"], [node("Softmax", ["a"], ["b"])], opset) for name in "FG"]
        nodes = [node("F", ["x"], ["t"], domain="my"), node("G", ["t"], ["y"], domain="my")]
        return model(graph(nodes, [value("x", [2, 3, 4])], [value("y")]), domains={"my": 1}, functions=bodies)

    (change,) = diff(onnxlens, save, calls(11), calls(13))
    assert (change["kind"], change["name"]) == ("opset", "ai.onnx")
    assert change["message"] == "in 2 functions, such as F: 11 → 13"


def test_a_key_that_differs_on_all_nodes_is_one_change(onnxlens, save):
    def traced(folder, alpha):
        def activation(at, a, b):
            trace = field(9, entries({"stack_trace": f"{folder}/net.py:{at}", "kept": at}))
            return [node("LeakyRelu", [a], [b], f"act{at}", alpha=alpha if at == 7 else 0.1) + trace]

        return layers(range(32), activation)

    changes = diff(onnxlens, save, traced("old", 0.1), traced("new", 0.2))
    assert summary(changes) == [("metadata", "changed", "stack_trace"), ("attribute", "changed", "act7")]
    assert changes[0]["message"] == "in 32 nodes, such as act0: old/net.py:0 → new/net.py:0"


def test_doc_strings_of_parts_count(onnxlens, save):
    def documented(text):
        add = node("Add", ["x", "w"], ["y"], "add") + field(6, text)
        ports = [value("x", [2]) + field(3, text)], [value("y", [2]) + field(3, text)]
        return model(graph([add], *ports, [tensor("w", [2]) + field(12, text)]))

    messages = {change["message"] for change in diff(onnxlens, save, documented("a"), documented("b"))}
    assert messages == {f"in {part}: a → b" for part in ("node add", "input x", "output y", "weight w")}


def test_denotations_count(onnxlens, save):
    def denoted(text):
        shape = field(1, message({1: 2, 3: text}))
        image = message({1: "x", 2: message({1: message({1: 1, 2: shape}), 6: "IMAGE"})})
        return model(graph([node("Relu", ["x"], ["y"])], [image], [value("y", [2])]))

    (change,) = diff(onnxlens, save, denoted("DATA_BATCH"), denoted("DATA_CHANNEL"))
    assert (change["kind"], change["message"]) == ("metadata", "in input x: IMAGE: DATA_BATCH → IMAGE: DATA_CHANNEL")


def test_the_shape_in_a_type_attribute_counts(onnxlens, save):
    def optional(shape):
        empty = node("Optional", [], ["y"], "none") + field(5, message({1: "type", 14: tensor_type(shape), 20: 13}))
        return model(graph([empty], [], [value("y")]))

    assert summary(diff(onnxlens, save, optional([2]), optional([3]))) == [("attribute", "changed", "none")]


def test_changes_are_not_drawn_as_a_page(onnxlens, save, tmp_path):
    path = save(layers([1]))
    assert "not as an HTML page" in onnxlens("diff", path, path, "-o", tmp_path / "d.html", code=2).err


def test_an_attribute_that_spells_out_its_default_says_so(onnxlens, save):
    def leaky(**attributes):
        return layers([1], lambda at, a, b: [node("LeakyRelu", [a], [b], **attributes)])

    for alpha, ending in [(0.01, "0.01 (the default)"), (0.5, "0.5")]:
        (change,) = diff(onnxlens, save, leaky(), leaky(alpha=alpha))
        assert change["message"] == f"LeakyRelu alpha: not set → {ending}"
