"""`view` and `draw` to HTML, as far as no browser is needed. The rest is in export/page/tests."""

import os
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

from encode import graph, model, node, value
from places import EXAMPLE


def test_the_page_is_the_same_by_extension_and_by_format(onnxlens, tmp_path):
    onnxlens("draw", EXAMPLE, "-o", tmp_path / "m.HTML")
    page = onnxlens("draw", EXAMPLE, "--format", "html").raw
    assert page.startswith(b"<!doctype html>")
    assert page == (tmp_path / "m.HTML").read_bytes()


def test_view_gives_a_private_file_to_the_browser(onnxlens, save, tmp_path):
    browser = save(b'#!/bin/sh\ncp "$1" "$0.part" && mv "$0.part" "$0.seen"\n', "browser")
    browser.chmod(0o700)
    page = Path(
        onnxlens(
            "view", EXAMPLE, env=os.environ | {"BROWSER": browser, "TMPDIR": tmp_path, "HOME": tmp_path}
        ).out.strip()
    )
    assert page.parent == tmp_path.resolve()
    assert page.stat().st_mode & 0o077 == 0
    seen, deadline = tmp_path / "browser.seen", time.monotonic() + 30
    while not seen.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert seen.read_bytes() == page.read_bytes()


def test_a_browser_in_a_snap_can_read_the_page(onnxlens, tmp_path):
    """Snap's home interface allows the user's own files in the home folder, but no hidden ones and not ~/snap."""
    (tmp_path / "snap").mkdir()
    page = Path(onnxlens("view", EXAMPLE, "--no-browser", env=os.environ | {"HOME": tmp_path}).out.strip())
    assert page.parent == tmp_path.resolve() / "onnxlens-pages"
    assert not page.name.startswith(".")
    assert (page.stat().st_mode | page.parent.stat().st_mode) & 0o077 == 0


def test_pages_go_after_a_day(onnxlens, save, tmp_path):
    old, recent = (save(b"", f"onnxlens-saved-{int(time.time()) - hours * 3600}-abcdef.html") for hours in (25, 23))
    others = [save(b"", name) for name in ("onnxlens-resnet.html", "onnxlens-saved-1.html")]
    onnxlens("view", EXAMPLE, "--no-browser", env=os.environ | {"HOME": tmp_path, "TMPDIR": tmp_path})
    assert not old.exists()
    assert all(path.exists() for path in (recent, *others))


def test_a_server_that_cannot_start_says_why(onnxlens, save):
    assert "m.onnx" in onnxlens("view", save(b"\x3a\x7f"), "--port", 0, "--no-browser", code=3).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in onnxlens("view", EXAMPLE, "--port", taken.getsockname()[1], "--no-browser", code=3).err


def test_flags_that_do_not_fit_are_refused(onnxlens, save):
    assert "--port" in onnxlens("view", EXAMPLE, "--host", "localhost", code=2).err
    assert "--direction" in onnxlens("draw", EXAMPLE, "--format", "html", "--direction", "right", code=2).err
    assert "HTML" in onnxlens("draw", EXAMPLE, "--format", "svg", "--stats", code=2).err
    model = save(EXAMPLE.read_bytes(), "m.html")
    assert "replace" in onnxlens("draw", model, "-o", model, code=2).err


def test_the_served_page_follows_the_profile(onnxlens, save):
    def record(ms):
        return save(f'[{{"count": 1}}, {{"name": "n", "averageMs": {ms}}}]'.encode(), "times.json")

    path = save(model(graph([node("Relu", ["x"], ["y"], "n")], [value("x", [2])], [value("y", [2])])))
    command = [onnxlens.path, "view", path, "--profile", record(123), "--port", "0", "--no-browser"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert b"123 ms" in opener.open(url).read()
            record(456)
            deadline = time.monotonic() + 30
            while b"456 ms" not in opener.open(url).read():
                assert time.monotonic() < deadline
                time.sleep(0.1)
        finally:
            server.terminate()
