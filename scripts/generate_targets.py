#!/usr/bin/env python3
"""Writes the operator lists of `lint --target` from tables of operator, support and opsets."""

import argparse
import textwrap
from collections import defaultdict
from pathlib import Path

LISTS = Path(__file__).resolve().parent.parent / "analysis/src/targets/lists.inc"
TABLES = {
    "tensorrt": "tensorrt",
    "openvino": "openvino",
    "rknn": "rknn",
    "ort-webgpu": "ort-web-webgpu",
    "ort-webnn": "ort-web-webnn",
    "ort-webgl": "ort-web-webgl",
}


def rows(target: str, table: Path) -> list[str]:
    """One row for all the operators that have the same support."""
    facts = {}
    for line in table.read_text().splitlines():
        if not line.startswith("#"):
            operator, support, opsets = line.split("\t")
            facts[operator] = (support, opsets)
    if target.startswith("ort-"):
        facts["Constant"] = ("yes", "")  # ONNX Runtime makes it an initializer, so it needs no kernel.
    alike = defaultdict(list)
    for operator, fact in sorted(facts.items()):
        alike[fact].append(operator)
    written = []
    for (support, opsets), operators in sorted(alike.items()):
        start = f'{{"{target}", Support::{support}, "{opsets}",'
        lines = textwrap.wrap(" ".join(operators), 114, drop_whitespace=False)
        fits = len(start) + len(lines[0]) < 115
        written.append(start + (" " if fits else "\n ") + "\n ".join(f'"{line}"' for line in lines) + "},\n")
    return written


def generate(folder: Path) -> str:
    written = [row for target, table in TABLES.items() for row in rows(target, folder / f"{table}.tsv")]
    return (
        "// Made by scripts/generate_targets.py. Do not edit. builtin.cpp names the source of each list.\n"
        f"constexpr std::array<Row, {len(written)}> rows{{{{\n{''.join(written)}}}}};\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of the .tsv files")
    LISTS.write_text(generate(parser.parse_args().folder))


if __name__ == "__main__":
    main()
