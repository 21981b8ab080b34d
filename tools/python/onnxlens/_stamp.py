"""Notices that a mapped file was written over, as `onnx.save` and exporters do.

Its mapping would then show other bytes, or end the process. A file that was replaced or removed does no harm.
"""

from __future__ import annotations

import os
import stat

from ._errors import FileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import _core

    State = tuple[tuple[int, int], tuple[int, int]]


def _look(path: str | bytes) -> State | None:
    """Which file it is, and what changes when it is written."""
    try:
        file = os.stat(path)
    except OSError:
        return None
    return ((file.st_dev, file.st_ino), (file.st_size, file.st_mtime_ns)) if stat.S_ISREG(file.st_mode) else None


def _written_over(path: str | bytes) -> FileError:
    return FileError(f"{os.fsdecode(path)}: was written to after it was opened; open it again, or with mmap=False")


class Stamp:
    """What the files of one model were like before they were mapped."""

    def __init__(self, path: str | None, mapped: bool) -> None:
        self._mapped = mapped
        self._path = path if mapped else None
        self._state = _look(self._path) if self._path else None
        self._data_files: list[bytes] | None = None
        self._data_states: dict[tuple[bytes, tuple[int, int]], State] = {}

    def check(self) -> None:
        """Before a look at the model's structure."""
        if (
            self._path
            and self._state
            and (now := _look(self._path))
            and now[0] == self._state[0]
            and now != self._state
        ):
            raise _written_over(self._path)

    def check_tensor(self, tensor: _core.Tensor) -> None:
        """Before its elements are read. A model may have a file for each tensor, so the others are left alone."""
        self.check()
        if self._mapped:
            self._check_data(tensor._data_files())

    def check_model(self, model: _core.Model) -> None:
        """Before a job that may read any tensor."""
        self.check()
        if self._mapped:
            if self._data_files is None:
                self._data_files = model.data_files()
            self._check_data(self._data_files)

    def _check_data(self, paths: list[bytes]) -> None:
        """A data file is mapped on first use, which may be of any file that has had its name."""
        for path in paths:
            if (now := _look(path)) and self._data_states.setdefault((path, now[0]), now) != now:
                raise _written_over(path)


def check_files(*models: _core.Model) -> None:
    for model in models:
        model.stamp.check_model(model)
