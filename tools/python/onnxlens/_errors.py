"""Exceptions and warnings. Their messages are the command's."""

from __future__ import annotations

import sys


class Error(Exception):
    """The base of all errors of onnxlens."""

    kind = "failed"
    """truncated, malformed, wrong_format, io, refused, limit, usage or failed."""
    offset: int | None = None
    """For bad bytes, where they are in the file."""
    field = ""
    """For bad bytes, what they belong to: "graph.initializer[3].raw_data"."""


class FileError(Error, OSError):
    """A file cannot be read or written, or may not be read."""

    kind = "io"


class MissingFileError(FileError, FileNotFoundError):
    """There is no model at the path."""

    errno = 2  # ENOENT


class FormatError(Error, ValueError):
    """The bytes are cut short, damaged, or no model at all."""

    kind = "malformed"


class LimitError(Error):
    """A model or picture passes a limit, which a keyword raises."""

    kind = "limit"


class UsageError(Error, ValueError):
    """An argument is wrong, or does not fit the model."""

    kind = "usage"


class InvalidModelError(Error, ValueError):
    """Raised by `Findings.raise_on_failure`."""


class Note(UserWarning):
    """What the command would print to standard error and carry on."""


_CLASSES: dict[str, type[Error]] = {
    "truncated": FormatError,
    "malformed": FormatError,
    "wrong_format": FormatError,
    "io": FileError,
    "refused": FileError,
    "limit": LimitError,
    "usage": UsageError,
}


def error_of_kind(kind: str, message: str, offset: int | None, field: str) -> Error:
    error = _CLASSES.get(kind, Error)(message)
    error.kind, error.offset, error.field = kind, offset, field
    return error


def warn(message: str) -> None:
    """The warning names the line that called into this package."""
    import warnings

    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("onnxlens._"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, Note, stacklevel=level)
