#include <algorithm>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/node_report.hpp>
#include <onnxlens/export/text.hpp>

#include "fact_texts.hpp"

namespace onnxlens::exporter {
namespace {

class NodeText {
 public:
  NodeText(const NodeReport& report, Output& output)
      : model_(report.model), output_(output), scopes_(scopes_of_graphs(model_, report.shapes)) {}

  void write(NodeId id) {
    const schema::Node node = model_.node(id);
    const GraphId graph = model_.graph_of(id);
    indent_.assign(4 * depth(graph), ' ');
    output_.write(indent_, '#', node_place(model_, id), "  ", shortened(model_.op(id).full_name(), longest_name),
                  node.name.empty() ? "" : "  ", shortened(node.name, longest_name), '\n');

    const analysis::ShapeScope scope = scopes_[graph];
    const std::optional<schema::LayerNotes> notes = model_.source().layer_notes(id);
    add_ports(
        "in  ", node.inputs, [&](std::size_t at) { return model_.wiring().input(id, at); }, scope);
    if (!notes)
      add_ports(
          "out ", node.outputs, [&](std::size_t at) { return model_.wiring().output(id, at); }, scope);
    write_ports();
    if (notes) write_layer(*notes);

    std::string_view label = "with";
    for (const AttributeId each : model_.attributes(id)) {
      const schema::Attribute attribute = model_.attribute(each);
      output_.write(indent_, "    ", std::exchange(label, "    "), ' ', shortened(attribute.name, longest_name), " = ",
                    attribute_text(model_, attribute, 72), '\n');
    }
  }

 private:
  static constexpr std::size_t longest_name = 400;
  static constexpr std::size_t widest_column = 72;

  struct PortLine {
    std::string_view label;
    std::string name;
    std::size_t width;
    const analysis::Fact* fact;
  };

  [[nodiscard]] std::size_t depth(GraphId graph) const {
    std::size_t levels = 0;
    for (graph = model_.graph(graph).parent; exists(graph); graph = model_.graph(graph).parent) ++levels;
    return levels;
  }

  std::string_view text_of(const analysis::Fact* fact) {
    if (fact == nullptr || fact->kind == schema::TypeKind::unknown) return {};
    return fact_texts_.of(*fact, [](const analysis::Fact& each) { return shortened(to_string(each), longest_name); });
  }

  template <class ValueAt>
  void add_ports(std::string_view label, std::span<const std::string_view> names, ValueAt value_at,
                 analysis::ShapeScope scope) {
    for (std::size_t at = 0; at < names.size(); ++at) {
      std::string name = names[at].empty() ? "(left out)" : shortened(names[at], longest_name);
      const std::size_t width = std::min(display_width(name), widest_column);
      ports_.push_back(
          {at == 0 ? label : "    ", std::move(name), width, scope.empty() ? nullptr : &scope[value_at(at)]});
    }
  }

  void write_ports() {
    std::size_t width = 0;
    for (const PortLine& port : ports_) width = std::max(width, port.width);
    for (const PortLine& port : ports_) {
      const std::string_view fact = text_of(port.fact);
      const std::string_view padding{spaces_.data(), fact.empty() ? 0 : width - port.width + 2};
      output_.write(indent_, "    ", port.label, ' ', port.name, padding, fact, '\n');
    }
    ports_.clear();
  }

  void write_layer(const schema::LayerNotes& notes) {
    std::string_view label = "out ";
    for (const DeclarationId port : notes.outputs) {
      const schema::Declaration declared = model_.declaration(port);
      const std::string others = join(model_.source().other_names(port), ", ");
      output_.write(indent_, "    ", std::exchange(label, "    "), ' ', shortened(declared.name, longest_name), "  ",
                    type_name(declared.type), ' ', declared_shape_text(declared.type), others.empty() ? "" : "  also ",
                    shortened(others, longest_name), '\n');
    }
    add_ports("from", notes.sources, [](std::size_t) { return no<ValueId>; }, {});
    write_ports();
    if (!notes.opset.empty()) output_.write(indent_, "    of   ", shortened(notes.opset, longest_name), '\n');
  }

  const schema::Model& model_;
  Output& output_;
  IdVector<GraphId, analysis::ShapeScope> scopes_;
  FactTexts fact_texts_;
  std::vector<PortLine> ports_;
  std::string indent_;
  std::string spaces_ = std::string(widest_column + 2, ' ');
};

}  // namespace

void NodeReport::write_text(Output& output, std::span<const NodeId> nodes) const {
  NodeText writer{*this, output};
  for (const NodeId id : nodes) writer.write(id);
}

}  // namespace onnxlens::exporter
