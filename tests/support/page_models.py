"""Writes the models of the page's browser tests into a folder."""

import sys
from pathlib import Path

from encode import BOOL, INT64, external_tensor, function, graph, model, node, tensor, value


def stack(layers):
    """Residual layers in a row, then a reshape whose target is worked out by nodes that carry no data."""
    nodes, weights, last = [], [tensor("rest", [1], [-1], INT64)], "x"
    for at in range(layers):
        name = f"/layers.{at}"
        weights += [tensor(f"up.{at}", [4, 32], [at + 0.25] * 128), tensor(f"down.{at}", [32, 4])]
        nodes += [
            node("MatMul", [last, f"up.{at}"], [f"wide.{at}"], f"{name}/up/MatMul"),
            node("LeakyRelu", [f"wide.{at}"], [f"active.{at}"], f"{name}/LeakyRelu", alpha=0.125),
            node("MatMul", [f"active.{at}", f"down.{at}"], [f"narrow.{at}"], f"{name}/down/MatMul"),
            node("Add", [last, f"narrow.{at}"], [f"sum.{at}"], f"{name}/Add"),
        ]
        last = f"sum.{at}"
    nodes += [
        node("Shape", [last], ["rows"], "measure", end=1),
        node("Concat", ["rows", "rest"], ["target"], "target größe", axis=0),
        node("Reshape", [last, "target"], ["y"], "flatten"),
    ]
    return model(graph(nodes, [value("x", ["batch", 4])], [value("y", ["batch", 4])], weights))


def stages():
    """Copies in which each layer has a module of its own, and only the tensors say so."""
    nodes, weights, last = [], [], "x"
    for at in range(3):
        up, active, down = f"stage/up.{at}/y", f"stage/active.{at}/y", f"stage/down.{at}/y"
        weights += [tensor(f"u{at}", [4, 32]), tensor(f"d{at}", [32, 4])]
        nodes += [
            node("MatMul", [last, f"u{at}"], [up], f"widen{at}"),
            node("Relu", [up], [active]),
            node("MatMul", [active, f"d{at}"], [down]),
            node("Add", [last, down], [f"stage/sum.{at}/y"]),
        ]
        last = f"stage/sum.{at}/y"
    return model(graph(nodes, [value("x", [1, 4])], [value(last, [1, 4])], weights))


def branches_and_calls():
    """One function that is called with two shapes, and an If."""
    body = [node("Exp", ["a"], ["e"], "inner_exp"), node("Concat", ["e", "e"], ["b"], "inner_concat", axis=0)]
    arm = lambda op: graph([node(op, ["twice"], [op], f"in_{op}")], [], [value(op)])  # noqa: E731
    nodes = [
        node("Double", ["x"], ["once"], "first_call", "my"),
        node("Double", ["once"], ["twice"], "second_call", "my"),
        node("If", ["flag"], ["y"], "choose", then_branch=arm("Sin"), else_branch=arm("Cos")),
    ]
    main = graph(nodes, [value("x", [3]), value("flag", [], BOOL)], [value("y")])
    return model(main, domains={"my": 1}, functions=[function("my", "Double", ["a"], ["b"], body)])


def with_external_weight():
    weight = external_tensor("w", [2], "secret.bin")
    return model(graph([node("Add", ["x", "w"], ["y"])], [value("x", [2])], [value("y", [2])], [weight]))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "stack.onnx").write_bytes(stack(6))
    (folder / "longer.onnx").write_bytes(stack(9))
    (folder / "stages.onnx").write_bytes(stages())
    (folder / "calls.onnx").write_bytes(branches_and_calls())
    (folder / "external.onnx").write_bytes(with_external_weight())
    (folder / "secret.bin").write_bytes(bytes.fromhex("00509a44") * 2)  # 1234.5
