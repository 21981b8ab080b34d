"""job_main.hpp, for Python."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import NamedTuple


class Arguments(NamedTuple):
    model: str
    other: str
    weight: str
    tensor: str


def give_up(seconds: float) -> None:
    """Ends this process and its children, with the time so far as a lower bound."""
    print(seconds, file=sys.stderr, flush=True)
    os.killpg(os.getpid(), signal.SIGTERM)
    os._exit(0)


def run_job(job: Callable[[Arguments], object], patience: float | None = None) -> None:
    os.setpgrp()
    signal.signal(signal.SIGTERM, lambda *_: None)
    for at in range(2, len(sys.argv), 4):
        arguments = Arguments(*sys.argv[at : at + 4])
        timer = threading.Timer(patience or 0, give_up, [patience])
        if patience:
            timer.start()
        start = time.perf_counter()
        job(arguments)
        print(time.perf_counter() - start, file=sys.stderr, flush=True)
        timer.cancel()
    os._exit(0)
