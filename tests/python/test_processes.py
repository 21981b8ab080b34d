"""The module at the end of a process, and in a forked one."""

import subprocess
import sys

import pytest

import places

# The slow exit handler is the C library's, so the threads go on for a while after Python has ended.
EXIT = """
import ctypes, sys, threading, time, onnxlens
model = onnxlens.open(sys.argv[1])
libc = ctypes.CDLL(None)
libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(50_000), None)
started = threading.Semaphore(0)
def work():
    while True:
        {job}
        started.release()
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
for _ in range(6):
    started.acquire()
"""

FORK = """
import os, signal, sys, onnxlens
model = onnxlens.open(sys.argv[1])
for scale in 0.5, 0.6, 0.7:
    model.draw(format=sys.argv[2], scale=scale)
    if (child := os.fork()) == 0:
        signal.alarm(20)
        os._exit(0 if model.draw(format=sys.argv[2], scale=scale, title="\\u65e5\\u672c").data else 1)
    assert os.waitpid(child, 0)[1] == 0
"""


def run_script(script, *arguments):
    command = [sys.executable, "-W", "ignore", "-c", script, places.EXAMPLE, *arguments]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=90, check=False)
    return ended.returncode, ended.stderr


@pytest.mark.parametrize(
    "job",
    ["model.draw()", "model.find_nodes(op=(time.sleep(0.005) or op for op in 'ab'))"],
    ids=["without the GIL", "calling Python"],
)
def test_python_ends_while_daemon_threads_are_in_calls(job):
    assert run_script(EXIT.format(job=job)) == (0, "")


@pytest.mark.parametrize("format", ["png", "pdf"])
def test_a_forked_process_finds_fonts(format):
    assert run_script(FORK, format) == (0, "")
