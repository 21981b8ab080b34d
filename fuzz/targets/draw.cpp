// Blocks, diagrams, layout, the text forms of a picture, and the page.
#include <expat.h>

#include <algorithm>
#include <onnxlens/export/make_diagram.hpp>
#include <onnxlens/export/page.hpp>
#include <onnxlens/export/picture.hpp>
#include <onnxlens/export/stamp.hpp>

#include "../support/target.hpp"

namespace onnxlens::fuzz {
namespace {

using exporter::PictureFormat;

exporter::DiagramOptions choose_view(const schema::Model& model, Random& random) {
  using enum exporter::Detail;
  exporter::DiagramOptions options{.detail = random.one_of({overview, overview, overview, ops, raw})};
  options.layout.direction = random.percent(80) ? exporter::Direction::down : exporter::Direction::right;
  options.layout.color_by =
      random.one_of({exporter::ColorBy::kind, exporter::ColorBy::params, exporter::ColorBy::macs});
  if (model.nodes().empty()) return options;
  const NodeId id = random.among(model.nodes());
  const schema::Node node = model.node(id);
  const std::string tensor{node.outputs.empty() ? "*" : node.outputs[0]};
  const std::string block = random.one_of({"*", "*Conv*", "*attention*", "*layer*", "*block*"});
  switch (random.below(20)) {
    case 0: options.focus = block; break;
    case 1: options.around = node.name.empty() ? tensor : node.name; break;
    case 2: options.from = {tensor}; break;
    case 3: options.to = {tensor}; break;
    case 4: options.depth = random.below(4); break;
    case 5: options.expand = {block}; break;
    case 6: options.collapse = {block}; break;
    case 7: options.reveal = {{id}}; break;
    case 8: options.highlight = {random.one_of({tensor, block})}; break;
    default: break;
  }
  return options;
}

void check_nodes_are_placed(const schema::Model& model, const exporter::Diagram& diagram) {
  IdVector<NodeId, int> places(model.nodes().size());
  for (const NodeId node : diagram.hidden) ++places[node];
  for (const exporter::Box& box : diagram.boxes) {
    for (const NodeId node : box.nodes) ++places[node];
  }
  for (const NodeId node : model.graph().nodes) require(places[node] == 1, "each node is in one box or hidden");
}

void check_svg(std::string_view svg) {
  XML_Parser parser = XML_ParserCreate("UTF-8");
  XML_SetStartElementHandler(parser, [](void*, const char* name, const char**) {
    require(std::string_view{name} != "script", "no text of the model becomes an element");
  });
  const bool well_formed = XML_Parse(parser, svg.data(), static_cast<int>(svg.size()), 1) == XML_STATUS_OK;
  XML_ParserFree(parser);
  require(well_formed, "the SVG is well formed");
}

/// The model's text lies inside script elements, which only their own end tags may close. The comment is the stamp.
void check_page(const schema::Model& model, const analysis::Shapes& shapes, const exporter::DiagramOptions& view) {
  const Result<std::string> page = exporter::make_page(model, shapes, {view});
  if (!page) return;
  const auto count = [&](std::string_view text) {
    std::size_t found = 0;
    for (std::size_t at = 0; (at = page->find(text, at)) != std::string::npos; ++at) ++found;
    return found;
  };
  require(count("<script") == 2 && count("</script") == 2 && count("<!--") == 1, "text stays text in a page");
}

}  // namespace

/// Graphviz does not free all that a layout allocates.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libgvc.so\nleak:libgvplugin\nleak:libcgraph.so\nleak:libcdt.so\n";
}

const MutationMix mutation_mix{.bytes = 1, .growth = 45};

void run(std::string_view input) {
  const std::optional<schema::Model> model = open_model(input);
  if (!model) return;
  const Result<analysis::Shapes> shapes = analysis::infer_shapes(*model, {.external_values = false});
  if (!shapes) return;
  Random random = choices_for(*model);
  const exporter::DiagramOptions view = choose_view(*model, random);
  if (Random{input}.percent(15)) return check_page(*model, *shapes, view);
  Result<exporter::Diagram> diagram = exporter::make_diagram(*model, *shapes, view);
  if (!diagram) return;
  check_nodes_are_placed(*model, *diagram);

  using enum PictureFormat;
  const PictureFormat format = Random{input}.one_of({svg, svg, json, dot, mermaid});
  const Result<exporter::Picture> picture = exporter::Picture::make(*std::move(diagram), {format, view.layout});
  if (!picture) return require(picture.error().kind == ErrorKind::limit, "a picture fails only at a limit");
  const std::string text =
      written([&](exporter::Output& out) { require(picture->write(*model, out).ok(), "it is written"); });
  require_printable(text);
  require(text.find(stamp_of(*picture)) != std::string::npos, "a picture holds its stamp");
  if (format == json) require_json(text);
  if (format == svg) check_svg(text);
}

}  // namespace onnxlens::fuzz
