"""`--profile` on models and profiles that are written here."""

import json

import pytest

import encode as e
import ir

HEADER = "layerName;execStatus;layerType;execType;realTime (ms);cpuTime (ms);\n"
COUNTERS = (
    HEADER + "x_abcd_acdb_conv;EXECUTED;Reorder;reorder;0.250000;0.250000;\n"
    "conv/WithoutBiases;EXECUTED;Convolution;jit;1.500000;1.500000;\n"
    "y;NOT_RUN;Relu;undef;0.000000;0.000000;\nTotal;;;;1.75;1.75;\n\n"
)


def times(report):
    return {row["name"]: pytest.approx(row["time_ms"]) for row in report["rows"] if row["time_ms"]}


@pytest.fixture
def cost(onnxlens, save):
    def run(model, profile, *flags, code=0):
        path = save(profile if isinstance(profile, bytes) else json.dumps(profile).encode(), "profile")
        done = onnxlens("cost", model, "--profile", path, "--json", *(flags or ("--by", "node")), code=code)
        return done.err if code else json.loads(done.out)

    return run


@pytest.fixture
def net(tmp_path):
    return ir.convolution_net().save(tmp_path)


@pytest.fixture
def chain(save):
    """Two products, of 8 and 24 multiply-accumulates, and three cheap nodes."""
    nodes = [
        e.node("MatMul", ["x", "u"], ["a"], "small"),
        e.node("Relu", ["a"], ["b"], "relu"),
        e.node("MatMul", ["b", "v"], ["c"], "large"),
        e.node("Sigmoid", ["c"], ["d"]),
        e.node("Mul", ["c", "d"], ["y"], "gate"),
    ]
    return save(
        e.model(e.graph(nodes, [e.value("x", [1, 2])], [e.value("y")], [e.tensor("u", [2, 4]), e.tensor("v", [4, 6])]))
    )


def event(name, op, start, duration):
    return {
        "cat": "Node",
        "tid": 1,
        "ts": start,
        "dur": duration,
        "name": f"{name}_kernel_time",
        "args": {"op_name": op},
    }


RUN = {"cat": "Session", "name": "model_run", "ts": 0, "dur": 9000, "args": {}}


def trtexec(*rows):
    return [{"count": 10}, *({"name": name, "timeMs": 10 * ms, "averageMs": ms} for name, ms in rows)]


@pytest.mark.parametrize(
    "text",
    [
        COUNTERS.encode(),
        b"\xef\xbb\xbf" + COUNTERS.replace("\n", "\r\n").encode(),
        COUNTERS.replace(";", ",").encode(),
        (COUNTERS + "Total;;;;3.5;3.5\n").encode(),
        COUNTERS.replace(".", ",").encode(),
        COUNTERS.replace(";", "\t").encode("utf-16"),
        ("Run of Monday;;;\n;;;\n" + COUNTERS.replace("EXEC", "Status.EXEC").replace(";\n", "\n")).encode(),
        "\n".join(
            ",".join(f'"{cell}"' for cell in line.split(";")) for line in COUNTERS.replace(".", ",").splitlines()
        ).encode(),
    ],
    ids=["plain", "bom-crlf", "commas", "second-total", "decimal-commas", "unicode-text", "title-python", "quoted"],
)
def test_counters_however_they_are_saved(cost, net, text):
    report = cost(net, text)
    assert times(report) == {"conv/WithoutBiases": 1.5}
    assert [report["profile"][key] for key in ("total_ms", "matched_ms", "inserted_ms")] == [1.75, 1.5, 0.25]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (COUNTERS.replace(".", ",").replace(";", ","), "semicolons"),
        (COUNTERS.replace("1.500000", "1500000"), "thousands"),
        (COUNTERS.replace("1.500000", "-1"), "line 3"),
        (HEADER, "no layers"),
        ("latency (ms);3.1\n", "not a profile"),
        ('[{"cat": "Node", "dur": 1', "cut short"),
        ('{"a": 1}', "not a profile"),
        ("[{}," + "[" * 100_000, "nested"),
        (ir.convolution_net().xml().decode(), "execTimeMcs"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_profile_names_the_cause(cost, net, text, cause):
    assert cause in cost(net, text.encode(), code=3)


def test_runs_are_averaged(cost, net):
    slower = COUNTERS.replace("1.500000", "2.500000").replace("1.75", "2.75")
    nodes = [[{"name": "conv/WithoutBiases", "node_type": "Convolution", "real_time": ms}] for ms in (1.5, "2.5")]
    detailed = {
        "report_type": "detailed",
        "detailed_performance": [{"nodes": run, "total_real_time": 0} for run in nodes],
    }
    for profile in ((COUNTERS + slower).encode(), detailed):
        report = cost(net, profile)
        assert (times(report), report["profile"]["runs"]) == ({"conv/WithoutBiases": 2}, 2)


def test_a_name_may_hold_the_separator(cost, save):
    model = save(ir.convolution_net().xml().replace(b"conv/WithoutBiases", b"a;b"), "m.xml")
    assert times(cost(model, COUNTERS.replace("conv/WithoutBiases", "a;b").encode())) == {"a;b": 1.5}


def test_fused_layers_share_by_multiply_accumulates_or_equally(cost, chain):
    profile = trtexec(
        ("u + small + relu + large", 4),
        ("PWN(PWN(Sigmoid_3), gate)", 1),
        ("Reformatting CopyNode for Input Tensor 0 to gate", 2),
        ("__myl_Tra_myl0_1", 0.5),
    )
    report = cost(chain, profile)
    assert times(report) == {"small": 1, "large": 3, "Sigmoid #3": 0.5, "gate": 0.5}
    assert [(row["time_ms"], row["inserted"]) for row in report["profile"]["without_node"]] == [(2, True), (0.5, False)]
    assert report["profile"]["total_ms"] == 7.5
    assert report["profile"]["slowest"][0]["ns_per_mac"] == 3e6 / 24
    for by in ("op", "block"):
        assert sum(row["time_ms"] for row in cost(chain, profile, "--by", by)["rows"]) == pytest.approx(5)


def test_a_region_holds_what_lies_between_its_ends(cost, chain):
    assert times(cost(chain, trtexec(("small", 1), ("{ForeignNode[relu...gate]}", 2)))) == {"small": 1, "large": 2}


def test_a_product_that_goes_by_its_last_output_gets_the_time(cost, chain):
    assert times(cost(chain, [event("b_nchwc", "MatMul", 0, 1000), event("large", "MatMul", 1000, 500), RUN])) == {
        "small": 1,
        "large": 0.5,
    }


def test_nameless_nodes_are_numbered_without_the_constants(cost, save):
    nodes = [
        e.node("Constant", [], ["c"], value_float=2.0),
        e.node("Mul", ["x", "c"], ["a"]),
        e.node("Mul", ["a", "a"], ["y"]),
    ]
    model = save(e.model(e.graph(nodes, [e.value("x", [2])], [e.value("y")])))
    profile = [event("Mul_0", "Mul", 0, 1000), event("Mul_1", "Mul", 1000, 2000), RUN]
    assert times(cost(model, profile)) == {"Mul #1": 1, "Mul #2": 2}


@pytest.mark.parametrize("name", ["cls_token_expand", "next_token_1", "relu"])
@pytest.mark.parametrize("tail", ["", "_token_7", "/QuickGeluFusion/_token_12"])
def test_a_name_may_hold_what_the_optimiser_appends(cost, save, name, tail):
    model = save(e.model(e.graph([e.node("Relu", ["x"], ["y"], name)], [e.value("x", [2])], [e.value("y")])))
    assert times(cost(model, [event(name + tail, "Relu", 0, 1000), RUN])) == {name: 1}


def test_fusions_of_nameless_nodes_do_not_speak_against_the_model(cost, chain):
    names = ["fused /MatMulAddFusion", "/MatMulAddFusion_token_1", "/QuickGeluFusion/", "Sigmoid_3"]
    report = cost(chain, [*(event(name, "Fused", 1000 * at, 1000) for at, name in enumerate(names)), RUN])
    assert (times(report), report["profile"]["total_ms"]) == ({"Sigmoid #3": 1}, 4)


@pytest.mark.parametrize("count", [3, 3.0])
def test_a_count_of_runs_may_have_a_decimal_point(cost, chain, count):
    report = cost(chain, [{"count": count}, *trtexec(("small", 1), ("large_myl0_1", 2))[1:]])
    assert (report["profile"]["runs"], times(report)) == (3, {"small": 1, "large": 2})


def test_a_body_does_not_count_twice(cost, save):
    branch = e.graph([e.node("Neg", ["x"], ["n"], "inner")], [], [e.value("n")])
    node = e.node("If", ["flag"], ["y"], "if", then_branch=branch, else_branch=branch)
    model = save(e.model(e.graph([node], [e.value("x", [2]), e.value("flag", [], e.BOOL)], [e.value("y")])))
    report = cost(model, [event("inner", "Neg", 100, 700), event("if", "If", 0, 1000), RUN], "--by", "op")
    assert (times(report), report["profile"]["total_ms"]) == ({"Neg": 0.7, "If": 0.3}, pytest.approx(1))


@pytest.mark.parametrize("rows", [[("small", 1), ("other", 1), ("third", 1)], [("relu", 1), ("small", 1)]])
def test_a_profile_of_another_model_is_an_error(cost, chain, rows):
    assert "another model" in cost(chain, trtexec(*rows), code=2)


def test_pictures_become_a_heat_map(onnxlens, net, save):
    profile = save(COUNTERS.encode(), "counters.csv")
    picture = onnxlens.json("draw", net, "--profile", profile)
    assert sum(box.get("time_ms", 0) for box in picture["boxes"]) == 1.5
    assert picture["profile"] == {"total_ms": 1.75, "hidden_ms": 0, "inserted_ms": 0.25, "unmatched_ms": 0}
    for form in ("svg", "dot", "mmd"):
        assert "1.5 ms" in onnxlens("draw", net, "--profile", profile, "--format", form).out
    assert "up to 1.5 ms" in onnxlens("draw", net, "--profile", profile, "--format", "svg").out


@pytest.mark.parametrize("name", ['get["x"]', "a\\b", "a\\"])
@pytest.mark.parametrize(
    "layout",
    [
        '[\n{"cat" : "Node","dur" :2000,"ph" : "X","name" :"NAME_kernel_time","args" : {"op_name" : "Relu"}},\n'
        '{"cat" : "Session","dur" :2100,"ph" : "X","name" :"model_run","args" : {}}\n]\n',
        '[\n  { "count" : 1 }\n, { "name" : "NAME", "timeMs" : 2, "averageMs" : 2 }\n]\n',
    ],
)
def test_runtimes_write_names_without_escaping_them(onnxlens, save, name, layout):
    model = save(e.model(e.graph([e.node("Relu", ["x"], ["y"], name)], [e.value("x", [2])], [e.value("y", [2])])))
    profile = save(layout.replace("NAME", name).encode(), "times.json")
    assert onnxlens.json("cost", model, "--profile", profile)["profile"]["matched_ms"] == 2


# The forms are those of onnx-tensorrt's getNodeName and generateUniqueName, and of profiles that TensorRT wrote.
@pytest.mark.parametrize(
    ("row", "nodes"),
    [
        ("PWN(node_of_r)", {"Relu #2"}),
        ("/layers.0/q/MatMul_17", {"/layers.0/q/MatMul"}),
        ("/layers.0/q/MatMul_myl3_2", {"/layers.0/q/MatMul"}),
        ("/layers_0/k/MatMul+/layers_0/q/MatMul_myl0_16", {"/layers.0/q/MatMul", "/layers.0/k/MatMul"}),
        ("{ForeignNode[(Unnamed Layer* 3) [Shuffle]...node_of_r + last + (Unnamed Layer* 9) [Shuffle]]}", None),
    ],
)
def test_how_tensorrt_spells_nodes(cost, save, row, nodes):
    chain = [
        e.node("Neg", ["x"], ["q"], "/layers.0/q/MatMul"),
        e.node("Neg", ["q"], ["k"], "/layers.0/k/MatMul"),
        e.node("Relu", ["k"], ["r"]),
        e.node("Neg", ["r"], ["y"], "last"),
    ]
    model = save(e.model(e.graph(chain, [e.value("x", [2])], [e.value("y")])))
    made_up = ["_gemm_mha_v2_myl0_17", "__mye12+__mye18_myl0_5", "shuffle_between_q_and_last"]
    report = cost(model, trtexec((row, 1), *((name, 1) for name in made_up)))
    assert set(times(report)) == (nodes or {"/layers.0/q/MatMul", "/layers.0/k/MatMul", "Relu #2", "last"})
    assert [report["profile"][key] for key in ("matched_ms", "inserted_ms", "unmatched_ms")] == [1, 1, 2]


def test_the_gpu_repeats_the_last_time_on_its_result(cost, net):
    data = ir.element("data", {"execTimeMcs": 1500, "originalLayersNames": "conv/WithoutBiases,conv,y"})
    layers = [
        ir.element("layer", {"name": name, "type": kind}, data)
        for name, kind in (("y", "Convolution"), ("y_result", "Result"))
    ]
    report = cost(net, f"<net><layers>{''.join(layers)}</layers></net>".encode())
    assert (times(report), report["profile"]["total_ms"]) == ({"conv/WithoutBiases": 1.5}, 1.5)


def test_the_gpu_may_leave_a_type_before_a_name(cost, net):
    assert times(cost(net, COUNTERS.replace("conv/", "convolution:conv/").encode())) == {"conv/WithoutBiases": 1.5}


@pytest.mark.parametrize(
    "text",
    [
        HEADER.replace("\n", " %;\n") + "conv/WithoutBiases;EXECUTED;Convolution;jit;1.500;1.500;100.000;\n"
        "Total;;;;1.500;1.500;100.000;\n\n",
        HEADER.replace(";", ",").replace("\n", '"proportion (%)\n"\r\n')
        + "conv/WithoutBiases,Status.EXECUTED,Convolution,jit,1.500,1.500,100.00%\r\n\n"
        "Total time: 1.50 milliseconds\r\nTotal CPU time: 1.50 milliseconds\r\n\n\n",
    ],
    ids=["cpp", "python"],
)
def test_sorted_counters(cost, net, text):
    assert times(cost(net, text.encode())) == {"conv/WithoutBiases": 1.5}
