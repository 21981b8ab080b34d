"""Each stressful shape of graph, small, in each command. The benchmarks time them at their full size."""

import pytest

import stress


@pytest.mark.parametrize("name", stress.SHAPES)
def test_every_command_finishes_or_refuses(onnxlens, save, tmp_path, name):
    path = save(stress.SHAPES[name](600))
    for command in stress.COMMANDS:
        run = onnxlens(*stress.arguments(command, path), code=(0, 1, 3), cwd=tmp_path)
        assert run.code != 3 or run.err.count("\n") == 1
