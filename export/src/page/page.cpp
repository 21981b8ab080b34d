#include <array>
#include <onnxlens/export/page.hpp>
#include <onnxlens/export/text.hpp>

#include "../diagram/hash.hpp"
#include "../diagram/selection.hpp"
#include "../diagram/steering.hpp"
#include "../picture/formats.hpp"
#include "catalog.hpp"
#include "drawings.hpp"
#include "page_assets.hpp"
#include "sheets.hpp"

namespace onnxlens::exporter {
namespace viewer {
namespace {

constexpr std::array<std::string_view, 5> coloring_names{"kind", "parameters", "macs", "kind", "ms"};

Status write_highlights(JsonWriter& json, const Parts& parts, drawing::Subject& subject,
                        const std::vector<std::string>& patterns) {
  Diagram operators;
  const Blocks& blocks = parts.blocks();
  for (std::size_t at = 0; !patterns.empty() && at < parts.ids().size(); ++at) {
    const Part& part = parts[parts.ids()[at]];
    operators.boxes.add({.nodes = part.inside.empty() ? blocks.nodes(part.block) : std::vector<NodeId>{}});
  }
  const Status status = drawing::highlight(operators, subject, patterns);
  json.key("highlights").array([&] {
    for (const BoxId id : operators.boxes.ids()) {
      if (operators.boxes[id].highlighted) json.value(to_index(id));
    }
  });
  return status;
}

void write_settings(JsonWriter& json, const drawing::Outline& outline, const PageOptions& options) {
  const auto color_by = static_cast<std::size_t>(options.diagram.layout.color_by);
  json.field("title", outline.title);
  json.field("theme", !options.theme ? "" : options.theme == ThemeName::dark ? "dark" : "light");
  json.field("coloring", coloring_names[color_by]);
  json.field("legend", options.diagram.layout.legend);
  json.field("version", options.version);
}

/// The members that no layout has a part in, as an object of their own.
std::string page_facts(const analysis::Network& network, const PageOptions& options) {
  Output output;
  JsonWriter json{output};
  json.object([&] {
    write_catalog(json, network, options);
    write_summary(json, network, options);
  });
  return output.take();
}

struct PageData {
  std::string json;  ///< What export/page/types.d.ts describes.
  std::string stamp;
};

Result<PageData> page_data(const analysis::Network& network, const PageOptions& options) {
  DiagramOptions start = options.diagram;
  if (start.detail != Detail::overview) start.depth = UINT32_MAX;
  drawing::Subject subject{network};
  const Result<drawing::Selection> selection = drawing::select_vertices(subject, start);
  const Result<drawing::Outline> outline = selection ? drawing::outline(subject, *selection, start) : selection.error();
  if (!outline) return outline.error();
  const Parts parts{*outline->blocks, *selection, start.timing.get()};
  if (parts.ids().size() > options.max_boxes) {
    return Error{ErrorKind::limit,
                 concat("the page would hold ", with_commas(parts.ids().size()), " boxes, more than ",
                        with_commas(options.max_boxes), "; draw a part of the model, or raise --max-boxes")};
  }
  Output output;
  JsonWriter json{output};
  Status status = done;
  json.object([&] {
    write_settings(json, *outline, options);
    write_colors(json);
    parts.write(json);
    status = write_highlights(json, parts, subject, start.highlight);
    if (status) status = write_sheets(json, parts, *selection, *outline);
    if (status) write_modules(json, *outline->blocks);
  });
  if (!status) return status.error();
  const std::string facts = page_facts(network, options);
  std::string both = output.take();
  both.replace(both.rfind('}'), std::string::npos, ",").append(facts, 1);
  const std::uint64_t hash = drawing::hash_of(outline->hash, facts, start.layout.color_by, start.layout.legend,
                                              options.theme.has_value(), options.theme.value_or(ThemeName::light));
  return PageData{std::move(both), picture::stamp_for(hash)};
}

/// Without a "<", no text in the JSON can end its element or start a comment.
void append_without_markup(std::string& html, std::string_view json) {
  for (std::size_t at = json.find('<'); at != std::string_view::npos; at = json.find('<')) {
    append(html, json.substr(0, at), "\\u003c");
    json.remove_prefix(at + 1);
  }
  html += json;
}

}  // namespace
}  // namespace viewer

Result<std::string> make_page(const schema::Model& model, const analysis::Shapes& shapes, const PageOptions& options) {
  using namespace viewer;
  using Keep = analysis::DataGraph::Keep;
  if (options.diagram.layout.direction != Direction::down)
    return Error{ErrorKind::usage, "a page runs down; leave out --direction"};
  const analysis::Network network{model, shapes, options.diagram.detail == Detail::raw ? Keep::everything : Keep::data};
  const Result<PageData> data = page_data(network, options);
  if (!data) return data.error();

  std::string html;
  html.reserve(data->json.size() + page_script.size() + page_style.size() + page_body.size() + 4096);
  append(html, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<!-- ", data->stamp, " -->\n",
         R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-)",
         page_script_hash, "'; style-src 'sha256-", page_style_hash,
         "'; img-src data:; base-uri 'none'; form-action 'none'", options.version.empty() ? "" : "; connect-src 'self'",
         "\">\n<style>", page_style, "</style>\n", page_body, R"(<script type="application/json" id="data">)");
  append_without_markup(html, data->json);
  append(html, "</script>\n<script type=\"module\">", page_script, "</script>\n</html>\n");
  return html;
}

}  // namespace onnxlens::exporter
