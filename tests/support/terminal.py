"""Runs a program with a terminal in place of its output."""

import contextlib
import os
import pty
import subprocess


def on_terminal(command, streams=("stdout", "stderr"), **variables):
    """Returns all that the terminal got."""
    ours, theirs = pty.openpty()
    environment = {key: value for key, value in os.environ.items() if "COLOR" not in key} | {"TERM": "xterm"}
    places = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | dict.fromkeys(streams, theirs)
    shown = b""
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, env=environment | variables, **places):
        os.close(theirs)
        # Linux reports the end of a terminal as an error.
        with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):
            while more := screen.read(1 << 16):
                shown += more
    return shown.decode().replace("\r\n", "\n")
