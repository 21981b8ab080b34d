"""In these tests `onnxlens` is the module, and `command` is the program."""

import pytest

import onnxlens as module
import places


@pytest.fixture(scope="session")
def command(onnxlens):
    return onnxlens


@pytest.fixture
def digits():
    return module.open(places.EXAMPLE)
