// The builder. `_builder.py` names the values, and `_attributes.py` sorts each attribute into its kind.
#include <nanobind/stl/vector.h>

#include <onnxlens/analysis/onnx/signatures.hpp>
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
  std::vector<edit::NodeSpec> constants{};  ///< A function has these in place of initializers.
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

/// `kind` is ONNX's name for it. A double that a float cannot hold exactly is rounded, as ONNX has no other kind for
/// it.
AttributeSpec attribute_of(nb::handle key, const std::string& kind, nb::handle value) {
  const auto name = converted<std::string>(key);
  if (kind == "int") return {name, converted<std::int64_t>(value)};
  if (kind == "ints") return {name, converted<edit::Integers>(value)};
  if (kind == "float") return {name, converted<float>(value)};
  if (kind == "floats") return {name, converted<edit::Numbers>(value)};
  if (kind == "string") return {name, converted<std::string>(value)};
  if (kind == "strings") return {name, converted<Names>(value)};
  if (kind == "tensor") return {name, nb::cast<const TensorSpec&>(value)};
  if (kind == "tensors") return {name, nb::cast<std::vector<TensorSpec>>(value)};
  if (kind == "type_proto") return {name, nb::cast<const TypeSpec&>(value)};
  if (kind == "type_protos") return {name, nb::cast<std::vector<TypeSpec>>(value)};
  if (kind == "graph") return {name, nb::cast<const GraphDraft&>(value).graph};
  if (kind != "graphs") nb::raise_type_error("%s cannot be written", kind.c_str());
  std::vector<edit::GraphBuilder> graphs;
  for (const nb::handle body : value) graphs.push_back(nb::cast<const GraphDraft&>(body).graph);
  return {name, graphs};
}

/// By the newest version of the operator that has the attribute, since the opset is chosen last.
nb::str standard_kind(const std::string& domain, const std::string& op, const std::string& name) {
  auto kind = schema::AttributeKind::unknown;
  for (const analysis::onnx::Signature& version : analysis::onnx::signatures_of(schema::normal_domain(domain), op)) {
    if (const analysis::onnx::AttributeSignature* const known = version.attribute(name)) kind = known->kind;
  }
  return text_of(to_string(kind));
}

void add_initializer(GraphDraft& self, nb::handle key, const TensorSpec& tensor) {
  const auto name = converted<std::string>(key);
  self.graph.initializer(name, tensor);
  self.constants.push_back({"Constant", {}, {name}, {{"value", tensor}}});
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
    const auto& draft = nb::cast<const GraphDraft&>(body);
    edit::FunctionSpec function = draft.function;
    function.nodes.insert(function.nodes.begin(), draft.constants.begin(), draft.constants.end());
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
           [](GraphDraft& self, nb::handle key, const TypeSpec& type) {
             const auto name = converted<std::string>(key);
             self.graph.input(name, type);
             self.function.inputs.push_back(name);
           })
      .def(
          "output",
          [](GraphDraft& self, nb::handle key, const std::optional<TypeSpec>& type) {
            const auto name = converted<std::string>(key);
            type ? self.graph.output(name, *type) : self.graph.output(name);
            self.function.outputs.push_back(name);
          },
          nb::arg(), nb::arg().none())
      .def("initializer", add_initializer)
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

  const nb::class_<AttributeSpec> attribute{module, "Attribute"};
  module.def("attribute", attribute_of);
  module.def("standard_kind", standard_kind);
}

}  // namespace onnxlens::python
