"""simplify on the forms that operators have in old and new opsets, and on sizes that wrap, round or are 0."""

import numpy as np
import onnx
import pytest

from runtime import assert_same, passes_full_check, results, session

TABLE = "float[2, 3] t = {1, -2, 3, -4, 5, -6}"
CONV = "float[2, 1, 2] w = {1, 2, 3, -4}"
NORM = f"{CONV}, float[2] a = {{2, 3}}, float[2] b = {{1, 5}}"


def through(type_number, step, number):
    return (
        17,
        f"int64[1] k = {{{number}}}",
        f"s = Shape<start = 2>(x) a = {step}(s, k) b = Cast<to = {type_number}>(a) c = Cast<to = 7>(b)"
        "d = Sub(c, a) y = Cast<to = 1>(d)",
        "Shape " + step + " Cast Cast Sub Cast",
    )


# The opset, constants, nodes from x (float 1×1×n) to y, and the operators that must be left.
CASES = {
    "slice by attributes": (9, TABLE, "y = Slice<starts = [-2], ends = [9], axes = [1]>(t)", ""),
    "pad by attributes": (10, TABLE, "y = Pad<pads = [0, 1, 1, 0]>(t)", ""),
    "pad with a value": (10, TABLE, "y = Pad<pads = [0, 1, 1, 0], value = 2.0>(t)", "Pad"),
    "pad that crops": (13, f"{TABLE}, int64[4] p = {{0, 2, 0, -1}}", "y = Pad(t, p)", "Pad"),
    "pad of some axes": (
        18,
        f"{TABLE}, int64[4] p = {{1, 0, 0, 0}}, int64[2] a = {{1, 0}}",
        "y = Pad(t, p, , a)",
        "Pad",
    ),
    "clip by attributes": (10, TABLE, "y = Clip<min = 0.0>(t)", "Clip"),
    "crossed bounds": (13, f"{TABLE}, float a = {{2}}, float b = {{1}}", "y = Clip(t, a, b)", ""),
    "split by attribute": (11, TABLE, "a, y = Split<axis = -1, split = [1, 2]>(t)", ""),
    "uneven split": (18, TABLE, "a, y = Split<axis = 1, num_outputs = 2>(t)", ""),
    "axes as attributes": (11, TABLE, "a = Unsqueeze<axes = [-1]>(t) y = ReduceSum<axes = [0], keepdims = 0>(a)", ""),
    "no axes, no reduction": (18, TABLE, "y = ReduceMean<noop_with_empty_axes = 1>(t)", ""),
    "signs of integer division": (
        13,
        "int32[4] a = {7, -7, 7, -7}, int32[4] b = {2, 2, -2, -2}",
        "q = Div(a, b) r = Mod(a, b) f = Mod<fmod = 1>(a, b) c = Concat<axis = 0>(q, r, f) y = Cast<to = 1>(c)",
        "",
    ),
    "unsqueezes": (11, "", "a = Unsqueeze<axes = [0]>(x) y = Unsqueeze<axes = [-2]>(a)", "Reshape"),
    "old dropout": (7, "", "a, m = Dropout<ratio = 0.5>(x) y = Sin(a)", "Sin"),
    "pad into VALID": (10, CONV, 'a = Pad<pads = [0, 0, 1, 0, 0, 2]>(x) y = Conv<auto_pad = "VALID">(a, w)', "Conv"),
    "pad before SAME": (
        10,
        CONV,
        'a = Pad<pads = [0, 0, 1, 0, 0, 2]>(x) y = Conv<auto_pad = "SAME_LOWER">(a, w)',
        "Pad Conv",
    ),
    "crop before Conv": (10, CONV, "a = Pad<pads = [0, 0, -1, 0, 0, 2]>(x) y = Conv(a, w)", "Pad Conv"),
    "spatial norm": (7, NORM, "c = Conv(x, w) y = BatchNormalization<spatial = 1>(c, a, b, b, a)", "Conv"),
    "int32 wraps": through(6, "Add", 2**31 - 1),
    "int32 wraps at a large size": through(6, "Mul", 100_000),
    "float32 rounds": through(1, "Add", 2**24),
    "float32 rounds at a large size": through(1, "Mul", 3001),
    "float64 rounds": through(11, "Add", 2**53),
    "float64 rounds a constant": (
        17,
        f"int64[1] k = {{{2**53 + 1}}}",
        "a = Cast<to = 11>(k) b = Cast<to = 7>(a) c = Sub(b, k) y = Cast<to = 1>(c)",
        "",
    ),
    "int64 wraps": (
        17,
        f"int64[1] k = {{{2**63 - 1}}}, int64[1] z = {{0}}",
        "s = Shape<start = 2>(x) a = Add(s, k) b = Less(a, z) y = Cast<to = 1>(b)",
        "Shape Add Less Cast",
    ),
    "the size of an axis fits int32": (
        17,
        "",
        "s = Shape(x) a = Cast<to = 6>(s) b = Cast<to = 7>(a) c = Reshape(x, b) y = Sin(c)",
        "Sin",
    ),
    "a size of 0 over itself is NaN": (
        17,
        "",
        "s = Shape<start = 2>(x) a = Cast<to = 1>(s) b = Div(a, a) c = Equal(b, b) y = Cast<to = 1>(c)",
        "Shape Cast Div Equal Cast",
    ),
    "a computed size of 0 copies": (
        17,
        "int64[1] k = {-1}",
        "s = Shape<start = 2>(x) a = Concat<axis = 0>(k, s) y = Reshape(x, a)",
        "Shape Concat Reshape",
    ),
}


def build(opset, constants, nodes):
    header = f'<ir_version: 8, opset_import: ["" : {opset}]>'
    model = onnx.parser.parse_model(f"{header} g (float[1, 1, n] x) => (y) <{constants}> {{ {nodes} }}")
    # Short names would leave no room for what simplify stores.
    for node in model.graph.node:
        node.doc_string = 100 * "."
    model.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    return model.SerializeToString()


def simplified(onnxlens, before):
    after = onnxlens("simplify", "-", "-o", "-", input=before).raw
    return after, " ".join(node.op_type for node in onnx.load_from_string(after).graph.node)


@pytest.mark.parametrize("name", CASES)
def test_results_agree_with_the_runtime(onnxlens, name):
    *parts, expected = CASES[name]
    before = build(*parts)
    after, left = simplified(onnxlens, before)
    for size in [3, 30_001] + [0] * ("size of 0" in name):
        feed = {"x": np.linspace(-1, 1, size, dtype=np.float32).reshape(1, 1, size)}
        assert_same(results(session(after), feed), results(session(before), feed))
    assert left == expected


@pytest.mark.parametrize(
    ("opset", "constants", "nodes"),
    [
        # An attribute aligns the second operand, here with the rows.
        (6, "float[2, 2] t = {1, 2, 3, 4}, float[2] r = {1, 2}", "y = Add<broadcast = 1, axis = 0>(t, r)"),
        (6, NORM, "c = Conv(x, w) y = Add<broadcast = 1, axis = 1>(c, a)"),
        # Without is_test, these train.
        (6, "", "a = Dropout(x) y = Relu(a)"),
        (6, NORM, "c = Conv(x, w) y = BatchNormalization(c, a, b, b, a)"),
        (1, CONV, "a = Pad<paddings = [0, 0, 1, 0, 0, 2]>(x) y = Conv(a, w)"),
    ],
)
def test_meanings_from_before_opset_7_are_left_alone(onnxlens, opset, constants, nodes):
    before = build(opset, constants, nodes)
    assert simplified(onnxlens, before)[1].split() == [
        node.op_type for node in onnx.load_from_string(before).graph.node
    ]


def test_a_sequence_that_a_branch_returns_twice_needs_no_identity(onnxlens):
    """Identity takes a sequence from opset 14 on, and If gives one from 13."""
    branch = "b () => (seq(float[2]) s, seq(float[2]) s) { s = SequenceConstruct(x) }"
    before = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 13]> g (float[2] x) => (seq(float[2]) y, seq(float[2]) z)
        <bool c = {{1}}> {{ y, z = If<then_branch = {branch}, else_branch = {branch}>(c) }}"""
    ).SerializeToString()
    assert passes_full_check(before)
    assert passes_full_check(simplified(onnxlens, before)[0])


@pytest.mark.parametrize("words", ["simplify OLD", "edit OLD --freeze-weights", "merge OLD NEW"])
def test_the_weights_of_a_body_leave_its_inputs_at_ir_version_4(onnxlens, save, words):
    old = onnx.parser.parse_model(
        """<ir_version: 3, opset_import: ["" : 9]> g (float[3, 2] x) => (float[3, 2] y) { a = Identity(x)
        y = Scan<num_scan_inputs = 1, body = b (float[2] r, float[2] w = {1, 2}) => (float[2] s) { s = Add(r, w) }>(a)
        }"""
    ).SerializeToString()
    new = onnx.parser.parse_model('<ir_version: 4, opset_import: ["" : 9]> g (float[1] u) => (float[1] u) {}')
    paths = {"OLD": save(old, "old.onnx"), "NEW": save(new.SerializeToString(), "new.onnx")}
    after = onnxlens(*(paths.get(word, word) for word in words.split()), "-o", "-").raw
    assert passes_full_check(old)
    assert passes_full_check(after)
    assert onnx.load_from_string(after).ir_version == 4
    feed = {"x": np.ones((3, 2), np.float32)}
    more = {"u": np.ones(1, np.float32)} if "NEW" in words else {}
    np.testing.assert_array_equal(session(after).run(["y"], feed | more), session(old).run(["y"], feed))
