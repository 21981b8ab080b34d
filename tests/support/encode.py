"""Encodes ONNX models, valid or not, with the standard library. Messages are bytes, so `+` adds a field.

model(graph([node("Relu", ["x"], ["y"])], [value("x", ["batch", 3])], [value("y", ["batch", 3])]))
"""

import math
import struct

FLOAT, UINT8, INT8, INT32, INT64, STRING, BOOL, FLOAT16, DOUBLE = 1, 2, 3, 6, 7, 8, 9, 10, 11
FORMATS = {FLOAT: "f", UINT8: "B", INT8: "b", INT32: "i", INT64: "q", BOOL: "?", FLOAT16: "e", DOUBLE: "d"}


class Graph(bytes):
    pass


class Tensor(bytes):
    pass


def varint(number):
    number %= 1 << 64
    groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def field(number, content):
    """An int, a float, text or a message; a list repeats the field, and None leaves it out."""
    if content is None:
        return b""
    if isinstance(content, list | tuple):
        return b"".join(field(number, item) for item in content)
    if isinstance(content, int):
        return varint(number * 8) + varint(content)
    if isinstance(content, float):
        return varint(number * 8 + 5) + struct.pack("<f", content)
    data = content.encode() if isinstance(content, str) else content
    return varint(number * 8 + 2) + varint(len(data)) + data


def message(fields):
    return b"".join(field(number, content) for number, content in fields.items())


def entries(mapping):
    return [message({1: key, 2: str(text)}) for key, text in mapping.items()]


def tensor_type(shape, dtype=FLOAT):
    """A dimension is a size, a name or None. A shape of None has no known rank."""
    dims = None if shape is None else field(1, [field(1 if isinstance(dim, int) else 2, dim) for dim in shape])
    return field(1, message({1: dtype, 2: dims}))


def value(name, shape=None, dtype=FLOAT):
    return message({1: name, 2: tensor_type(shape, dtype)})


def tensor(name, shape, values=None, dtype=FLOAT):
    """`values` is a list, raw bytes, or None for zeros."""
    if values is None:
        values = bytes(math.prod(shape) * struct.calcsize(FORMATS[dtype]))
    raw = values if isinstance(values, bytes) else struct.pack(f"<{len(values)}{FORMATS[dtype]}", *values)
    return Tensor(message({1: shape, 2: dtype, 8: name, 9: raw}))


def external_tensor(name, shape, location, dtype=FLOAT, **place):
    """`place` takes `offset` and `length`."""
    return Tensor(message({1: shape, 2: dtype, 8: name, 13: entries({"location": location, **place}), 14: 1}))


def attribute(name, content):
    listed = isinstance(content, list | tuple)
    first = (content or [0])[0] if listed else content
    kind = {float: 1, int: 2, str: 3, bytes: 3, Tensor: 4, Graph: 5}[type(first)] + (5 if listed else 0)
    return message({1: name, kind + 1: content, 20: kind})


def node(op, inputs, outputs, name=None, domain=None, **attributes):
    encoded = [attribute(key, content) for key, content in attributes.items()]
    return message({1: inputs, 2: outputs, 3: name, 4: op, 5: encoded, 7: domain})


def graph(nodes, inputs=(), outputs=(), initializers=(), name="g"):
    return Graph(message({1: nodes, 2: name, 5: initializers, 11: inputs, 12: outputs}))


def imports(opset, domains):
    return [message({1: domain, 2: version}) for domain, version in {"": opset, **(domains or {})}.items()]


def function(domain, name, inputs, outputs, nodes, opset=17, domains=None):
    return message({1: name, 4: inputs, 5: outputs, 7: nodes, 9: imports(opset, domains), 10: domain})


def model(body, opset=17, domains=None, functions=(), metadata=None, ir_version=8):
    return message({1: ir_version, 7: body, 8: imports(opset, domains), 14: entries(metadata or {}), 25: functions})
