"""Shapes of graph that make a careless algorithm quadratic or exponential.

Each function in SHAPES takes a size, of which a million is the full one, and gives a model. `stress.py NAME SIZE OUT`
saves one.
"""

import random
import sys
from pathlib import Path

from encode import BOOL, INT64, Graph, external_tensor, field, function, graph, message, model, node, tensor, value

# In what `series` repeats, these become the number of the copy and that of the next.
THIS, NEXT = "<<this>>", "<<next>>"
FLAG = value("flag", [], BOOL)
SHAPES = {}

# Each command that reads a model, with the flags that make it do the most work. `view` serves what out.html holds.
COMMANDS = [
    ["info"],
    ["nodes"],
    ["weights", "--stats"],
    ["shapes"],
    ["cost", "--by", "block"],
    ["draw", "-o", "out.svg"],
    ["draw", "--detail", "raw", "-o", "out.svg"],
    ["draw", "-o", "out.html"],
    ["check", "--full"],
    ["lint"],
    ["diff", "{model}"],
    ["edit", "--meta", "a=b", "-o", "out.onnx"],
    ["edit", "--rename", "00000000=x", "-o", "out.onnx"],
    ["extract", "--from", "00000000", "-o", "out.onnx"],
    ["merge", "{model}", "-o", "out.onnx"],
    ["simplify", "-o", "out.onnx"],
]


def arguments(command, path):
    return [command[0], path, *(path if word == "{model}" else word for word in command[1:])]


def shape(make):
    SHAPES[make.__name__] = make
    return make


def at(number):
    return f"{number:08}"


def series(numbers, template):
    """Filling in a template is a hundred times quicker than encoding each copy."""
    this, following = THIS.encode(), NEXT.encode()
    numbers = range(numbers) if isinstance(numbers, int) else numbers
    return b"".join(template.replace(this, b"%08d" % n).replace(following, b"%08d" % (n + 1)) for n in numbers)


def nodes(numbers, *templates):
    return series(numbers, field(1, templates))


def between(body, last, dims=("batch", 2), **options):
    """A model of `body`, from the input `at(0)` to the output `last`."""
    return model(body + graph([], [value(at(0), list(dims)), FLAG], [value(last, ["rows", "columns"])]), **options)


RELU = node("Relu", [THIS], [NEXT])


@shape
def chain(size):
    return between(nodes(size, RELU), at(size))


@shape
def reversed_chain(size):
    return between(nodes(range(size // 4)[::-1], RELU), at(size // 4))


@shape
def one_name(size):
    return between(nodes(size // 4, node("Relu", [at(0)], [at(0)], "same")), at(0))


@shape
def consumers(size):
    count = size // 10
    gather = field(1, series(count, field(1, "r" + THIS)) + node("Concat", [], ["y"], axis=0))
    return between(nodes(count, node("Relu", [at(0)], ["r" + THIS])) + gather, "y")


@shape
def inputs_and_outputs(size):
    ends = message({11: value(THIS, ["n" + THIS, 2]), 12: value("y" + THIS, ["n" + THIS, 2])})
    return model(series(size // 10, field(1, node("Relu", [THIS], ["y" + THIS])) + ends) + graph([]))


@shape
def initializers(size):
    weights = series(size, field(5, tensor("w" + THIS, [2], THIS.encode())))
    return between(nodes(size, node("Add", [THIS, "w" + THIS], [NEXT])) + weights, at(size))


@shape
def long_prefix(size):
    prefix, count = "/module.0/inner" * 40 + "/", size // 10
    body = nodes(count, node("Relu", [prefix + THIS], [prefix + NEXT], prefix + THIS + "/Relu"))
    return between(field(1, node("Neg", [at(0)], [prefix + at(0)])) + body, prefix + at(count))


@shape
def diamonds(size):
    sides = [node("Relu", [THIS], ["l" + THIS]), node("Tanh", [THIS], ["r" + THIS])]
    return between(nodes(size // 3, *sides, node("Add", ["l" + THIS, "r" + THIS], [NEXT])), at(size // 3))


@shape
def nested_diamonds(size):
    count = size // 10
    turn = field(1, node("Neg", [at(count)], ["u" + at(count)]))
    back = nodes(range(count)[::-1], node("Add", [THIS, "u" + NEXT], ["u" + THIS]))
    return between(nodes(count, RELU) + turn + back, "u" + at(0))


@shape
def tangle(size):
    """No repeats, and no cut that few edges cross."""
    choose, count = random.Random(1), size // 10
    kinds = [field(1, node(op, [THIS, "<<back>>"], [NEXT])) for op in ("Add", "Mul", "Max", "MatMul")]
    body = (
        series([n], choose.choice(kinds)).replace(b"<<back>>", b"%08d" % choose.randint(0, n)) for n in range(count)
    )
    return between(b"".join(body), at(count), dims=(2, 2))


def calling(levels, calls, leaf):
    """Functions that each call the next `calls` times."""

    def call(level, step):
        return node(f"F{level}", [at(step)], [at(step + 1)], domain="local")

    functions = [
        function(
            "local", f"F{level}", [at(0)], [at(calls)], [call(level + 1, n) for n in range(calls)], 17, {"local": 1}
        )
        for level in range(levels)
    ]
    last = function("local", f"F{levels}", [at(0)], [at(1)], [leaf])
    return between(field(1, call(0, 0)), at(1), domains={"local": 1}, functions=[*functions, last])


@shape
def doubling_functions(size):
    """At the full size they expand to four million nodes, which is within the limit."""
    return calling(size.bit_length() + 1, 2, node("Relu", [at(0)], [at(1)]))


@shape
def doubling_functions_with_new_shapes(size):
    return calling(size.bit_length() + 1, 2, node("Concat", [at(0), at(0)], [at(1)], axis=0))


@shape
def doubling_functions_past_the_limit(size):
    return calling(70 + size.bit_length(), 2, node("Relu", [at(0)], [at(1)]))


@shape
def many_functions(size):
    count = size // 10
    defined = series(count, field(25, function("local", THIS, ["a"], ["b"], [node("Relu", ["a"], ["b"])])))
    return between(nodes(count, node(THIS, [THIS], [NEXT], domain="local")), at(count), domains={"local": 1}) + defined


@shape
def many_opsets(size):
    count = size // 10
    imports = series(count, field(8, message({1: "d" + THIS, 2: 1})))
    return between(nodes(count, node("Op", [THIS], [NEXT], domain="d" + THIS)), at(count)) + imports


@shape
def many_attributes(size):
    """One call with many attributes, each of which a node of the function refers to."""
    count = size // 10
    step = node("LeakyRelu", [THIS], [NEXT]) + field(5, message({1: "alpha", 20: 1, 21: "a" + THIS}))
    callee = function("local", "F", [at(0)], [at(count)], []) + series(count, message({6: "a" + THIS, 7: step}))
    call = node("F", [at(0)], ["y"], domain="local") + series(count, field(5, message({1: "a" + THIS, 2: 0.5, 20: 1})))
    return between(field(1, call), "y", domains={"local": 1}, functions=[callee])


@shape
def many_bodies(size):
    branch = graph([node("Neg", [THIS], ["n"])], [], [value("n")])
    return between(
        nodes(size // 20, node("If", ["flag"], [NEXT], then_branch=branch, else_branch=branch)), at(size // 20)
    )


@shape
def deep_captures(size):
    count = size // 10
    body = Graph(graph([series(count, field(1, NEXT)) + node("Sum", [], ["s"])], [], [value("s")]))
    other = graph([node("Neg", [at(0)], ["n"])], [], [value("n")])
    for level in range(30):
        choice = node("If", ["flag"], [f"c{level}"], then_branch=body, else_branch=other)
        body = graph([choice], [], [value(f"c{level}")])
    return between(nodes(count, RELU) + field(1, choice), "c29")


@shape
def deep_loops(size):
    """Each loop changes the shape that it carries, so that finding its fixed point takes several passes."""
    count = size // 100
    steps = nodes(count, node("Relu", ["z" + THIS], ["z" + NEXT]))
    inner = field(1, node("Neg", ["s0"], ["z" + at(0)])) + steps + field(1, node("Neg", ["z" + at(count)], ["r0"]))
    for level in range(30):
        state, go = f"s{level}", value(f"go{level}", [], BOOL)
        grow = node("Concat", [f"r{level}", state], [f"g{level}"], axis=0)
        body = Graph(inner + graph([grow], [value(f"i{level}", [], INT64), go, value(state)], [go, value(f"g{level}")]))
        inner = field(
            1, node("Loop", ["", "flag", f"s{level + 1}" if level < 29 else at(0)], [f"r{level + 1}"], body=body)
        )
    return between(inner, "r30")


@shape
def growing_expressions(size):
    """Each step adds a new symbol to a dimension and then squares it."""
    steps = [
        node("Concat", [THIS, "x" + THIS], ["c" + THIS], axis=0),
        node("Shape", ["c" + THIS], ["s" + THIS]),
        node("Tile", ["c" + THIS, "s" + THIS], [NEXT]),
    ]
    count = size // 30
    return between(
        nodes(count, *steps) + series(count, field(11, value("x" + THIS, ["n" + THIS, "m"]))), at(count), "nm"
    )


@shape
def highest_rank(size):
    turn = node("Transpose", [THIS], [NEXT], perm=[*range(1, 64), 0])
    return between(nodes(size // 10, turn), at(size // 10), dims=[f"d{axis}" for axis in range(64)])


@shape
def long_dimension_name(size):
    return between(nodes(size // 10, RELU), at(size // 10), dims=["n" * size, 2])


@shape
def long_function_name(size):
    name, count = "F" * size, size // 10
    callee = function("local", name, [at(0)], [at(count)], []) + series(count, field(7, RELU))
    return between(field(1, node(name, [at(0)], ["y"], domain="local")), "y", domains={"local": 1}, functions=[callee])


@shape
def slow_constant(size):
    """Many readers of a scalar, and of a Constant, whose encodings take long to walk."""
    count, padded = size // 20, tensor("w", [], [2.0]) + field(12, "") * size
    constant = field(1, node("Constant", [], ["k"], value_floats=[1.0]) + field(6, "") * (size // 10))
    steps = nodes(count, node("Pow", [THIS, "w"], ["p" + THIS]), node("Mul", ["p" + THIS, "k"], [NEXT]))
    return between(constant + steps + field(5, padded), at(count))


@shape
def many_external_files(size):
    count = size // 10
    weights = series(count, field(5, external_tensor("w" + THIS, [2], THIS + ".bin")))
    return between(nodes(count, node("Add", [THIS, "w" + THIS], [NEXT])) + weights, at(count))


@shape
def empty_nodes(size):
    """The most nodes that a file of its size can hold."""
    return between(field(1, b"") * size, at(0))


if __name__ == "__main__":
    Path(sys.argv[3]).write_bytes(SHAPES[sys.argv[1]](int(sys.argv[2])))
