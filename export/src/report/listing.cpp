#include <algorithm>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/listing.hpp>
#include <onnxlens/export/model_json.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/page_window.hpp>

namespace onnxlens::exporter {
namespace {

constexpr std::size_t unlimited_width = 1 << 30;

std::uint64_t hash_in_pieces(std::uint64_t hash, const wire::Bytes& bytes, wire::PageWindow& window) {
  constexpr std::size_t piece = 4 << 20;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    const wire::ByteSpan part = bytes.span().subspan(at, std::min(piece, bytes.size() - at));
    window.move_to(bytes, part);
    bytes.will_read(part);
    hash = wire::hash_text(hash, wire::as_text(part));
  }
  return hash;
}

class Listing {
 public:
  Listing(const schema::Model& model, Output& output) : model_(model), output_(output) {}

  void write() {
    const schema::Header& header = model_.header();
    line(0, "format ", header.format, header.ir_version ? concat(", IR version ", *header.ir_version) : "");
    write_opsets(0, header.opsets);
    if (!header.producer_name.empty())
      line(0, "producer ", header.producer_name, header.producer_version.empty() ? "" : " ", header.producer_version);
    if (!header.domain.empty()) line(0, "domain ", header.domain);
    if (header.model_version != 0) line(0, "version ", header.model_version);
    write_notes(0, header.doc, header.metadata);
    line(0, "graph ", model_.graph().name);
    write_graph(1, main_graph);
    for (const FunctionId id : model_.functions()) write_function(model_.function(id));
  }

 private:
  template <class... Parts>
  void line(std::size_t depth, const Parts&... parts) {
    output_.write(std::string(2 * depth, ' '), printable(concat(parts...)), '\n');
  }

  void write_opsets(std::size_t depth, const std::vector<schema::Opset>& opsets) {
    for (const schema::Opset& opset : opsets) line(depth, "opset ", domain_name(opset.domain), ' ', opset.version);
  }

  void write_notes(std::size_t depth, std::string_view doc, const std::vector<schema::Property>& metadata) {
    for (const std::string_view text : words_in(doc, "\r\n")) line(depth, "doc ", text);
    for (const auto& [key, value] : metadata) line(depth, "metadata ", key, " = ", value);
  }

  void write_function(const schema::Function& function) {
    line(0, "function ", function.full_name());
    write_opsets(1, function.opsets);
    for (const std::string_view name : function.attribute_names) line(1, "attribute ", name);
    for (const AttributeId id : function.attribute_defaults) line(1, "attribute ", setting(model_.attribute(id)));
    write_graph(1, function.body);
  }

  void write_graph(std::size_t depth, GraphId id) {
    const schema::Graph& graph = model_.graph(id);
    write_notes(depth, graph.doc, graph.metadata);
    for (const DeclarationId input : graph.inputs) write_port(depth, "input ", model_.declaration(input));
    for (const DeclarationId output : graph.outputs) write_port(depth, "output ", model_.declaration(output));
    for (const TensorId weight : graph.initializers)
      line(depth, "weight ", model_.tensor_name(weight), ": ", tensor_text(weight));
    for (const NodeId node : graph.nodes) write_node(depth, node);
  }

  void write_port(std::size_t depth, std::string_view word, const schema::Declaration& port) {
    const std::string shape = declared_shape_text(port.type);
    line(depth, word, port.name, port.has_type ? concat(": ", type_name(port.type)) : "", shape.empty() ? "" : " ",
         shape);
  }

  void write_node(std::size_t depth, NodeId id) {
    const schema::Node node = model_.node(id);
    std::string text =
        concat(join(node.outputs, ", "), " = ", model_.op(id).full_name(), '(', join(node.inputs, ", "), ')');
    for (const AttributeId each : model_.attributes(id)) {
      const schema::Attribute attribute = model_.attribute(each);
      if (attribute.graphs.empty()) append(text, ' ', setting(attribute));
    }
    line(depth, text, node.name.empty() ? "" : "  # ", node.name);
    for (const GraphId body : model_.bodies(id)) {
      line(depth + 1, model_.graph(body).attribute_name, ':');
      write_graph(depth + 2, body);
    }
  }

  [[nodiscard]] std::string setting(const schema::Attribute& attribute) const {
    const auto tensor = [&](TensorId id) { return tensor_text(id); };
    if (!attribute.tensors.empty()) return concat(attribute.name, '=', join(attribute.tensors, ", ", tensor));
    const std::string text = attribute_text(model_, attribute, unlimited_width);
    const bool is_real = attribute.kind == schema::AttributeKind::number || !attribute.numbers.empty();
    return concat(attribute.name, '=', text, is_real && text.find('.') == std::string::npos ? " (float)" : "");
  }

  /// A few numbers are spelled out.
  [[nodiscard]] std::string tensor_text(TensorId id) const {
    constexpr std::uint64_t few = 8;
    const schema::Tensor tensor = model_.tensor(id);
    const std::string head = concat(element_name(tensor.type), ' ', sizes_text(tensor.dims));
    if (tensor.storage == schema::Storage::external) return concat(head, " in ", tensor.external.location);
    if (tensor.storage == schema::Storage::sparse) {
      const auto part = [&](TensorId each) { return exists(each) ? tensor_text(each) : "none"; };
      return concat("sparse ", head, ", values ", part(tensor.values), ", indices ", part(tensor.indices));
    }
    std::uint64_t hash = 0;
    if (tensor.type == schema::ElementType::string) {
      for (const std::string_view text : model_.strings(id)) hash = wire::hash_text(hash, text);
      return concat(head, " #", hexadecimal(hash));
    }
    const Result<wire::Bytes> data = model_.data(id);
    if (!data) return concat(head, " (", data.error().message(), ')');
    const std::uint64_t count = tensor.elements().value_or(0);
    if (count > few) return concat(head, " #", hexadecimal(hash_in_pieces(hash, *data, window_)));
    window_.move_to(*data, data->span());
    std::vector<std::string> values;
    for (std::size_t at = 0; at < count; ++at) values.push_back(element_text(tensor.type, data->span(), at));
    return concat(head, " [", join(values, ", "), ']');
  }

  const schema::Model& model_;
  Output& output_;
  mutable wire::PageWindow window_;
};

}  // namespace

void write_listing(Output& output, const schema::Model& model) { Listing{model, output}.write(); }

}  // namespace onnxlens::exporter
