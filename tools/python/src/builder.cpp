// The builder. `_builder.py` names the values, and sorts each attribute into its kind.
#include <nanobind/stl/vector.h>

#include <onnxlens/edit/builder.hpp>

#include "keywords.hpp"

namespace onnxlens::python {
namespace {

using edit::AttributeSpec;
using edit::Names;
using edit::TensorSpec;
using edit::TypeSpec;

/// It keeps the nodes and ends apart too, which a function is made of.
struct GraphDraft {
  edit::GraphBuilder graph;
  edit::FunctionSpec function{};
};

TypeSpec tensor_type_of(nb::handle dtype, nb::handle shape) {
  if (shape.is_none()) return edit::unranked_tensor_type(element_type_of(dtype));
  edit::Dims dims;
  for (const nb::handle size : shape) {
    if (size.is_none()) {
      dims.emplace_back();
    } else if (nb::isinstance<nb::str>(size)) {
      dims.emplace_back(converted<std::string>(size));
    } else {
      dims.emplace_back(converted<std::int64_t>(size));
    }
  }
  return edit::tensor_type(element_type_of(dtype), dims);
}

TensorSpec tensor_spec_of(nb::handle dtype, const edit::Integers& dims, nb::handle elements) {
  const schema::ElementType type = element_type_of(dtype);
  if (type == schema::ElementType::string) return edit::string_tensor(dims, converted<Names>(elements));
  return edit::raw_tensor(type, dims, bytes_of(elements).text());
}

/// The first overload that takes a value as it is wins, so an empty list is one of integers.
template <class... Values>
void def_attributes(nb::class_<AttributeSpec>& attribute) {
  (attribute.def(nb::init<const std::string&, const Values&>()), ...);
}

void add_node(GraphDraft& self, const std::string& op, nb::handle inputs, nb::handle outputs,
              const std::vector<AttributeSpec>& attributes, const std::string& name, const std::string& domain) {
  self.function.nodes.push_back({op, converted<Names>(inputs), converted<Names>(outputs), attributes, name, domain});
  self.graph.node(self.function.nodes.back());
}

nb::bytes encode_model(const GraphDraft& self, std::int64_t opset, std::int64_t ir_version, const nb::kwargs& given) {
  Keywords keywords{given};
  edit::ModelBuilder model{self.graph, opset, ir_version};
  std::string producer;
  std::string version;
  keywords.read("producer_name", producer);
  keywords.read("producer_version", version);
  model.producer(producer, version);
  keywords.for_each_entry("opsets", [&](nb::handle domain, nb::handle number) {
    model.opset(converted<std::string>(domain), converted<std::int64_t>(number));
  });
  keywords.for_each_entry("metadata", [&](nb::handle key, nb::handle value) {
    model.metadata(converted<std::string>(key), converted<std::string>(value));
  });
  keywords.for_each_entry("functions", [&](nb::handle name, nb::handle body) {
    edit::FunctionSpec function = nb::cast<const GraphDraft&>(body).function;
    convert(name[0], function.domain);
    convert(name[1], function.name);
    model.function(function);
  });
  keywords.finish();
  return nb::bytes(model.encoded().data(), model.encoded().size());
}

void bind_draft(nb::module_& module) {
  nb::class_<GraphDraft>{module, "GraphDraft"}
      .def("__init__",
           [](GraphDraft* self, const std::string& name) { new (self) GraphDraft{edit::GraphBuilder{name}}; })
      .def("input",
           [](GraphDraft& self, const std::string& name, const TypeSpec& type) {
             self.graph.input(name, type);
             self.function.inputs.push_back(name);
           })
      .def(
          "output",
          [](GraphDraft& self, const std::string& name, const std::optional<TypeSpec>& type) {
            type ? self.graph.output(name, *type) : self.graph.output(name);
            self.function.outputs.push_back(name);
          },
          nb::arg(), nb::arg().none())
      .def("initializer", [](GraphDraft& self, const std::string& name,
                             const TensorSpec& tensor) { self.graph.initializer(name, tensor); })
      .def("node", add_node)
      .def("encode", encode_model);
}

}  // namespace

void bind_builder(nb::module_& module) {
  const nb::class_<TypeSpec> type{module, "Type", "The type of an input or output, for a `GraphBuilder`."};
  module.def("tensor_type", tensor_type_of, nb::arg(), nb::arg().none());
  module.def("sequence_type", edit::sequence_type);
  module.def("optional_type", edit::optional_type);
  module.def("map_type", [](nb::handle key, const TypeSpec& value) { return map_type(element_type_of(key), value); });

  const nb::class_<TensorSpec> tensor{module, "TensorSpec"};
  module.def("tensor_spec", tensor_spec_of);
  bind_draft(module);

  nb::class_<AttributeSpec> attribute{module, "Attribute"};
  def_attributes<std::int64_t, std::string, edit::Integers, Names, TensorSpec, TypeSpec, std::vector<TensorSpec>,
                 std::vector<TypeSpec>>(attribute);
  // A double that a float cannot hold exactly is rounded, as ONNX has no other kind for it.
  attribute
      .def("__init__",
           [](AttributeSpec* self, const std::string& name, double value) {
             new (self) AttributeSpec{name, static_cast<float>(value)};
           })
      .def("__init__",
           [](AttributeSpec* self, const std::string& name, const std::vector<double>& values) {
             new (self) AttributeSpec{name, edit::Numbers(values.begin(), values.end())};
           })
      .def("__init__",
           [](AttributeSpec* self, const std::string& name, const nb::bytes& value) {
             new (self) AttributeSpec{name, converted<std::string>(value)};
           })
      .def("__init__", [](AttributeSpec* self, const std::string& name, const GraphDraft& body) {
        new (self) AttributeSpec{name, body.graph};
      });
}

}  // namespace onnxlens::python
