#include <algorithm>
#include <cmath>
#include <onnxlens/export/colors.hpp>

#include "../bounds.hpp"
#include "../metrics.hpp"
#include "layers.hpp"

namespace onnxlens::exporter {
namespace picture {
namespace {

constexpr double narrowest_legend = 260;
constexpr double legend_gap = 12;

/// Calls `use` with each box, label and corner, the last as an empty rectangle.
template <class Use>
void for_each_part(Layout& layout, Use use) {
  for (Rect& box : layout.boxes) use(box);
  for (Route& route : layout.routes) {
    if (route.label.width > 0) use(route.label);
    for (Point& point : route.points) {
      Rect corner{point.x, point.y};
      use(corner);
      point = {corner.x, corner.y};
    }
  }
}

Rect bounds_of(Layout& layout) {
  Bounds bounds;
  for_each_part(layout, [&](const Rect& part) { bounds.add(part); });
  return layout.boxes.empty() ? Rect{} : bounds.rect();
}

/// Puts the entries in centred lines from `top` on, and returns where they end.
double place_legend(std::span<const LegendEntry> entries, double top, Layout& layout) {
  const double room = layout.size.width - 2 * page_margin;
  for (std::size_t at = 0; at < entries.size(); top += small_font.line + text_gap) {
    const std::size_t first = at;
    double x = 0;
    for (; at < entries.size(); ++at) {
      const double width = swatch_size + text_gap + text_width(entries[at].text, small_font);
      if (at > first && x + width > room) break;
      layout.legend.push_back({x, top, width, small_font.line});
      x += width + legend_gap;
    }
    for (Rect& entry : std::span{layout.legend}.subspan(first)) entry.x += (layout.size.width - x + legend_gap) / 2;
  }
  return top - text_gap;
}

/// Adds the margins, the title above and the legend below.
void put_on_page(const Diagram& diagram, const LayoutOptions& options, Layout& layout) {
  const Rect bounds = bounds_of(layout);
  std::vector<LegendEntry> legend;
  if (options.legend) legend = Coloring{diagram, options.color_by}.legend();
  const double width = std::max({bounds.width, text_width(diagram.title, title_font),
                                 text_width(diagram.subtitle, subtitle_font), legend.empty() ? 0 : narrowest_legend});
  layout.size.width = std::ceil(width + 2 * page_margin);
  const double heading =
      (diagram.title.empty() ? 0 : title_font.line) + (diagram.subtitle.empty() ? 0 : subtitle_font.line);
  const double top = page_margin + (heading > 0 ? heading + legend_gap : 0);
  const Point shift{std::round((layout.size.width - bounds.width) / 2) - bounds.x, top - bounds.y};
  for_each_part(layout, [&](Rect& part) {
    part.x += shift.x;
    part.y += shift.y;
  });
  double bottom = top + bounds.height;
  if (!legend.empty()) bottom = place_legend(legend, bottom + page_margin + text_gap, layout);
  layout.size.height = std::ceil(bottom + page_margin);
}

}  // namespace
}  // namespace picture

Result<Layout> lay_out(const Diagram& diagram, const LayoutOptions& options) {
  using namespace picture;
  Layers layers = make_layers(diagram, options.direction);
  if (const Status added = add_lanes(layers); !added) return added.error();
  const Result<Placement> placement = place_pieces(layers, options.effort, diagram.placed.get());
  if (!placement) return placement.error();
  balance_fans(layers);
  make_room(layers);
  Layout layout = route(diagram, layers);
  layout.direction = options.direction;
  layout.effort = placement->effort;
  layout.placed = placement->pieces;
  if (!layers.runs_down()) for_each_part(layout, [](Rect& part) { part = {part.y, part.x, part.height, part.width}; });
  put_on_page(diagram, options, layout);
  return layout;
}

}  // namespace onnxlens::exporter
