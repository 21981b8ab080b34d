#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/node_report.hpp>
#include <onnxlens/export/text.hpp>

namespace onnxlens::exporter {
namespace {

class NodeText {
 public:
  NodeText(const NodeReport& report, Output& output) : model_(report.model), output_(output) {}

  void write(NodeId id) {
    const schema::Node node = model_.node(id);
    indent_.assign(4 * depth(id), ' ');
    output_.write(indent_, '#', node_place(model_, id), "  ", shortened(model_.op(id).full_name(), longest_name),
                  node.name.empty() ? "" : "  ", shortened(node.name, longest_name), '\n');
    write_ports("in  ", node.inputs);
    const std::optional<schema::LayerNotes> notes = model_.source().layer_notes(id);
    notes ? write_layer(*notes) : write_ports("out ", node.outputs);
    std::string_view label = "with";
    for (const AttributeId each : model_.attributes(id)) {
      const schema::Attribute attribute = model_.attribute(each);
      output_.write(indent_, "    ", std::exchange(label, "    "), ' ', shortened(attribute.name, longest_name), " = ",
                    attribute_text(model_, attribute, 72), '\n');
    }
  }

 private:
  static constexpr std::size_t longest_name = 400;

  [[nodiscard]] std::size_t depth(NodeId id) const {
    std::size_t levels = 0;
    for (GraphId graph = model_.graph_of(id); exists(graph = model_.graph(graph).parent);) ++levels;
    return levels;
  }

  void write_ports(std::string_view label, std::span<const std::string_view> names) {
    for (const std::string_view name : names) {
      output_.write(indent_, "    ", std::exchange(label, "    "), ' ',
                    name.empty() ? "(left out)" : shortened(name, longest_name), '\n');
    }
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
    write_ports("from", notes.sources);
    if (!notes.opset.empty()) output_.write(indent_, "    of   ", shortened(notes.opset, longest_name), '\n');
  }

  const schema::Model& model_;
  Output& output_;
  std::string indent_;
};

}  // namespace

void NodeReport::write_text(Output& output, std::span<const NodeId> nodes) const {
  NodeText writer{*this, output};
  for (const NodeId id : nodes) writer.write(id);
}

}  // namespace onnxlens::exporter
