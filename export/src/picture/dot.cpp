// DOT for people to edit and to render with Graphviz themselves.
#include "formats.hpp"
#include "metrics.hpp"

namespace onnxlens::exporter::picture {
namespace {

/// Where text stands. Graphviz takes backslashes off once in labels and twice in tooltips.
enum class Quoting : std::uint8_t { label, tooltip, markup };

/// Graphviz cannot read over 16 kB without a break, and a byte can become six.
std::string escaped_for_dot(std::string_view text, Quoting quoting) {
  constexpr std::size_t longest = 2000;
  const bool markup = quoting == Quoting::markup;
  std::string dot;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (at >= longest && (c & 0xc0) != 0x80) return dot + "…";
    if (c == '\\') {
      dot += quoting == Quoting::tooltip ? R"(\\\\)" : R"(\\)";
    } else if (c == '&') {
      dot += "&amp;";
    } else if (c == '\n' || (markup && std::string_view{"<>\"']"}.find(c) != std::string_view::npos)) {
      append(dot, "&#", static_cast<int>(c), ';');
    } else {
      append(dot, c == '"' ? "\\" : "", c);
    }
  }
  return dot;
}

std::string markup_of(std::string_view text) { return text.empty() ? " " : escaped_for_dot(text, Quoting::markup); }

class DotWriter {
 public:
  DotWriter(const Picture& picture, Output& output)
      : picture_(picture), diagram_(picture.diagram()), theme_(picture.theme()), output_(output) {}

  void write() {
    write_defaults();
    ends_.resize(diagram_.boxes.size());
    for (const Edge& edge : diagram_.edges) ends_[edge.from] = ends_[edge.to] = true;
    for_each_nested(
        diagram_, [&](BoxId id) { open_frame(id); }, [&](BoxId id) { write_box(id); },
        [&](BoxId) { output_.write("  }\n"); });
    const IdVector<BoxId, bool> holds = holders(diagram_);
    for (const Edge& edge : diagram_.edges) write_edge(edge, holds);
    write_legend();
    if (const std::string stamp = stamp_of(picture_); !stamp.empty()) output_.write("  // ", stamp, '\n');
    output_.write("}\n");
  }

 private:
  static std::string color(std::string_view name, Color value) { return concat(", ", name, "=\"", to_hex(value), '"'); }

  static std::string tooltip(std::string_view text) {
    return text.empty() ? "" : concat(", tooltip=\"", escaped_for_dot(text, Quoting::tooltip), '"');
  }

  static std::string small_line(std::string_view text) {
    return text.empty() ? "" : concat("<br/><font point-size=\"", small_font.size, "\">", markup_of(text), "</font>");
  }

  void write_defaults() {
    const bool down = picture_.options().layout.direction == Direction::down;
    output_.write("digraph model {\n  graph [rankdir=", down ? "TB" : "LR",
                  ", newrank=true, compound=true, ranksep=0.2, nodesep=0.25, pad=0.2, fontname=Helvetica",
                  color("bgcolor", theme_.paper), color("fontcolor", theme_.text), ", labelloc=t, label=<<b>",
                  markup_of(diagram_.title), "</b>", small_line(diagram_.subtitle), ">]\n");
    output_.write("  node [shape=box, style=\"rounded,filled\", height=0.3, margin=\"0.14,0.05\", penwidth=0.9, ",
                  "fontname=Helvetica, fontsize=", label_font.size, "]\n");
    output_.write("  edge [arrowsize=0.6, penwidth=0.9, fontname=Helvetica, fontsize=", small_font.size,
                  color("color", theme_.line), color("fontcolor", theme_.small_text), "]\n");
  }

  [[nodiscard]] std::string border(const Box& box, Color usual) const {
    return box.highlighted ? color("color", theme_.highlight) + ", penwidth=2.2"
                           : color("color", usual) + ", penwidth=0.9";
  }

  /// Edges cannot end at a cluster, so it gets an unseen node for them.
  void open_frame(BoxId id) {
    const Box& box = diagram_.boxes[id];
    output_.write("  subgraph cluster_", name_of(diagram_, id),
                  " {\n  graph [style=\"rounded,filled\", labeljust=l, fontsize=", label_font.size,
                  color("fillcolor", theme_.frame), border(box, theme_.frame_border), ", label=<<b>",
                  markup_of(heading_of(box)), "</b>", small_line(aside_of(box)), '>', tooltip(box.tooltip), "]\n");
    if (ends_[id]) output_.write("  ", name_of(diagram_, id), " [shape=point, style=invis]\n");
  }

  void write_box(BoxId id) {
    const Box& box = diagram_.boxes[id];
    const Swatch swatch = theme_.swatch(picture_.coloring()[id]);
    const Shape shape = shape_of(box);
    output_.write("  ", name_of(diagram_, id), " [");
    if (shape == Shape::dot) {
      output_.write("shape=point, width=0.05");
    } else if (shape == Shape::circle) {
      output_.write("shape=circle, fixedsize=shape, width=0.26, height=0.26, label=<", markup_of(box.symbol), '>');
    } else if (shape == Shape::tag) {
      output_.write("style=\"rounded,dashed\", height=0.2, fontsize=", small_font.size, ", label=<",
                    markup_of(box.label), '>');
    } else {
      output_.write("label=<<b>", markup_of(heading_of(box)), "</b>", small_line(box.mark),
                    join(box.lines, "", small_line), '>');
    }
    output_.write(color("fillcolor", shape == Shape::dot ? theme_.line : swatch.fill), border(box, swatch.border),
                  color("fontcolor", swatch.text), tooltip(box.tooltip), "]\n");
  }

  /// The link between two tags is left out: long edges are what makes dot slow.
  void write_edge(const Edge& edge, const IdVector<BoxId, bool>& holds) {
    if (edge.kind == EdgeKind::unseen) return;
    output_.write("  ", name_of(diagram_, edge.from), " -> ", name_of(diagram_, edge.to),
                  " [weight=", edge.kind == EdgeKind::main ? 16 : 1);
    if (edge.kind == EdgeKind::side) output_.write(", style=dashed");
    if (shape_of(diagram_.boxes[edge.to]) == Shape::dot) output_.write(", arrowhead=none");
    if (holds[edge.from] && !lies_in(diagram_, edge.to, edge.from))
      output_.write(", ltail=cluster_", name_of(diagram_, edge.from));
    if (holds[edge.to] && !lies_in(diagram_, edge.from, edge.to))
      output_.write(", lhead=cluster_", name_of(diagram_, edge.to));
    if (!edge.label.empty()) output_.write(", label=\" ", escaped_for_dot(edge.label, Quoting::label), '"');
    output_.write(tooltip(edge.tooltip), "]\n");
  }

  void write_legend() {
    if (!picture_.options().layout.legend || picture_.coloring().legend().empty()) return;
    output_.write("  legend [shape=plain, style=solid, fontsize=", small_font.size,
                  color("fontcolor", theme_.small_text), ", label=<<table border=\"0\">");
    for (const LegendEntry& entry : picture_.coloring().legend()) {
      output_.write("<tr><td width=\"14\" border=\"1\" bgcolor=\"", to_hex(theme_.swatch(entry.tone).fill),
                    "\"></td><td align=\"left\">", markup_of(entry.text), "</td></tr>");
    }
    output_.write("</table>>]\n");
  }

  const Picture& picture_;
  const Diagram& diagram_;
  const Theme& theme_;
  Output& output_;
  IdVector<BoxId, bool> ends_;  ///< Whether an edge ends at each box.
};

}  // namespace

void write_dot(const Picture& picture, Output& output) { DotWriter{picture, output}.write(); }

}  // namespace onnxlens::exporter::picture
