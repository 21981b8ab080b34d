"""job_main.hpp, for Python."""

import os
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Arguments(NamedTuple):
    model: str
    other: str
    weight: str
    tensor: str


def run_job(job: Callable[[Arguments], object]) -> None:
    for at in range(2, len(sys.argv), 4):
        arguments = Arguments(*sys.argv[at : at + 4])
        start = time.perf_counter()
        job(arguments)
        print(time.perf_counter() - start, file=sys.stderr, flush=True)
    os._exit(0)
