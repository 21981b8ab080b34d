#include <map>

#include "formats.hpp"
#include "metrics.hpp"

namespace onnxlens::exporter::picture {
namespace {

bool is_word_byte(char c) { return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || (c & 0x80) != 0; }

/// Mermaid reads labels as HTML and Markdown, so all but harmless signs become its entity codes.
std::string escaped_for_mermaid(std::string_view text) {
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const auto among = [c](std::string_view signs) { return signs.find(c) != std::string_view::npos; };
    const bool in_word = at > 0 && at + 1 < text.size() && is_word_byte(text[at - 1]) && is_word_byte(text[at + 1]);
    if (is_word_byte(c) || among(",/?") || (c == ' ' && at > 0) || (in_word && among("_.-+"))) {
      safe += c;
    } else {
      append(safe, '#', static_cast<int>(c), ';');
    }
  }
  return safe.empty() ? "#32;" : safe;
}

class MermaidWriter {
 public:
  MermaidWriter(const Picture& picture, Output& output)
      : picture_(picture), diagram_(picture.diagram()), theme_(picture.theme()), output_(output) {}

  void write() {
    write_title();
    output_.write("flowchart ", picture_.options().layout.direction == Direction::down ? "TB" : "LR", '\n');
    for_each_nested(
        diagram_, [&](BoxId id) { open_frame(id); }, [&](BoxId id) { write_box(id); },
        [&](BoxId id) { close_frame(id); });
    for (const Edge& edge : diagram_.edges) write_edge(edge);
    write_legend();
    write_styles();
    if (const std::string stamp = stamp_of(picture_); !stamp.empty()) output_.write("  %% ", stamp, '\n');
  }

 private:
  void write_title() {
    if (diagram_.title.empty()) return;
    output_.write("---\ntitle: '");
    for (const char c : diagram_.title) output_.write(c, c == '\'' ? "'" : "");
    output_.write("'\n---\n");
  }

  void open_frame(BoxId id) {
    output_.write("  subgraph ", name_of(diagram_, id), " [\"", escaped_for_mermaid(heading_of(diagram_.boxes[id])),
                  "\"]\n");
  }

  void close_frame(BoxId id) {
    output_.write("  end\n  style ", name_of(diagram_, id), " fill:", to_hex(theme_.frame),
                  ",stroke:", to_hex(theme_.frame_border), ",color:", to_hex(theme_.text), '\n');
  }

  void write_box(BoxId id) {
    const Box& box = diagram_.boxes[id];
    const Shape shape = shape_of(box);
    members_[picture_.coloring()[id]].push_back(name_of(diagram_, id));
    output_.write("  ", name_of(diagram_, id));
    if (shape == Shape::dot || shape == Shape::circle)
      return output_.write("((\"", escaped_for_mermaid(box.symbol), "\"))\n");
    output_.write(shape == Shape::box ? "(\"<b>" : "([\"<b>", escaped_for_mermaid(heading_of(box)), "</b>");
    if (!box.mark.empty()) output_.write("<br>", escaped_for_mermaid(box.mark));
    for (const std::string& line : box.lines) output_.write("<br>", escaped_for_mermaid(line));
    output_.write(shape == Shape::box ? "\")\n" : "\"])\n");
  }

  void write_edge(const Edge& edge) {
    const bool dashed = edge.kind == EdgeKind::side || edge.kind == EdgeKind::unseen;
    const bool arrow = shape_of(diagram_.boxes[edge.to]) != Shape::dot;
    output_.write("  ", name_of(diagram_, edge.from), dashed ? (arrow ? " -.->" : " -.-") : (arrow ? " -->" : " ---"));
    if (!edge.label.empty()) output_.write("|\"", escaped_for_mermaid(edge.label), "\"|");
    output_.write(' ', name_of(diagram_, edge.to), '\n');
  }

  /// The boxes name their kinds themselves, but amounts need a key.
  void write_legend() {
    const LayoutOptions& options = picture_.options().layout;
    if (!options.legend || options.color_by == ColorBy::kind) return;
    for (const LegendEntry& entry : picture_.coloring().legend()) {
      const std::string& name = members_[entry.tone].emplace_back(concat("legend", static_cast<int>(entry.tone)));
      output_.write("  ", name, "[\"", escaped_for_mermaid(entry.text), "\"]\n");
    }
  }

  void write_styles() {
    for (const auto& [tone, names] : members_) {
      const Swatch swatch = theme_.swatch(tone);
      const std::string name = concat("tone", static_cast<int>(tone));
      output_.write("  classDef ", name, " fill:", to_hex(swatch.fill), ",stroke:", to_hex(swatch.border),
                    ",color:", to_hex(swatch.text), "\n  class ", join(names, ","), ' ', name, '\n');
    }
    for (const BoxId id : diagram_.boxes.ids()) {
      if (diagram_.boxes[id].highlighted)
        output_.write("  style ", name_of(diagram_, id), " stroke:", to_hex(theme_.highlight), ",stroke-width:3px\n");
    }
  }

  const Picture& picture_;
  const Diagram& diagram_;
  const Theme& theme_;
  Output& output_;
  std::map<Tone, std::vector<std::string>> members_;
};

}  // namespace

void write_mermaid(const Picture& picture, Output& output) { MermaidWriter{picture, output}.write(); }

}  // namespace onnxlens::exporter::picture
