from __future__ import annotations

import os
import stat

from ._errors import FileError


class Stamp:
    """Notices that a mapped file was written over, as `onnx.save` and exporters do.

    Its mapping would then show other bytes, or end the process. A file that was replaced or removed does no harm.
    """

    def __init__(self, path: str | None = None) -> None:
        self._path = path
        self._state = self._look()

    def _look(self) -> tuple[int, int, int, int] | None:
        if self._path is None:
            return None
        try:
            file = os.stat(self._path)
        except OSError:
            return None
        return (file.st_dev, file.st_ino, file.st_size, file.st_mtime_ns) if stat.S_ISREG(file.st_mode) else None

    def check(self) -> None:
        now = self._look()
        if now and self._state and now[:2] == self._state[:2] and now != self._state:
            raise FileError(f"{self._path}: was written to after it was opened; open it again, or with mmap=False")
