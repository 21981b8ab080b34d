#!/usr/bin/env python3
"""Writes the table of ONNX operator signatures from the installed onnx package.

Run it after a new release of onnx. With --print it writes to standard output instead.
"""

import argparse
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx.defs import OpSchema

TABLE = Path(__file__).resolve().parent.parent / "analysis/src/onnx/signature_table.inc"
UNBOUNDED = NO_VARIABLE = 255
# schema::AttributeKind, which is numbered as in ONNX.
KINDS = (
    "unknown number integer text tensor graph numbers integers texts tensors graphs "
    "sparse_tensor sparse_tensors type types"
)
ELEMENT_TYPES = {f"tensor({name.lower()})": number for name, number in onnx.TensorProto.DataType.items()}


def row(*fields: object) -> str:
    return "{" + ",".join(str(field).lower() if isinstance(field, bool) else str(field) for field in fields) + "}"


class Rows:
    """An array in which equal runs of rows are stored once."""

    def __init__(self) -> None:
        self.rows: list[str] = []
        self.runs: dict[tuple[str, ...], int] = {}

    def add(self, run: Iterable[str]) -> int:
        key = tuple(run)
        if key not in self.runs:
            self.runs[key] = len(self.rows)
            self.rows += key
        return self.runs[key]

    def range(self, run: Sequence[str]) -> str:
        return row(self.add(run), len(run))


def complaint(schema: OpSchema, outputs: int, attributes: dict[str, int]) -> str:
    """What onnx's checker says of a node. Two facts of a schema can be read in no other way."""
    node = onnx.helper.make_node(schema.name, ["x"] * schema.min_input, ["y"] * outputs, domain=schema.domain)
    node.attribute.extend(onnx.helper.make_attribute(name, value) for name, value in attributes.items())
    context = onnx.checker.C.CheckerContext()
    context.ir_version = onnx.IR_VERSION
    context.opset_imports = {schema.domain: schema.since_version}
    try:
        onnx.checker.check_node(node, context)
    except onnx.checker.ValidationError as error:
        return str(error)
    return ""


def forbidden_output_counts(schema: OpSchema) -> int:
    counts = range(schema.min_output, min(schema.max_output, 7) + 1)
    return sum(1 << count for count in counts if "not in allowed output sizes" in complaint(schema, count, {}))


def takes_any_attribute(schema: OpSchema) -> bool:
    said = complaint(schema, max(schema.min_output, 1), {"no_such_attribute": 1})
    return not schema.deprecated and "Unrecognized attribute" not in said


def default_text(default: onnx.AttributeProto) -> str:
    match default.type:
        case onnx.AttributeProto.UNDEFINED:
            return ""
        case onnx.AttributeProto.FLOAT:
            return str(np.float32(default.f))
        case onnx.AttributeProto.INT:
            return str(default.i)
        case onnx.AttributeProto.STRING:
            return str(default.s.decode())
        case onnx.AttributeProto.INTS:
            return ",".join(map(str, default.ints))
        case onnx.AttributeProto.STRINGS:
            return ",".join(item.decode() for item in default.strings)
    raise ValueError(f"the table cannot hold the default of {default.name}")


class Table:
    def __init__(self) -> None:
        self.text = ""
        self.type_sets = Rows()
        self.parameters = Rows()
        self.attributes = Rows()
        self.type_variables = 0

    def text_range(self, text: str) -> str:
        if text not in self.text:
            self.text += text
        return row(self.text.index(text), len(text))

    def type_set(self, types: Iterable[str]) -> int:
        names = sorted(types)
        tensors = sum(1 << ELEMENT_TYPES[name] for name in names if name in ELEMENT_TYPES)
        others = " ".join(name for name in names if name not in ELEMENT_TYPES)
        return self.type_sets.add([row(hex(tensors), self.text_range(others))])

    def parameter(self, parameter: OpSchema.FormalParameter, variables: list[str]) -> str:
        tied = parameter.is_homogeneous and parameter.type_str in variables
        variable = variables.index(parameter.type_str) if tied else NO_VARIABLE
        arity = parameter.option.name.lower()
        return row(self.text_range(parameter.name), self.type_set(parameter.types), variable, arity)

    def attribute(self, attribute: OpSchema.Attribute) -> str:
        return row(
            self.text_range(attribute.name),
            f"Kind::{KINDS.split()[attribute.type.value]}",
            attribute.required,
            attribute.default_value.type != onnx.AttributeProto.UNDEFINED,
            self.text_range(default_text(attribute.default_value)),
        )

    def signature(self, schema: OpSchema) -> str:
        variables = [constraint.type_param_str for constraint in schema.type_constraints]
        self.type_variables = max(self.type_variables, len(variables))
        fields = row(
            self.text_range(schema.domain),
            self.text_range(schema.name),
            schema.since_version,
            schema.deprecated,
            takes_any_attribute(schema),
            schema.min_input,
            min(schema.max_input, UNBOUNDED),
            schema.min_output,
            min(schema.max_output, UNBOUNDED),
            forbidden_output_counts(schema),
            self.parameters.range([self.parameter(parameter, variables) for parameter in schema.inputs]),
            self.parameters.range([self.parameter(parameter, variables) for parameter in schema.outputs]),
            self.attributes.range([self.attribute(attribute) for _, attribute in sorted(schema.attributes.items())]),
        )
        return f"{fields}/*{schema.name}*/"


def array(element: str, name: str, rows: Sequence[str]) -> str:
    body = textwrap.fill(", ".join(rows), 120, break_long_words=False, break_on_hyphens=False)
    return f"constexpr std::array<{element}, {len(rows)}> {name}{{{{\n{body}\n}}}};\n"


def generate() -> str:
    table = Table()
    schemas = sorted(onnx.defs.get_all_schemas_with_history(), key=lambda s: (s.domain, s.name, s.since_version))
    signatures = [table.signature(schema) for schema in schemas]
    versions = sorted(onnx.defs.C.schema_version_map().items())
    domains = [row(table.text_range(domain), latest) for domain, (_, latest) in versions]
    lines = "\n".join(f'"{table.text[at : at + 116]}"' for at in range(0, len(table.text), 116))
    return "".join(
        [
            "// Made by scripts/generate_signatures.py from onnx.defs. Do not edit.\n",
            f'constexpr std::string_view release = "{onnx.__version__}";\n',
            f"constexpr std::int64_t ir_version = {onnx.IR_VERSION};\n",
            f"constexpr std::size_t type_variables = {table.type_variables};\n",
            f"constexpr std::array<char, {len(table.text) + 1}> text{{\n{lines}\n}};\n",
            array("Domain", "domains", domains),
            array("TypeSet", "type_sets", table.type_sets.rows),
            array("Parameter", "parameters", table.parameters.rows),
            array("AttributeSignature", "attributes", table.attributes.rows),
            array("Signature", "signatures", signatures),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--print", action="store_true", help="write to standard output")
    if parser.parse_args().print:
        print(generate(), end="")
    else:
        TABLE.write_text(generate())


if __name__ == "__main__":
    main()
