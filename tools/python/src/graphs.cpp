// Graphs, functions, nodes and their attributes.
#include <onnxlens/analysis/node_search.hpp>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/text.hpp>

#include "keywords.hpp"

namespace onnxlens::python {
namespace {

struct NodeRef : Handle {
  NodeId id;

  /// A copy, since making a Python object of it may run code that asks for another node.
  template <class Part>
  [[nodiscard]] Part part(Part schema::Node::*member) const {
    if (opened->decoded_id != id) opened->decoded = model().node(id);
    opened->decoded_id = id;
    return opened->decoded.*member;
  }
};

struct GraphRef : Handle {
  GraphId id;
  nb::object nodes{};  ///< Made on first use.

  [[nodiscard]] const schema::Graph& graph() const { return model().graph(id); }
};

nb::object value_info(const schema::Type& type) {
  const auto size_of = [](const schema::Dimension& dimension) -> nb::object {
    if (dimension.is_fixed()) return nb::int_(*dimension.size);
    return dimension.name.empty() ? nb::none() : nb::object{text_of(dimension.name)};
  };
  const nb::object shape = type.shape ? nb::object{list_of(*type.shape, size_of)} : nb::none();
  const nb::object dtype = type.is_tensor() ? nb::object{text_of(traits(type.element).dtype)} : nb::none();
  return from_package("onnxlens._records", "value_info")(shape, text_of(to_string(type)), dtype);
}

nb::dict declarations_of(const schema::Model& model, std::span<const DeclarationId> ids) {
  nb::dict values;
  for (const DeclarationId id : ids) {
    const schema::Declaration declared = model.declaration(id);
    values[text_of(declared.name)] = value_info(declared.type);
  }
  return values;
}

nb::object attribute_value(const Handle& owner, const schema::Attribute& attribute) {
  using Kind = schema::AttributeKind;
  if (!attribute.reference.empty()) {
    nb::dict reference;
    reference["ref"] = text_of(attribute.reference);
    return reference;
  }
  const auto tensors = [&] { return list_of(attribute.tensors, [&](TensorId id) { return wrap_tensor(owner, id); }); };
  const auto graphs = [&] { return list_of(attribute.graphs, [&](GraphId id) { return GraphRef{owner, id}; }); };
  const auto first = [](const nb::list& items) { return nb::len(items) == 0 ? nb::none() : nb::object{items[0]}; };
  switch (attribute.kind) {
    case Kind::number: return nb::float_(static_cast<double>(attribute.number));
    case Kind::integer: return nb::int_(attribute.integer);
    case Kind::text: return text_or_bytes(attribute.text);
    case Kind::numbers: return list_of(attribute.numbers, [](float number) { return number; });
    case Kind::integers: return list_of(attribute.integers, [](std::int64_t number) { return number; });
    case Kind::texts: return list_of(attribute.texts, text_or_bytes);
    case Kind::tensor:
    case Kind::sparse_tensor: return first(tensors());
    case Kind::tensors:
    case Kind::sparse_tensors: return tensors();
    case Kind::graph: return first(graphs());
    case Kind::graphs: return graphs();
    case Kind::type: return first(list_of(attribute.types, value_info));
    case Kind::types: return list_of(attribute.types, value_info);
    case Kind::unknown: break;
  }
  return nb::none();
}

nb::dict attributes_of(const NodeRef& self) {
  nb::dict values;
  for (const AttributeId id : self.model().attributes(self.id)) {
    const schema::Attribute attribute = self.model().attribute(id);
    values[text_of(attribute.name)] = attribute_value(self, attribute);
  }
  return values;
}

nb::str node_repr(const NodeRef& self) {
  const schema::Node node = self.model().node(self.id);
  return text_of(
      exporter::printable(concat("<Node ", exporter::node_place(self.model(), self.id), ": ", join(node.outputs, ", "),
                                 " = ", self.model().op(self.id).full_name(), '(', join(node.inputs, ", "), ")>")));
}

template <class Ids>
nb::list nodes_of(const Handle& owner, const Ids& ids) {
  return list_of(ids, [&](NodeId id) { return NodeRef{owner, id}; });
}

void bind_node(nb::module_& module) {
  nb::class_<NodeRef>{module, "Node", "One node of a graph. Its parts are decoded when they are asked for."}
      .def_prop_ro("index",
                   [](const NodeRef& self) {
                     return self.model().graph(self.model().graph_of(self.id)).nodes.position(self.id);
                   })
      .def_prop_ro("name", [](const NodeRef& self) { return text_of(self.part(&schema::Node::name)); })
      .def_prop_ro(
          "op", [](const NodeRef& self) { return self.opened->op_names[to_index(self.model().operator_id(self.id))]; })
      .def_prop_ro("domain", [](const NodeRef& self) { return text_of(self.model().op(self.id).domain); })
      .def_prop_ro("overload", [](const NodeRef& self) { return text_of(self.model().op(self.id).overload); })
      .def_prop_ro("inputs", [](const NodeRef& self) { return list_of(self.part(&schema::Node::inputs), text_of); })
      .def_prop_ro("outputs", [](const NodeRef& self) { return list_of(self.part(&schema::Node::outputs), text_of); })
      .def_prop_ro("attributes", attributes_of)
      .def_prop_ro("doc_string", [](const NodeRef& self) { return text_of(self.part(&schema::Node::doc)); })
      .def_prop_ro("metadata", [](const NodeRef& self) { return dict_of(self.part(&schema::Node::metadata)); })
      .def(
          "__eq__",
          [](const NodeRef& self, const NodeRef& other) { return self.opened == other.opened && self.id == other.id; },
          nb::is_operator())
      .def("__hash__", [](const NodeRef& self) { return to_index(self.id); })
      .def("__repr__", node_repr);
}

void bind_graph(nb::module_& module) {
  nb::class_<GraphRef>{module, "Graph", "The main graph, the body of a node such as If, or the body of a function."}
      .def_prop_ro("name", [](const GraphRef& self) { return text_of(self.graph().name); })
      .def_prop_ro("doc_string", [](const GraphRef& self) { return text_of(self.graph().doc); })
      .def_prop_ro("metadata", [](const GraphRef& self) { return dict_of(self.graph().metadata); })
      .def_prop_ro("inputs", [](const GraphRef& self) { return declarations_of(self.model(), self.graph().inputs); })
      .def_prop_ro("outputs", [](const GraphRef& self) { return declarations_of(self.model(), self.graph().outputs); })
      .def_prop_ro("value_info",
                   [](const GraphRef& self) { return declarations_of(self.model(), self.graph().inner_values); })
      .def_prop_ro("nodes",
                   [](GraphRef& self) {
                     if (!self.nodes.is_valid()) self.nodes = nb::tuple(nodes_of(self, self.graph().nodes));
                     return self.nodes;
                   })
      .def_prop_ro("initializers",
                   [](const GraphRef& self) {
                     nb::dict tensors;
                     for (const TensorId id : self.graph().initializers)
                       tensors[text_of(self.model().tensor_name(id))] = wrap_tensor(self, id);
                     return tensors;
                   })
      .def("__repr__", [](const GraphRef& self) {
        return text_of(concat("<Graph ", exporter::printable(self.graph().name), ": ",
                              counted(self.graph().nodes.size(), "node"), '>'));
      });
}

nb::dict functions_of(const Handle& self) {
  nb::dict bodies;
  for (const FunctionId id : self.model().functions()) {
    const schema::Function& function = self.model().function(id);
    bodies[text_of(function.full_name())] = GraphRef{self, function.body};
  }
  return bodies;
}

nb::list matching_nodes(const Handle& self, const nb::kwargs& given) {
  Keywords keywords{given};
  analysis::NodeFilter filter;
  keywords.read("op", filter.operators);
  keywords.read("name", filter.names);
  keywords.read("tensor", filter.tensors);
  keywords.finish();
  return nodes_of(self, without_gil([&] { return analysis::find_nodes(self.model(), filter); }));
}

ValueId value_named(const Handle& self, nb::handle tensor) {
  const auto name = converted<std::string>(tensor);
  const ValueId id = without_gil([&] { return self.model().wiring().find(name); });
  if (!exists(id)) throw Failure{{ErrorKind::usage, concat("has no tensor named ", name)}, self.name()};
  return id;
}

}  // namespace

void bind_graphs(nb::module_& module, nb::class_<Handle>& model) {
  bind_node(module);
  bind_graph(module);
  model.def("graph",
            [](const Handle& self) {
              return GraphRef{self, main_graph};
            })
      .def("inputs", [](const Handle& self) { return declarations_of(self.model(), self.model().required_inputs()); })
      .def("functions", functions_of)
      .def("find_nodes", matching_nodes)
      .def("producer_of",
           [](const Handle& self, nb::handle tensor) {
             const ValueId value = value_named(self, tensor);
             const NodeId id = self.model().wiring().value(value).producer;
             return exists(id) ? nb::cast(NodeRef{self, id}) : nb::none();
           })
      .def("consumers_of", [](const Handle& self, nb::handle tensor) {
        const ValueId value = value_named(self, tensor);
        return nodes_of(self, self.model().wiring().consumers(value));
      });
}

}  // namespace onnxlens::python
