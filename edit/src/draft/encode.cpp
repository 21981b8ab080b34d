// The part of Draft that writes a skeleton.
#include <algorithm>
#include <onnxlens/schema/onnx_encoding.hpp>

#include "draft.hpp"

namespace onnxlens::edit {
namespace {

/// It recurses into bodies, whose depth the reader has bounded.
class DraftEncoder {
 public:
  explicit DraftEncoder(const Draft& draft) : draft_(draft), model_(draft.model()) {}

  std::string encode_model() {
    const std::string_view stored = model_.file().text();
    std::vector<Replacement> fields;
    if (draft_.ir_version != model_.header().ir_version.value_or(0))
      fields.push_back(with_integer(proto::model::ir_version, draft_.ir_version));
    const wire::Bytes graph = merged_field(stored, proto::model::graph);
    fields.push_back(enclosed(proto::model::graph, encode_graph(main_graph, graph.text())));
    wire::Writer functions;
    std::uint32_t next = 0;
    for_each_field(stored, proto::model::functions, [&](std::string_view function) {
      const FunctionId id{next++};
      if (draft_.functions[id].is_live) functions.text(proto::model::functions, encode_function(id, function));
    });
    fields.push_back({proto::model::functions, functions.take()});
    return patched(stored, fields);
  }

 private:
  [[nodiscard]] std::string_view name_of(ValueId id) const {
    return exists(id) ? draft_.values[draft_.resolve(id)].name : std::string_view{};
  }
  [[nodiscard]] bool has_new_name(ValueId id) const {
    return exists(id) && (draft_.values[id].is_renamed || draft_.resolve(id) != id);
  }
  [[nodiscard]] bool is_gone(ValueId id) const {
    return exists(id) && (draft_.values[id].is_removed || draft_.resolve(id) != id);
  }

  /// A message that mentions a value by name in one field.
  [[nodiscard]] std::string with_current_name(std::string_view message, wire::Tag tag, GraphId graph) const {
    const ValueId id = model_.wiring().find(text_field(message, tag), graph);
    return has_new_name(id) ? patched(message, {with(tag, name_of(id))}) : std::string{message};
  }

  std::string encode_graph(GraphId id, std::string_view stored) {
    namespace field = proto::graph;
    const DraftGraph& graph = draft_.graphs[id];
    std::vector<Replacement> fields;
    fields.push_back(encode_nodes(field::node, graph));
    fields.push_back(encode_initializers(field::initializer, graph));
    fields.push_back(encode_ports(field::input, graph.inputs));
    fields.push_back(encode_ports(field::output, graph.outputs));
    fields.push_back(encode_declared(field::value_info, graph.declared));
    fields.push_back(encode_annotations(id, stored));
    fields.push_back(encode_initializers(field::sparse_initializer, graph));
    return patched(stored, fields);
  }

  std::string encode_function(FunctionId id, std::string_view stored) {
    namespace field = proto::function;
    const DraftGraph& graph = draft_.graphs[model_.function(id).body];
    const auto bare_names = [&](wire::Tag tag, const std::vector<Port>& ports) {
      wire::Writer names;
      for (const Port& port : ports) names.text(tag, name_of(port.value));
      return Replacement{tag, names.take()};
    };
    return patched(stored, {with(field::name, draft_.functions[id].name), bare_names(field::input, graph.inputs),
                            bare_names(field::output, graph.outputs), encode_nodes(field::node, graph),
                            encode_declared(field::value_info, graph.declared)});
  }

  void add_port(wire::Writer& fields, wire::Tag tag, const Port& port) const {
    if (!exists(port.value) || name_of(port.value) == text_field(port.encoded, proto::value_info::name)) {
      fields.text(tag, port.encoded);
    } else {
      fields.text(tag, patched(port.encoded, {with(proto::value_info::name, name_of(port.value))}));
    }
  }

  [[nodiscard]] Replacement encode_ports(wire::Tag tag, const std::vector<Port>& ports) const {
    wire::Writer fields;
    for (const Port& port : ports) add_port(fields, tag, port);
    return {tag, fields.take()};
  }

  /// A value that has become an input or output is declared there.
  [[nodiscard]] Replacement encode_declared(wire::Tag tag, const std::vector<Port>& ports) const {
    const auto is_promoted = [&](ValueId id) {
      if (!model_.wiring().values().contains(id)) return false;
      const schema::Value& before = model_.wiring().value(id);
      return (draft_.values[id].is_input && !before.is_input) || (draft_.values[id].is_output && !before.is_output);
    };
    wire::Writer fields;
    for (const Port& port : ports) {
      if (!is_gone(port.value) && !is_promoted(port.value)) add_port(fields, tag, port);
    }
    return {tag, fields.take()};
  }

  [[nodiscard]] Replacement encode_annotations(GraphId id, std::string_view stored) const {
    namespace field = proto::annotation;
    wire::Writer fields;
    for_each_field(stored, proto::graph::quantization_annotation, [&](std::string_view note) {
      if (is_gone(model_.wiring().find(text_field(note, field::tensor_name), id))) return;
      const Replacement parameters =
          each_changed(note, field::quant_parameter_tensor_names,
                       [&](std::string_view entry) { return with_current_name(entry, proto::entry::value, id); });
      fields.text(proto::graph::quantization_annotation,
                  patched(with_current_name(note, field::tensor_name, id), {parameters}));
    });
    return {proto::graph::quantization_annotation, fields.take()};
  }

  Replacement encode_initializers(wire::Tag tag, const DraftGraph& graph) {
    wire::Writer fields;
    for (const ValueId id : graph.initializers) {
      const DraftValue& value = draft_.values[id];
      if (!value.is_initializer || value.is_removed) continue;
      const schema::Tensor stored = exists(value.tensor) ? model_.tensor(value.tensor) : schema::Tensor{};
      const bool was_sparse = stored.storage == schema::Storage::sparse;
      if ((was_sparse && !value.payload) != (tag == proto::graph::sparse_initializer)) continue;
      std::string tensor;
      if (exists(value.tensor) && !(was_sparse && value.payload)) {
        for (const wire::ByteSpan part : schema::onnx::Encoding::of(model_)->tensor(value.tensor))
          tensor += wire::as_text(part);
      }
      if (value.payload) tensor = draft_.plan().encode(value.payload, tensor);
      if (value.payload || value.name != stored.name)
        tensor = named(tensor, value.name, tag == proto::graph::sparse_initializer);
      fields.text(tag, tensor);
    }
    return {tag, fields.take()};
  }

  static std::string named(std::string_view tensor, std::string_view name, bool sparse) {
    if (!sparse) return patched(tensor, {with(proto::tensor::name, name)});
    const wire::Tag values = proto::sparse_tensor::values;
    return patched(tensor, {with(values, named(merged_field(tensor, values).text(), name, false))});
  }

  Replacement encode_nodes(wire::Tag tag, const DraftGraph& graph) {
    const auto is_new = [&](ValueId id) { return has_new_name(id); };
    wire::Writer fields;
    for (const NodeId id : graph.nodes) {
      const DraftNode& node = draft_.nodes[id];
      if (!node.is_live) continue;
      if (node.is_changed || node.has_bodies || std::ranges::any_of(node.inputs, is_new) ||
          std::ranges::any_of(node.outputs, is_new)) {
        fields.text(tag, encode_node(node));
      } else {
        fields.text(tag, node.encoded);
      }
    }
    return {tag, fields.take()};
  }

  std::string encode_node(const DraftNode& node) {
    namespace field = proto::node;
    const auto names = [&](wire::Tag tag, std::span<const ValueId> ids) {
      wire::Writer fields;
      for (const ValueId id : ids) fields.text(tag, name_of(id));
      return Replacement{tag, fields.take()};
    };
    wire::Writer attributes;
    for (const DraftAttribute& attribute : node.attributes) {
      attribute.graphs.empty() ? attributes.text(field::attribute, attribute.encoded)
                               : attributes.text(field::attribute, encode_bodies(attribute));
    }
    std::vector<Replacement> fields;
    fields.reserve(6);
    fields.push_back(names(field::input, node.inputs));
    fields.push_back(names(field::output, node.outputs));
    if (node.name != text_field(node.encoded, field::name)) fields.push_back(with_any(field::name, node.name));
    fields.push_back(with(field::op_type, node.op));
    fields.push_back({field::attribute, attributes.take()});
    fields.push_back(each_changed(node.encoded, field::device_configurations, [&](std::string_view configuration) {
      return patched(configuration,
                     {each_changed(configuration, proto::node_configuration::sharding_spec, [&](std::string_view spec) {
                       return with_current_name(spec, proto::sharding::tensor_name, node.graph);
                     })});
    }));
    return patched(node.encoded, fields);
  }

  std::string encode_bodies(const DraftAttribute& attribute) {
    namespace field = proto::attribute;
    const std::string_view stored = attribute.encoded;
    if (schema::onnx::read_attribute(wire::as_bytes(stored)).kind == schema::AttributeKind::graph)
      return patched(stored,
                     {with(field::g, encode_graph(attribute.graphs[0], merged_field(stored, field::g).text()))});
    std::size_t next = 0;
    return patched(stored, {each_changed(stored, field::graphs, [&](std::string_view graph) {
                     return encode_graph(attribute.graphs[next++], graph);
                   })});
  }

  const Draft& draft_;
  const schema::Model& model_;
};

}  // namespace

std::string Draft::encode() const { return DraftEncoder{*this}.encode_model(); }

}  // namespace onnxlens::edit
