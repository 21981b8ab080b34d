"""simplify on seeded random graphs that are full of what its passes look for, and of near misses."""

import json
import math
import os
import random
from collections import Counter

import numpy as np
import onnx
from onnx import helper, numpy_helper

from runtime import assert_same, attempt, passes_full_check, results, session

SEEDS = range(3000 if os.environ.get("ONNXLENS_ALL_MODELS") else 150)
SIZES = [{"n": 2, "w": 5}, {"n": 1, "w": 1}, {"n": 3, "w": 4}, {"n": 0, "w": 4}]


class Maker:
    """Each step takes a float tensor and its shape, in which a dynamic size is None, and gives another."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.nodes, self.weights, self.count = [], [], 0

    def name(self):
        self.count += 1
        return f"a_name_as_long_as_exporters_give_{self.count}"

    def op(self, kind, *inputs, **attributes):
        self.nodes.append(helper.make_node(kind, inputs, [self.name()], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, values, dtype=np.int64):
        stored = numpy_helper.from_array(np.array(values, dtype), self.name())
        if self.random.random() < 0.3:
            return self.op("Constant", value=stored)
        self.weights.append(stored)
        return stored.name

    def floats(self, shape):
        return self.constant(self.numbers.uniform(0.5, 1.5, shape) * self.numbers.choice([-1, 1], shape), np.float32)

    def size(self, x, axis):
        return self.op("Gather", self.op("Shape", x), self.constant([axis]))

    def target(self, x, parts):
        """A part is a number, or a tuple of the axes of x whose sizes multiply to it."""
        lists = [
            self.constant([part]) if isinstance(part, int) else self.op("ReduceProd", self.size_list(x, part))
            for part in parts
        ]
        return self.op("Concat", *lists, axis=0)

    def size_list(self, x, axes):
        return self.op("Concat", *(self.size(x, axis) for axis in axes), axis=0)

    def axis(self, shape):
        return self.random.randrange(-len(shape), len(shape))

    def transpose(self, x, shape):
        perm = self.random.sample(range(len(shape)), len(shape))
        if self.random.random() < 0.2:
            return self.op("Transpose", x), shape[::-1]
        return self.op("Transpose", x, perm=perm), [shape[axis] for axis in perm]

    def reshape(self, x, shape):
        order = list(range(len(shape)))
        if self.random.random() < 0.2:
            self.random.shuffle(order)
        cuts = sorted(self.random.sample(range(1, len(shape)), self.random.randrange(len(shape))))
        groups = [tuple(order[start:end]) for start, end in zip([0, *cuts], [*cuts, len(shape)], strict=True)]
        result = [None if None in (sizes := [shape[axis] for axis in group]) else math.prod(sizes) for group in groups]
        parts = [0 if group == (at,) and self.random.random() < 0.5 else group for at, group in enumerate(groups)]
        if self.random.random() < 0.4:
            parts[self.random.randrange(len(parts))] = -1
        if len(parts) < 4 and self.random.random() < 0.5:
            parts, result = [*parts, 1], [*result, 1]
        return self.op(
            "Reshape",
            x,
            self.target(x, parts),
            allowzero=int(0 not in parts and -1 not in parts and self.random.random() < 0.3),
        ), result

    def squeeze(self, x, shape):
        if 1 in shape and len(shape) > 1 and self.random.random() < 0.5:
            at = shape.index(1)
            return self.op("Squeeze", x, self.constant([at])), shape[:at] + shape[at + 1 :]
        axis = self.axis([*shape, 1])
        at = axis % (len(shape) + 1)
        return self.op("Unsqueeze", x, self.constant([axis])), [*shape[:at], 1, *shape[at:]]

    def slice(self, x, shape):
        axis = self.axis(shape)
        start, end, step = self.random.choice(
            [(0, 2**63 - 1, 1), (0, 3, 1), (-1, -(2**40), -1), (0, 99, 2), (-2, 99, 1)]
        )
        result = list(shape)
        result[axis] = shape[axis] and len(range(shape[axis])[start:end:step])
        ends = self.size(x, axis) if end > 99 and self.random.random() < 0.5 else self.constant([end])
        return self.op("Slice", x, self.constant([start]), ends, self.constant([axis]), self.constant([step])), result

    def concat(self, x, shape):
        axis, parts, result = self.axis(shape), self.random.choice([[x], [x, self.op("Sin", x)]]), list(shape)
        result[axis] = shape[axis] and shape[axis] * len(parts)
        return self.op("Concat", *parts, axis=axis), result

    def expand(self, x, shape):
        result = [self.random.choice([1, 2]) if size == 1 else size for size in shape]
        parts = [
            size if (size and self.random.random() < 0.7) or size != shape[at] else (at,)
            for at, size in enumerate(result)
        ]
        return self.op("Expand", x, self.target(x, parts)), result

    def arithmetic(self, x, shape):
        sizes = [size if size and self.random.random() < 0.4 else 1 for size in shape][
            self.random.randrange(len(shape) + 1) :
        ]
        if self.random.random() < 0.1:
            sizes, shape = [1] * (len(shape) + 1), [1, *shape]
        other = (
            self.constant(np.full(sizes, self.random.choice([0, 1])), np.float32)
            if self.random.random() < 0.4
            else self.floats(sizes)
        )
        return self.op(self.random.choice(["Add", "Mul", "Sub"]), *self.random.sample([x, other], 2)), shape

    def unary(self, x, shape):
        kind = self.random.choice(["Identity", "Dropout", "Neg", "Relu", "Cast"])
        if kind == "Cast":
            return self.op(
                "Cast",
                self.op("Cast", x, to=self.random.choice([onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE])),
                to=1,
            ), shape
        return self.op(kind, self.op(kind, x)), shape

    def convolution(self, x, shape):
        if len(shape) not in (3, 4) or not shape[1]:
            return x, shape
        spatial, groups = len(shape) - 2, self.random.choice([1, shape[1], math.gcd(2, shape[1])])
        channels = groups * self.random.randint(1, 3)
        if self.random.random() < 0.6:
            pads = [amount for _ in range(2) for amount in [0, 0, *self.numbers.integers(0, 2, spatial)]]
            filler = [self.constant(self.random.choice([0, 1]), np.float32)] * self.random.randrange(2)
            x = self.op(
                "Pad", x, self.constant(pads), *filler, mode=self.random.choice(["constant", "constant", "edge"])
            )
        kind, sizes = self.random.choice(
            [("Conv", [channels, shape[1] // groups]), ("ConvTranspose", [shape[1], channels // groups])]
        )
        padding = self.random.choice([{"pads": [1, 0] * spatial}, {"auto_pad": "SAME_UPPER"}]) if kind == "Conv" else {}
        if "pads" in padding:
            padding["pads"] = [1] * spatial + [self.random.randrange(2)] * spatial
        bias = [self.floats([channels])] * self.random.randrange(2)
        x = self.op(kind, x, self.floats(sizes + [2] * spatial), *bias, group=groups, **padding)
        shape = [shape[0], channels, *[None] * spatial]
        for _ in range(self.random.randrange(3)):
            variance = self.constant(self.numbers.uniform(0.5, 2, channels), np.float32)
            normed = self.op(
                "BatchNormalization", x, *(self.floats([channels]) for _ in range(3)), variance, epsilon=0.1
            )
            x, shape = (normed, shape) if self.random.random() < 0.5 else self.arithmetic(x, shape)
        return x, shape

    def product(self, x, shape):
        if not shape[-1]:
            return x, shape
        weight = (
            self.floats([shape[-1], 3])
            if self.random.random() < 0.5
            else self.op("Transpose", self.op("Tanh", self.floats([3, shape[-1]])))
        )
        return self.arithmetic(self.op("MatMul", x, weight), [*shape[:-1], 3])

    def choice(self, x, shape):
        axis = self.axis(shape)
        condition = self.op("Greater", self.size(x, axis), self.constant([2]))
        outer, branches, first = self.nodes, {}, self.count
        for key in ("then_branch", "else_branch"):
            self.nodes = []
            result = self.op("Identity", self.op(self.random.choice(["Sin", "Cos"]), self.unary(x, shape)[0]))
            branches[key] = helper.make_graph(
                self.nodes, f"{key}_{first}", [], [helper.make_tensor_value_info(result, 1, None)]
            )
        self.nodes = outer
        return self.op("Reshape", self.op("If", condition, **branches), self.op("Shape", x), allowzero=1), shape

    def model(self):
        steps = [
            self.transpose,
            self.reshape,
            self.squeeze,
            self.slice,
            self.concat,
            self.expand,
            self.arithmetic,
            self.unary,
            self.convolution,
            self.product,
            self.choice,
        ]
        declared = self.random.choice([["n", 4, "w"], ["n", 2, 3, "w"], ["n", 6], [2, 4, 3]])
        tensors = [
            ("x", [size if isinstance(size, int) else None for size in declared]),
            (self.floats([2, 2, 3]), [2, 2, 3]),
        ]
        for _ in range(self.random.randint(2, 7)):
            step, subject = (
                self.random.choice(steps),
                self.random.choice([tensors[0], tensors[-1], self.random.choice(tensors)]),
            )
            for _ in range(self.random.randint(1, 2)):
                subject = step(*subject) if len(subject[1]) < 6 else subject
                tensors.append(subject)
        ends = dict(tensor for tensor in [tensors[-1], *self.random.sample(tensors[2:], 2)] if tensor[0] != "x")
        outputs = [helper.make_tensor_value_info(name, 1, [None] * len(shape)) for name, shape in ends.items()]
        graph = helper.make_graph(
            self.nodes, "g", [helper.make_tensor_value_info("x", 1, declared)], outputs, self.weights
        )
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8
        ).SerializeToString(), declared


def compare(onnxlens, seed, passes):
    before, declared = Maker(seed).model()
    run = onnxlens("simplify", "-", "-o", "-", "--json", input=before)
    original = attempt(session, before)
    if not original:
        return
    assert len(run.raw) <= len(before)
    assert not attempt(passes_full_check, before) or passes_full_check(run.raw)
    simplified = session(run.raw)
    for sizes in SIZES:
        feed = {
            "x": np.random.default_rng(seed)
            .normal(size=[sizes.get(size, size) for size in declared])
            .astype(np.float32)
        }
        if expected := attempt(results, original, feed):
            assert_same(results(simplified, feed), expected, 1e-3)
            passes.update(json.loads(run.err)["passes"].keys())


def test_random_graphs(onnxlens):
    faults, passes = {}, Counter()
    for seed in SEEDS:
        try:
            compare(onnxlens, seed, passes)
        except Exception as error:
            faults[seed] = str(error)[:400]
    print(passes)
    assert not faults, "\n".join(f"seed {seed}: {fault}" for seed, fault in faults.items())
    assert len(passes) >= 22
