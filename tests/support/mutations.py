"""Seeded single changes to an ONNX model: each drops, swaps or retypes one of its parts."""

import random

import onnx
from onnx import AttributeProto, TensorProto


def graphs(model):
    """The main graph, the functions and all their bodies."""
    found = [model.graph, *model.functions]
    for graph in found:
        found += [a.g for node in graph.node for a in node.attribute if a.HasField("g")]
    return found


class Mutator:
    """A method whose model has no part of the right kind raises IndexError."""

    def __init__(self, model, rng: random.Random):
        self.model, self.rng = model, rng
        self.graph = rng.choice(graphs(model))

    def pick(self, items):
        return self.rng.choice(list(items))

    def drop(self, items):
        del items[self.pick(range(len(items)))]

    def node(self):
        return self.pick(self.graph.node)

    def node_with_attributes(self):
        return self.pick(node for node in self.graph.node if node.attribute)

    def attribute(self):
        return self.pick(self.node_with_attributes().attribute)

    def body(self):
        return self.pick([self.graph] if isinstance(self.graph, onnx.GraphProto) else [])

    def declared(self):
        return self.pick([*self.body().input, *self.body().output])

    def tensor(self):
        held = [a.t for node in self.graph.node for a in node.attribute if a.HasField("t")]
        return self.pick([*self.body().initializer, *held])

    def some_name(self):
        return self.pick(name for graph in graphs(self.model) for n in graph.node for name in [*n.input, *n.output])

    def set_one(self, names, name):
        names[self.pick(range(len(names)))] = name

    def imports(self):
        return self.pick([self.model, *self.model.functions]).opset_import

    def swap_inputs(self):
        self.node().input.reverse()

    def swap_nodes(self):
        a, b, spare = self.node(), self.node(), onnx.NodeProto()
        spare.CopyFrom(a)
        a.CopyFrom(b)
        b.CopyFrom(spare)

    def repeat(self, items):
        items.append(self.pick(items))

    def retype_attribute(self):
        attribute = self.attribute()
        attribute.CopyFrom(onnx.helper.make_attribute(attribute.name, self.pick([1, 1.0, "a", [1], [1.0], ["a"]])))

    def empty_attribute(self):
        attribute = self.attribute()
        attribute.CopyFrom(AttributeProto(name=attribute.name, type=attribute.type))

    def empty_tensor(self):
        tensor = self.tensor()
        tensor.CopyFrom(TensorProto(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims))

    def resize_declared(self):
        self.pick(self.declared().type.tensor_type.shape.dim).dim_value += 1

    def change_attribute(self):
        attribute = self.attribute()
        number = self.pick([-9, -2, -1, 0, 1, 2, 3, 7])
        if attribute.type == AttributeProto.INT:
            attribute.i = number
        elif attribute.type == AttributeProto.STRING:
            attribute.s = b"nope"
        else:
            self.set_one(attribute.ints, number)


MUTATIONS = {
    "drop input": lambda m: m.drop(m.node().input),
    "blank input": lambda m: m.set_one(m.node().input, ""),
    "add input": lambda m: m.node().input.append(m.some_name()),
    "rewire input": lambda m: m.set_one(m.node().input, m.some_name()),
    "swap inputs": Mutator.swap_inputs,
    "drop output": lambda m: m.drop(m.node().output),
    "blank output": lambda m: m.set_one(m.node().output, ""),
    "add output": lambda m: m.node().output.append("added"),
    "rename output": lambda m: m.set_one(m.node().output, m.some_name()),
    "drop node": lambda m: m.drop(m.graph.node),
    "repeat node": lambda m: m.repeat(m.graph.node),
    "swap nodes": Mutator.swap_nodes,
    "swap operator": lambda m: setattr(m.node(), "op_type", m.pick(["", "Relu", "Add", "Upsample", "Crop", "Nope"])),
    "swap domain": lambda m: setattr(m.node(), "domain", m.pick(["", "ai.onnx", "ai.onnx.ml", "other"])),
    "drop attribute": lambda m: m.drop(m.node_with_attributes().attribute),
    "repeat attribute": lambda m: m.repeat(m.node_with_attributes().attribute),
    "rename attribute": lambda m: setattr(m.attribute(), "name", m.pick(["", "axis", "nope", "__private"])),
    "relabel attribute": lambda m: setattr(m.attribute(), "type", m.rng.randrange(1, 15)),
    "unlabel attribute": lambda m: m.attribute().ClearField("type"),
    "refer attribute": lambda m: setattr(m.attribute(), "ref_attr_name", "other"),
    "retype attribute": Mutator.retype_attribute,
    "change attribute": Mutator.change_attribute,
    "shorten attribute": lambda m: m.drop(m.attribute().ints),
    "empty attribute": Mutator.empty_attribute,
    "drop opset": lambda m: m.drop(m.imports()),
    "change opset": lambda m: setattr(m.pick(m.imports()), "version", m.rng.randrange(-1, 30)),
    "swap opset domain": lambda m: setattr(m.pick(m.imports()), "domain", m.pick(["ai.onnx", "ai.onnx.ml", "other"])),
    "add opset": lambda m: m.imports().add(domain=m.pick(["", "ai.onnx", "other"]), version=m.rng.randrange(1, 28)),
    "change IR version": lambda m: setattr(m.model, "ir_version", m.rng.randrange(16)),
    "repeat metadata": lambda m: m.model.metadata_props.extend([onnx.StringStringEntryProto(key="k")] * 2),
    "unname graph": lambda m: m.graph.ClearField("name"),
    "drop graph input": lambda m: m.drop(m.graph.input),
    "drop graph output": lambda m: m.drop(m.graph.output),
    "repeat graph input": lambda m: m.repeat(m.graph.input),
    "repeat graph output": lambda m: m.repeat(m.graph.output),
    "rename declared": lambda m: setattr(m.declared(), "name", m.pick(["", "nope", m.some_name()])),
    "untype declared": lambda m: m.declared().ClearField("type"),
    "strip declared": lambda m: m.declared().type.tensor_type.ClearField(m.pick(["shape", "elem_type"])),
    "retype declared": lambda m: setattr(m.declared().type.tensor_type, "elem_type", m.rng.randrange(27)),
    "resize declared": Mutator.resize_declared,
    "drop dimension": lambda m: m.drop(m.declared().type.tensor_type.shape.dim),
    "add dimension": lambda m: m.declared().type.tensor_type.shape.dim.add(dim_value=2),
    "drop tensor": lambda m: m.drop(m.body().initializer),
    "repeat tensor": lambda m: m.repeat(m.body().initializer),
    "rename tensor": lambda m: setattr(m.tensor(), "name", m.pick(["", m.some_name()])),
    "retype tensor": lambda m: setattr(m.tensor(), "data_type", m.rng.randrange(29)),
    "reshape tensor": lambda m: m.tensor().dims.append(m.rng.randrange(-1, 3)),
    "add data": lambda m: getattr(m.tensor(), m.pick(["float_data", "int32_data", "int64_data"])).append(1),
    "empty tensor": Mutator.empty_tensor,
    "drop function": lambda m: m.drop(m.model.functions),
    "repeat function": lambda m: m.repeat(m.model.functions),
    "strip function": lambda m: m.pick(m.model.functions).ClearField(m.pick(["name", "domain", "attribute"])),
}


def mutants(models, count, seed):
    """Yields a label and a changed copy, with the kinds of change in about equal shares."""
    rng = random.Random(seed)
    names = list(models)
    while count > 0:
        kind = rng.choice(list(MUTATIONS))
        for name in rng.choices(names, k=20):
            model = onnx.ModelProto()
            model.CopyFrom(models[name])
            try:
                MUTATIONS[kind](Mutator(model, rng))
            except IndexError:
                continue
            yield f"{kind}: {name}", model
            count -= 1
            break
