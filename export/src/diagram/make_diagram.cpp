#include <onnxlens/export/make_diagram.hpp>
#include <onnxlens/export/text.hpp>

#include "operators.hpp"

namespace onnxlens::exporter {
namespace {

std::string default_title(const schema::Model& model) {
  std::string_view name = model.path();
  name.remove_prefix(name.rfind('/') + 1);
  return std::string{name.empty() ? model.graph().name : name.substr(0, name.rfind('.'))};
}

std::string subtitle_of(const analysis::Network& network) {
  const schema::Model& model = network.model();
  std::string text = counted(model.nodes().size(), "node");
  analysis::Work total;
  for (const analysis::VertexId id : network.graph().vertices()) {
    if (network.graph()[id].scope == analysis::main_scope) total += network.work(id);
  }
  if (total.parameters > 0) append(text, " · ", short_count(total.parameters), " parameters");
  if (const std::optional<std::int64_t> opset = model.opset_version("")) append(text, " · opset ", *opset);
  if (model.header().missing_bytes > 0) text += " · cut short";
  return text;
}

}  // namespace

Result<Diagram> make_diagram(const schema::Model& model, const analysis::Shapes& shapes,
                             const DiagramOptions& options) {
  using Keep = analysis::DataGraph::Keep;
  const analysis::Network network{model, shapes, options.detail == Detail::raw ? Keep::everything : Keep::data};
  const drawing::Selection selection(network.graph().vertices().size(), true);
  Diagram diagram = drawing::draw_operators(network, selection);
  diagram.title = shortened(options.title.value_or(default_title(model)), 80);
  diagram.subtitle = subtitle_of(network);
  return diagram;
}

}  // namespace onnxlens::exporter
