#include <onnxlens/export/model_json.hpp>
#include <onnxlens/export/node_report.hpp>
#include <onnxlens/export/shape_text.hpp>

#include "fact_texts.hpp"

namespace onnxlens::exporter {
namespace {

class NodeJson {
 public:
  NodeJson(const NodeReport& report, JsonWriter& json)
      : report_(report), model_(report.model), json_(json), scopes_(scopes_of_graphs(model_, report.shapes)) {}

  template <class Nodes>
  void nodes(const Nodes& ids) {
    json_.key("nodes").array([&] {
      for (const NodeId id : ids) json_.object([&] { node_members(id); });
    });
  }

  void function_members(const schema::Function& function) {
    const schema::Graph& body = model_.graph(function.body);
    json_.field("name", function.name);
    json_.field("domain", function.domain);
    if (!function.overload.empty()) json_.field("overload", function.overload);
    write_opsets(json_.key("opsets"), function.opsets);
    json_.key("attribute_names").values(function.attribute_names);
    attributes(function.attribute_defaults);
    body_members(body);
  }

 private:
  void node_members(NodeId id) {
    const schema::Node node = model_.node(id);
    const schema::Operator& op = model_.op(id);
    json_.key("index").node(model_, id);
    json_.field("name", node.name);
    json_.field("op", op.name);
    json_.field("domain", node.domain);
    if (!op.overload.empty()) json_.field("overload", op.overload);
    json_.key("inputs").values(node.inputs);
    json_.key("outputs").values(node.outputs);
    if (const analysis::ShapeScope scope = scopes_[model_.graph_of(id)]; !scope.empty()) {
      facts("input_types", scope, model_.wiring().inputs(id));
      facts("output_types", scope, model_.wiring().outputs(id));
    }
    attributes(model_.attributes(id));
    if (const std::optional<schema::LayerNotes> notes = model_.source().layer_notes(id)) layer_members(*notes);
    write_remarks(json_, node.doc, node.metadata);
    if (!node.configurations.empty()) json_.key("device_configurations").values(node.configurations);
  }

  void layer_members(const schema::LayerNotes& notes) {
    json_.field("opset", notes.opset);
    json_.key("source_nodes").values(notes.sources);
    json_.key("output_ports").array([&] {
      for (const DeclarationId port : notes.outputs) {
        json_.object([&] {
          write_type_members(json_, model_.declaration(port).type);
          json_.key("other_names").values(model_.source().other_names(port));
        });
      }
    });
  }

  void facts(std::string_view key, analysis::ShapeScope scope, std::span<const ValueId> values) {
    json_.key(key).array([&] {
      for (const ValueId id : values) exists(id) ? json_.encoded(fact_texts_.of(scope[id], fact_json)) : json_.null();
    });
  }

  template <class Ids>
  void attributes(const Ids& ids) {
    write_keyed(
        json_.key("attributes"), ids, [&](AttributeId id) { return model_.attribute_name(id); },
        [&](AttributeId id) { attribute(model_.attribute(id)); });
  }

  void attribute(const schema::Attribute& value) {
    using Kind = schema::AttributeKind;
    if (!value.reference.empty()) return json_.object([&] { json_.field("ref", value.reference); });
    switch (value.kind) {
      case Kind::number: return json_.value(value.number);
      case Kind::integer: return json_.value(value.integer);
      case Kind::text: return json_.value(value.text);
      case Kind::tensor:
      case Kind::sparse_tensor: return first_of(value.tensors);
      case Kind::graph: return first_of(value.graphs);
      case Kind::type: return first_of(value.types);
      case Kind::numbers: return json_.values(value.numbers);
      case Kind::integers: return json_.values(value.integers);
      case Kind::texts: return json_.values(value.texts);
      case Kind::tensors:
      case Kind::sparse_tensors: return all_of(value.tensors);
      case Kind::graphs: return all_of(value.graphs);
      case Kind::types: return all_of(value.types);
      case Kind::unknown: return json_.null();
    }
  }

  template <class Items>
  void first_of(const Items& items) {
    items.empty() ? json_.null() : object(items[0]);
  }

  template <class Items>
  void all_of(const Items& items) {
    json_.array([&] {
      for (const auto& item : items) object(item);
    });
  }

  void object(const schema::Type& type) {
    json_.object([&] { write_type_members(json_, type); });
  }

  void object(GraphId id) {
    const schema::Graph& graph = model_.graph(id);
    json_.object([&] {
      json_.field("name", graph.name);
      json_.key("initializers").array([&] {
        for (const TensorId tensor : graph.initializers) json_.value(model_.tensor_name(tensor));
      });
      body_members(graph);
    });
  }

  void body_members(const schema::Graph& graph) {
    const auto names = [&](const char* key, const std::vector<DeclarationId>& ids) {
      json_.key(key).array([&] {
        for (const DeclarationId id : ids) json_.value(model_.declaration_name(id));
      });
    };
    names("inputs", graph.inputs);
    names("outputs", graph.outputs);
    nodes(graph.nodes);
    write_remarks(json_, graph.doc, graph.metadata);
  }

  void object(TensorId id) {
    const schema::Tensor tensor = model_.tensor(id);
    json_.object([&] {
      json_.field("dtype", traits(tensor.type).dtype);
      json_.key("shape").values(tensor.dims);
      if (tensor.storage == schema::Storage::external) return json_.field("location", tensor.external.location);
      if (tensor.storage != schema::Storage::sparse) return values(id, tensor);
      json_.key("sparse").object([&] {
        json_.key("values");
        object(tensor.values);
        json_.key("indices");
        object(tensor.indices);
      });
    });
  }

  void values(TensorId id, const schema::Tensor& tensor) {
    const std::optional<std::uint64_t> count = tensor.elements();
    if (!count || *count > report_.max_values) return;
    if (tensor.type == schema::ElementType::string) return json_.key("values").values(model_.strings(id));
    const Result<wire::Bytes> data = model_.data(id);
    if (!data) return json_.field("error", data.error().message());
    write_elements(json_.key("values"), tensor.type, data->span(), *count);
  }

  const NodeReport& report_;
  const schema::Model& model_;
  JsonWriter& json_;
  IdVector<GraphId, analysis::ShapeScope> scopes_;
  FactTexts fact_texts_;
};

}  // namespace

void NodeReport::write_json(Output& output) const {
  JsonWriter json{output};
  NodeJson writer{*this, json};
  json.object([&] {
    writer.nodes(model.graph().nodes);
    json.key("functions").array([&] {
      for (const FunctionId id : model.functions()) json.object([&] { writer.function_members(model.function(id)); });
    });
  });
}

void NodeReport::write_json(Output& output, std::span<const NodeId> nodes) const {
  JsonWriter json{output};
  json.object([&] { NodeJson{*this, json}.nodes(nodes); });
}

}  // namespace onnxlens::exporter
