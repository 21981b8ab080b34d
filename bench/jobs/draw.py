from frame import DEEP, Argument, Command, Job, Peer, chain, onnxlens, protobuf_parse, python, skeleton

RESNET, BERT, LLAMA = map(skeleton, ["resnet50_ts", "bert_base_ts", "llama_80l_ts"])

NET_DRAWER = """
import onnx
from onnx.tools import net_drawer
graph = onnx.load(sys.argv[1], load_external_data=False).graph
net_drawer.GetPydotGraph(graph, name=graph.name, rankdir="TB").write_svg("peer.svg")
"""


def draw(model: Argument, detail: str, output: str = "out.svg") -> Command:
    return onnxlens("draw", model, "--detail", detail, "-o", output)


def net_drawer(model: Argument, faster: float, picture: str = "svg") -> Peer:
    return Peer("net_drawer + dot", python(NET_DRAWER.replace("svg", picture), model), faster)


def libprotobuf(model: Argument, within: float) -> Peer:
    return Peer("libprotobuf parse", protobuf_parse(model), 1 / within)


JOBS = [
    Job("`draw --detail ops`, resnet50_ts", draw(RESNET, "ops"), [net_drawer(RESNET, 10)]),
    Job("`draw --detail ops` to PNG, resnet50_ts", draw(RESNET, "ops", "out.png"), [net_drawer(RESNET, 2, "png")]),
    Job("`draw --detail ops`, bert_base_ts", draw(BERT, "ops"), [net_drawer(BERT, 25)]),
    Job("`draw`, bert_base_ts", draw(BERT, "overview"), [net_drawer(BERT, 300)]),
    Job("`draw`, llama_80l_ts", draw(LLAMA, "overview"), [libprotobuf(LLAMA, 4)]),
    Job("`draw --detail ops`, llama_80l_ts", draw(LLAMA, "ops"), [libprotobuf(LLAMA, 40)]),
    Job("`draw --detail raw`, llama_80l_ts", draw(LLAMA, "raw")),
    Job("`draw`, a million nodes", draw(DEEP, "overview"), [libprotobuf(DEEP, 3)]),
    Job(
        "`draw --detail raw`, 100,000 nodes",
        draw(chain(50_000, 2), "raw"),
        [Peer("a tenth of them", draw(chain(5_000, 2), "raw"), 1 / 15)],
    ),
]
