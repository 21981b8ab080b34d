#include "drawings.hpp"

#include <array>
#include <cmath>
#include <onnxlens/export/colors.hpp>

#include "../picture/metrics.hpp"
#include "parts.hpp"

namespace onnxlens::exporter::viewer {
namespace {

constexpr std::array<std::string_view, 5> shape_names{"box", "terminal", "circle", "dot", "tag"};

template <class Members>
std::string encoded_object(Members write_members) {
  Output output;
  JsonWriter json{output};
  json.object([&] { write_members(json); });
  return output.take();
}

void write_box_looks(JsonWriter& json, const Box& box, bool is_frame, Tone tone) {
  const picture::Shape shape = picture::shape_of(box);
  json.field("shape", is_frame ? "frame" : shape_names[static_cast<std::size_t>(shape)]);
  json.field("tone", static_cast<unsigned>(tone));
  json.field("heading", shape == picture::Shape::circle ? box.symbol : picture::heading_of(box));
  json.key("lines").values(box.lines);
  json.field("parent", number_of(box.parent));
  if (box.repeat > 1) json.field("stacked", true);
  if (box.mark.empty()) return;
  json.field("mark", box.mark);
  json.field("markWidth", std::lround(picture::mark_width(box)));
  json.field("headingWidth", std::lround(picture::text_width(picture::heading_of(box), picture::label_font)));
}

void write_looks(JsonWriter& json, const Diagram& diagram) {
  const Coloring coloring{diagram, ColorBy::kind};
  const IdVector<BoxId, bool> holds = picture::holders(diagram);
  json.key("boxes").array([&] {
    for (const BoxId id : diagram.boxes.ids())
      json.object([&] { write_box_looks(json, diagram.boxes[id], holds[id], coloring[id]); });
  });
  json.key("edges").array([&] {
    for (const Edge& edge : diagram.edges) {
      json.object([&] {
        json.field("from", to_index(edge.from));
        json.field("to", to_index(edge.to));
        if (edge.kind == EdgeKind::side) json.field("side", true);
        if (edge.kind == EdgeKind::main) json.field("main", true);
        if (!edge.label.empty()) json.field("label", edge.label);
      });
    }
  });
}

void write_lengths(JsonWriter& json, std::initializer_list<double> lengths) {
  json.array([&] {
    for (const double length : lengths) json.value(std::round(length * 10) / 10);
  });
}

void write_layout(JsonWriter& json, const Layout& layout) {
  const auto write_rect = [&](const Rect& rect) { write_lengths(json, {rect.x, rect.y, rect.width, rect.height}); };
  write_lengths(json.key("size"), {layout.size.width, layout.size.height});
  json.key("boxes").array([&] {
    for (const Rect& rect : layout.boxes) write_rect(rect);
  });
  json.key("routes").array([&] {
    for (const Route& route : layout.routes) {
      json.array([&] {
        for (const Point& point : route.points) write_lengths(json, {point.x, point.y});
      });
    }
  });
  json.key("labels").array([&] {
    for (const Route& route : layout.routes) route.label.width > 0 ? write_rect(route.label) : json.null();
  });
}

void write_theme(JsonWriter& json, const Theme& theme) {
  const auto color = [&](std::string_view name, Color value) { json.field(name, to_hex(value)); };
  color("paper", theme.paper);
  color("text", theme.text);
  color("smallText", theme.small_text);
  color("line", theme.line);
  color("frame", theme.frame);
  color("innerFrame", theme.inner_frame);
  color("frameBorder", theme.frame_border);
  color("highlight", theme.highlight);
  json.key("tones").array([&] {
    for (unsigned tone = 0; tone <= static_cast<unsigned>(Tone::heat_5); ++tone) {
      const Swatch swatch = theme.swatch(static_cast<Tone>(tone));
      json.object([&] {
        color("fill", swatch.fill);
        color("border", swatch.border);
        color("text", swatch.text);
        color("smallText", swatch.small_text);
      });
    }
  });
}

}  // namespace

Result<std::uint32_t> Drawings::add(const Diagram& diagram) {
  const auto [place, is_new] = looks_.add(encoded_object([&](JsonWriter& json) { write_looks(json, diagram); }));
  if (!is_new) return place;
  const Result<Layout> layout = lay_out(diagram, options_);
  if (!layout) return layout.error();
  options_.effort -= layout->effort;
  layouts_.push_back(encoded_object([&](JsonWriter& json) { write_layout(json, *layout); }));
  return place;
}

void Drawings::write(JsonWriter& json) const {
  json.array([&] {
    for (std::size_t at = 0; at < layouts_.size(); ++at) {
      json.object([&] {
        json.key("looks").encoded(looks_.texts()[at]);
        json.key("layout").encoded(layouts_[at]);
      });
    }
  });
}

void write_colors(JsonWriter& json) {
  json.key("themes").object([&] {
    json.key("light").object([&] { write_theme(json, theme_of(ThemeName::light)); });
    json.key("dark").object([&] { write_theme(json, theme_of(ThemeName::dark)); });
  });
  Diagram one_of_each;
  for (unsigned family = 0; family <= static_cast<unsigned>(analysis::Family::control); ++family)
    one_of_each.boxes.add({.family = static_cast<analysis::Family>(family)});
  const Coloring coloring{one_of_each, ColorBy::kind};
  json.key("kinds").array([&] {
    for (const LegendEntry& entry : coloring.legend()) {
      json.object([&] {
        json.field("tone", static_cast<unsigned>(entry.tone));
        json.field("text", entry.text);
      });
    }
  });
}

}  // namespace onnxlens::exporter::viewer
