from frame import DEEP, ROOT, Argument, Command, Job, Peer, onnxlens, skeleton

LLAMA, LSTM = map(skeleton, ["llama_80l_ts", "lstm"])


def in_browser(job: str, model: Argument) -> Command:
    return ["node", ROOT / "export" / "page" / "tests" / "measure.js", job, model]


JOBS = [
    Job("`draw` to HTML, llama_80l_ts", onnxlens("draw", LLAMA, "-o", "out.html")),
    Job("`draw` to HTML, a million nodes", onnxlens("draw", DEEP, "-o", "out.html")),
    Job(
        "`view` until the picture is painted, llama_80l_ts",
        in_browser("start", LLAMA),
        [Peer("the same for lstm", in_browser("start", LSTM), 1 / 3, times_itself=True)],
        max_ms=500,
        times_itself=True,
    ),
    Job("The page opens a block, llama_80l_ts", in_browser("open", LLAMA), max_ms=100, times_itself=True),
    Job("The page searches, llama_80l_ts", in_browser("search", LLAMA), max_ms=100, times_itself=True),
]
