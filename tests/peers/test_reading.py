"""`info`, `nodes` and `weights` against the onnx package, field by field, and against ONNX Runtime."""

import math
from collections import Counter

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import AttributeProto, TensorProto, helper, numpy_helper

import places

SOURCES = {"shared": places.shared_models(), "real": places.real_models(), "onnx": places.onnx_test_models()}
MOST_VALUES = 1024


@pytest.fixture(scope="module", params=[*SOURCES, "every-kind"])
def models(request, tmp_path_factory):
    paths = SOURCES.get(request.param)
    if paths is None:
        paths = [tmp_path_factory.mktemp("models") / "every-kind.onnx"]
        onnx.save(model_of_every_kind(), paths[0])
    return {path: onnx.load(path, load_external_data=False) for path in paths} or pytest.skip("the models are absent")


def model_of_every_kind():
    """What no test model has: every element type in both encodings, and the rare kinds of attribute."""
    tensors = [helper.make_tensor("s", TensorProto.STRING, [2], [b"a", b"\xff"])]
    for number in set(helper.get_all_tensor_dtypes()) - {TensorProto.STRING}:
        values = np.array([1, 0, -2, 3, 0.5]).astype(np.float32).astype(helper.tensor_dtype_to_np_dtype(number))
        tensors += [
            numpy_helper.from_array(values, f"raw{number}"),
            helper.make_tensor(f"t{number}", number, [5], values),
        ]
    indices = numpy_helper.from_array(np.array([1, 7]))
    sparse = helper.make_sparse_tensor(numpy_helper.from_array(np.float32([1, 2]), "sparse"), indices, [3, 3])
    kind = helper.make_optional_type_proto(helper.make_tensor_type_proto(TensorProto.INT2, None))
    kinds = [kind, helper.make_sparse_tensor_type_proto(TensorProto.FLOAT, ["n", None])]
    body = helper.make_graph([helper.make_node("Relu", ["x"], ["y"], doc_string="doc")], "body", [], [], tensors[:3])
    attributes = {"t": tensors, "s": sparse, "ss": [sparse], "k": kind, "ks": kinds, "gs": [body, body]}
    node = helper.make_node("Op", [], [], domain="my", overload="fast", **attributes)
    helper.set_metadata_props(node, {"k": "v"})
    graph = helper.make_graph(
        [node], "g", [helper.make_value_info("x", kind)], [], tensors, sparse_initializer=[sparse]
    )
    function = helper.make_function(
        "my", "Op", [], [], [], [], ["a"], [helper.make_attribute("b", 2.5)], overload="fast"
    )
    return helper.make_model(graph, functions=[function], model_version=3, domain="org")


def text(value):
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def dtype_name(number):
    return helper.tensor_dtype_to_np_dtype(number).name if number else "unknown"


def properties(message):
    return {entry.key: entry.value for entry in message.metadata_props}


def remarks(message):
    both = {"doc_string": text(message.doc_string), "metadata": properties(message)}
    return {key: value for key, value in both.items() if value}


def opsets(message):
    return {opset.domain or "ai.onnx": opset.version for opset in message.opset_import}


def full_name(domain, name, overload):
    return (f"{domain}." if domain not in ("", "ai.onnx") else "") + name + (f":{overload}" if overload else "")


def spelling(kind):
    def element(number):
        return TensorProto.DataType.Name(number).lower() if number else "unknown"

    match kind.WhichOneof("value"):
        case "tensor_type" | "sparse_tensor_type" as member:
            return f"{member.removesuffix('_type')}({element(getattr(kind, member).elem_type)})"
        case "sequence_type":
            return f"seq({spelling(kind.sequence_type.elem_type)})"
        case "optional_type":
            return f"optional({spelling(kind.optional_type.elem_type)})"
        case "map_type":
            return f"map({element(kind.map_type.key_type)},{spelling(kind.map_type.value_type)})"
    return "unknown"


def type_json(kind):
    member = kind.WhichOneof("value")
    if member not in ("tensor_type", "sparse_tensor_type"):
        return {"shape": None, "type": spelling(kind), "dtype": None}
    tensor = getattr(kind, member)
    dims = [
        d.dim_value if d.HasField("dim_value") and d.dim_value >= 0 else d.dim_param or None for d in tensor.shape.dim
    ]
    shape = dims if tensor.HasField("shape") else None
    return {"shape": shape, "type": spelling(kind), "dtype": dtype_name(tensor.elem_type)}


class Float32(float):
    """Equal to any digits that give back the same float32."""

    def __eq__(self, other):
        return isinstance(other, float) and np.float32(other) == np.float32(self)


def number_json(value, precision=Float32):
    if isinstance(value, complex):
        return [number_json(value.real, precision), number_json(value.imag, precision)]
    if not isinstance(value, float):
        return text(value)
    return precision(value) if math.isfinite(value) else str(value)


def tensor_json(tensor):
    if isinstance(tensor, onnx.SparseTensorProto):
        parts = {"values": tensor_json(tensor.values), "indices": tensor_json(tensor.indices)}
        return {"dtype": dtype_name(tensor.values.data_type), "shape": list(tensor.dims), "sparse": parts}
    result = {"dtype": dtype_name(tensor.data_type), "shape": list(tensor.dims)}
    if tensor.data_location == TensorProto.EXTERNAL:
        result["location"] = next(entry.value for entry in tensor.external_data if entry.key == "location")
    elif math.prod(tensor.dims) <= MOST_VALUES:
        is_text = tensor.data_type == TensorProto.STRING
        values = tensor.string_data if is_text else numpy_helper.to_array(tensor).ravel().tolist()
        precision = float if result["dtype"] in ("float64", "complex128") else Float32
        result["values"] = [number_json(value, precision) for value in values]
    return result


def attribute_json(attribute, path):
    def convert(value):
        if isinstance(value, list):
            return [convert(item) for item in value]
        if isinstance(value, TensorProto | onnx.SparseTensorProto):
            return tensor_json(value)
        if isinstance(value, onnx.TypeProto):
            return type_json(value)
        if not isinstance(value, onnx.GraphProto):
            return number_json(value)
        names = {"inputs": value.input, "outputs": value.output, "initializers": value.initializer}
        listed = {key: [item.name for item in items] for key, items in names.items()}
        return {"name": value.name, **listed, "nodes": nodes_json(value, [*path, attribute.name]), **remarks(value)}

    if attribute.ref_attr_name:
        return {"ref": attribute.ref_attr_name}
    if attribute.type == AttributeProto.UNDEFINED:  # Before IR 2, the field that is set gives the kind.
        (value,) = [value for field, value in attribute.ListFields() if field.name != "name"]
        return convert(value if isinstance(value, int | float | bytes | TensorProto) else list(value))
    return convert(helper.get_attribute_value(attribute))


def nodes_json(graph, path):
    return [
        {
            "index": [*path, index] if path else index,
            "name": text(node.name),
            "op": node.op_type,
            "domain": node.domain,
            **({"overload": node.overload} if node.overload else {}),
            "inputs": list(node.input),
            "outputs": list(node.output),
            "attributes": {each.name: attribute_json(each, [*path, index]) for each in node.attribute},
            **remarks(node),
        }
        for index, node in enumerate(graph.node)
    ]


def function_json(function):
    return {
        "name": function.name,
        "domain": function.domain,
        **({"overload": function.overload} if function.overload else {}),
        "opsets": opsets(function),
        "attribute_names": list(function.attribute),
        "attributes": {each.name: attribute_json(each, []) for each in function.attribute_proto},
        "inputs": list(function.input),
        "outputs": list(function.output),
        "nodes": nodes_json(function, [full_name(function.domain, function.name, function.overload)]),
        **remarks(function),
    }


def all_graphs(model):
    graphs = [model.graph, *model.functions]
    for graph in graphs:
        for attribute in (attribute for node in graph.node for attribute in node.attribute):
            graphs += [attribute.g] if attribute.HasField("g") else attribute.graphs
    return graphs


def all_weights(graphs):
    """Names and tensors."""
    for graph in graphs:
        yield from ((tensor.name, tensor) for tensor in getattr(graph, "initializer", ()))
        yield from ((tensor.values.name, tensor) for tensor in getattr(graph, "sparse_initializer", ()))
        for node in graph.node:
            if node.op_type == "Constant":
                fields = [(each, field) for each in node.attribute for field in ("t", "sparse_tensor")]
                yield from ((node.output[0], getattr(each, field)) for each, field in fields if each.HasField(field))


def parameters_and_bytes(tensor):
    if isinstance(tensor, onnx.SparseTensorProto):
        parameters, size = parameters_and_bytes(tensor.values)
        return parameters, size + parameters_and_bytes(tensor.indices)[1]
    dtype, count = helper.tensor_dtype_to_np_dtype(tensor.data_type), math.prod(tensor.dims)
    bits = {"int4": 4, "uint4": 4, "float4_e2m1fn": 4, "int2": 2, "uint2": 2}.get(dtype.name, 8 * dtype.itemsize)
    size = sum(map(len, tensor.string_data)) if dtype.name == "object" else -(-count * bits // 8)
    return count if tensor.dims and dtype.name not in ("int64", "bool", "object") else 0, size


def info_json(model):
    graph, graphs = model.graph, all_graphs(model)
    initializers = [tensor.name for tensor in graph.initializer] + [
        each.values.name for each in graph.sparse_initializer
    ]
    sizes = [parameters_and_bytes(tensor) for _, tensor in all_weights(graphs)]

    def ports(values):
        return {value.name: {**type_json(value.type), **remarks(value)} for value in values}

    return {
        "ir_version": model.ir_version,
        "producer": {"name": model.producer_name, "version": model.producer_version},
        "model_version": model.model_version,
        "domain": model.domain,
        "doc_string": model.doc_string,
        "opsets": opsets(model),
        "metadata": properties(model),
        "graph": {"name": graph.name, "nodes": len(graph.node), "initializers": len(initializers), **remarks(graph)},
        "total_nodes": sum(len(each.node) for each in graphs),
        "functions": [full_name(each.domain, each.name, each.overload) for each in model.functions],
        "inputs": ports(value for value in graph.input if value.name not in initializers),
        "outputs": ports(graph.output),
        "operators": Counter(full_name(n.domain, n.op_type, n.overload) for each in graphs for n in each.node),
        "parameters": sum(parameters for parameters, _ in sizes),
        "weight_bytes": sum(size for _, size in sizes),
    }


def without_inference(listing):
    if isinstance(listing, dict) and ("op" in listing or "nodes" in listing):
        listing.pop("input_types", None)
        listing.pop("output_types", None)
        for inner in [*listing.get("attributes", {}).values(), listing.get("nodes"), listing.get("functions")]:
            without_inference(inner)
    elif isinstance(listing, list) and listing and isinstance(listing[0], dict):
        for item in listing:
            without_inference(item)
    return listing


def test_info_agrees_with_onnx(onnxlens, models):
    for (path, model), info in zip(models.items(), onnxlens.json_lines("info", *models), strict=True):
        expected = info_json(model)
        for port in info["inputs"].values():
            port.pop("layout", None)
        assert {key: info[key] for key in expected} == expected, path
        assert [*info["inputs"], *info["outputs"]] == [*expected["inputs"], *expected["outputs"]], path


def test_nodes_agree_with_onnx(onnxlens, models):
    for path, model in models.items():
        listing = without_inference(onnxlens.json("nodes", path))
        for ours, theirs in zip(listing["nodes"], nodes_json(model.graph, []), strict=True):
            assert ours == theirs, path
        assert listing["functions"] == [function_json(function) for function in model.functions], path


def test_weights_agree_with_onnx(onnxlens, models):
    for path, model in models.items():
        weights = list(all_weights(all_graphs(model)))
        if weights:
            listed = onnxlens.json("weights", path)["weights"]
            expected = [(name, list(tensor.dims), parameters_and_bytes(tensor)[1]) for name, tensor in weights]
            assert sorted((each["name"], each["shape"], each["bytes"]) for each in listed) == sorted(expected), path


def runtime_session(path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception:  # Its errors have no common base. It lacks some operators, and the skeletons' weights.
        return None


@pytest.mark.parametrize("source", ["real", "onnx"])
def test_inputs_and_outputs_agree_with_onnx_runtime(onnxlens, source):
    paths = [path for path in SOURCES[source] if "expanded" not in str(path) and path.parent.name != "light"]
    if not paths:
        pytest.skip("the models are absent")
    loaded = 0
    for path, info in zip(paths, onnxlens.json_lines("info", *paths), strict=True):
        if (session := runtime_session(path)) is None:
            continue
        loaded += 1
        for side, theirs in (("inputs", session.get_inputs()), ("outputs", session.get_outputs())):
            assert [(name, port["type"]) for name, port in info[side].items()] == [(v.name, v.type) for v in theirs], (
                path
            )
            for value in theirs:
                shape = info[side][value.name]["shape"]
                if side == "inputs" and shape is not None:
                    assert shape == value.shape, path
                elif shape and value.shape:  # It fills in an output's sizes from its own inference.
                    pairs = zip(shape, value.shape, strict=True)
                    assert all(a == b or (not isinstance(a, int) and b is not None) for a, b in pairs), path
    assert loaded > len(paths) / 2
