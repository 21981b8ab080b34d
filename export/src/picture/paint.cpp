#include <algorithm>
#include <array>
#include <cmath>

#include "bounds.hpp"
#include "canvas.hpp"

namespace onnxlens::exporter::picture {
namespace {

constexpr double box_radius = 4;
constexpr double frame_radius = 7;
constexpr double bend_radius = 6;
constexpr double arrow_half_width = 2.4;
constexpr double highlight_width = 2.2;

double distance(Point a, Point b) { return std::abs(a.x - b.x) + std::abs(a.y - b.y); }

Point towards(Point from, Point to, double length) {
  const double share = length / std::max(distance(from, to), 1e-9);
  return {from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

Rect grown(const Rect& rect, double by) {
  return {rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by};
}

Step jump_to(Point point) { return {.to = point, .jump = true}; }

/// The baseline that centres capitals on `y`.
double baseline(double y, const Font& font) { return y + 0.35 * font.size; }

class Painter {
 public:
  Painter(const Picture& picture, Canvas& canvas)
      : picture_(picture),
        diagram_(picture.diagram()),
        layout_(picture.layout()),
        theme_(picture.theme()),
        canvas_(canvas) {}

  void run() {
    const IdVector<BoxId, bool> holds = holders(diagram_);
    IdVector<BoxId, bool> inner(diagram_.boxes.size());
    paint_title();
    for (const BoxId id : diagram_.boxes.ids()) {
      const BoxId parent = diagram_.boxes[id].parent;
      inner[id] = exists(parent) && !inner[parent];
      if (holds[id]) as_part(id, [&] { paint_frame(diagram_.boxes[id], layout_.boxes[id], inner[id]); });
    }
    paint_edges();
    for (const BoxId id : diagram_.boxes.ids())
      if (!holds[id]) as_part(id, [&] { paint_box(id); });
    paint_legend();
  }

 private:
  template <class Paint>
  void as_part(BoxId id, Paint paint_it) {
    if (!canvas_.begin_part(grown(layout_.boxes[id], 3 * stack_offset), id, diagram_.boxes[id].tooltip)) return;
    paint_it();
    canvas_.end_part();
  }

  void write(std::string_view text, Point middle, Align align, const Font& font, Color color) {
    if (!text.empty()) canvas_.text(text, {middle.x, baseline(middle.y, font)}, align, font, color);
  }

  void paint_title() {
    const double x = layout_.size.width / 2;
    const double below = page_margin + (diagram_.title.empty() ? 0 : title_font.line);
    write(diagram_.title, {x, page_margin + title_font.line / 2}, Align::centre, title_font, theme_.text);
    write(diagram_.subtitle, {x, below + subtitle_font.line / 2}, Align::centre, subtitle_font, theme_.small_text);
  }

  /// A box that stands for copies has more cards behind it.
  void paint_card(const Box& box, const Rect& rect, double radius, Pen pen) {
    for (auto card = static_cast<int>(stack_depth(box) / stack_offset); card > 0; --card)
      canvas_.rectangle({rect.x + card * stack_offset, rect.y + card * stack_offset, rect.width, rect.height}, radius,
                        pen);
    if (box.highlighted) pen = {pen.fill, theme_.highlight, highlight_width};
    canvas_.rectangle(rect, radius, pen);
  }

  void paint_frame(const Box& box, const Rect& rect, bool inner) {
    paint_card(box, rect, frame_radius, {inner ? theme_.inner_frame : theme_.frame, theme_.frame_border});
    const double y = rect.y + frame_heading / 2 + 0.5;
    const std::string heading = heading_of(box);
    write(heading, {rect.x + frame_padding, y}, Align::left, label_font, theme_.text);
    if (layout_.direction == Direction::down) {
      write(aside_of(box), {rect.right() - frame_padding, y + 0.7}, Align::right, small_font, theme_.small_text);
    } else {
      const double x = rect.x + 2 * frame_padding + text_width(heading, label_font);
      write(aside_of(box), {x, y + 0.7}, Align::left, small_font, theme_.small_text);
    }
  }

  void paint_box(BoxId id) {
    const Box& box = diagram_.boxes[id];
    const Rect& rect = layout_.boxes[id];
    const Swatch swatch = theme_.swatch(picture_.coloring()[id]);
    switch (shape_of(box)) {
      case Shape::dot: return canvas_.rectangle(rect, rect.width / 2, {.fill = theme_.line});
      case Shape::circle:
        paint_card(box, rect, rect.width / 2, {swatch.fill, theme_.line});
        return paint_symbol(box.symbol, rect.centre(), swatch.text);
      case Shape::tag:
        paint_card(box, rect, rect.height / 2, {theme_.paper, theme_.line, line_width, true});
        return write(box.label, rect.centre(), Align::centre, small_font, theme_.small_text);
      case Shape::terminal: paint_card(box, rect, std::min(rect.height / 2, 17.0), {swatch.fill, swatch.border}); break;
      case Shape::box: paint_card(box, rect, box_radius, {swatch.fill, swatch.border}); break;
    }
    paint_text(box, rect, swatch);
  }

  /// Plus and times are drawn, because fonts do not put them in the middle.
  void paint_symbol(std::string_view symbol, Point at, Color color) {
    const auto stroke = [&](double x, double y) {
      canvas_.path(std::array{jump_to({at.x - x, at.y - y}), Step{{at.x + x, at.y + y}}},
                   {.stroke = color, .width = 1.2});
    };
    if (symbol == "+") {
      stroke(4.5, 0);
      stroke(0, 4.5);
    } else if (symbol == "×") {
      stroke(3.4, 3.4);
      stroke(3.4, -3.4);
    } else {
      write(symbol, at, Align::centre, symbol_font, color);
    }
  }

  void paint_text(const Box& box, const Rect& rect, const Swatch& swatch) {
    const std::string heading = heading_of(box);
    const double x = rect.centre().x;
    double y = rect.y + box_padding + label_font.line / 2;
    const double badge = box.mark.empty() ? 0 : text_gap + mark_width(box);
    write(heading, {x - badge / 2, y}, Align::centre, label_font, swatch.text);
    if (!box.mark.empty()) {
      const Rect pill{x + (text_width(heading, label_font) - badge) / 2 + text_gap, y - mark_font.line / 2,
                      mark_width(box), mark_font.line};
      canvas_.rectangle(pill, 3, {.fill = swatch.small_text});
      write(box.mark, pill.centre(), Align::centre, mark_font, swatch.fill);
    }
    y += (label_font.line - small_font.line) / 2;
    for (const std::string& line : box.lines)
      write(line, {x, y += small_font.line}, Align::centre, small_font, swatch.small_text);
  }

  /// The edges of one tensor are one stroke. Strokes on top of each other would look bolder.
  void paint_edges() {
    std::vector<std::size_t> order;
    for (std::size_t edge = 0; edge < diagram_.edges.size(); ++edge)
      if (layout_.routes[edge].points.size() >= 2) order.push_back(edge);
    const auto key = [&](std::size_t at) {
      const Edge& edge = diagram_.edges[at];
      return std::tuple{edge.from, edge.kind == EdgeKind::side, std::string_view{edge.tooltip}};
    };
    std::ranges::stable_sort(order, {}, key);
    for (auto first = order.begin(); first != order.end();) {
      const auto end = std::find_if(first, order.end(), [&](std::size_t edge) { return key(edge) != key(*first); });
      paint_stroke({first, end});
      first = end;
    }
  }

  void paint_stroke(std::span<const std::size_t> edges) {
    Bounds bounds;
    for (const std::size_t edge : edges) {
      for (const Point& point : layout_.routes[edge].points) bounds.add({point.x, point.y});
      if (layout_.routes[edge].label.width > 0) bounds.add(layout_.routes[edge].label);
    }
    const Edge& first = diagram_.edges[edges[0]];
    if (!canvas_.begin_part(grown(bounds.rect(), arrow_length), no<BoxId>, first.tooltip)) return;
    steps_.clear();
    arrows_.clear();
    for (const std::size_t at : edges) {
      const Edge& edge = diagram_.edges[at];
      const Route& route = layout_.routes[at];
      const bool arrow = shape_of(diagram_.boxes[edge.to]) != Shape::dot;
      trace(route.points, arrow ? add_arrow(route.points) : route.points.back());
      if (route.label.width > 0)
        write(edge.label, {route.label.x, route.label.centre().y}, Align::left, small_font, theme_.small_text);
    }
    canvas_.path(steps_, {.stroke = theme_.line, .dashed = first.kind == EdgeKind::side});
    if (!arrows_.empty()) canvas_.path(arrows_, {.fill = theme_.line});
    canvas_.end_part();
  }

  /// Returns where the line meets the arrow.
  Point add_arrow(std::span<const Point> points) {
    const Point tip = points.back();
    const Point base = towards(tip, points[points.size() - 2], arrow_length);
    const double x = (tip.y - base.y) * arrow_half_width / arrow_length;
    const double y = (tip.x - base.x) * arrow_half_width / arrow_length;
    arrows_.insert(arrows_.end(), {jump_to(tip), {{base.x + x, base.y + y}}, {{base.x - x, base.y - y}}});
    return base;
  }

  /// Rounds the corners of a line that stops at `end`.
  void trace(std::span<const Point> points, Point end) {
    steps_.push_back(jump_to(points[0]));
    for (std::size_t at = 1; at + 1 < points.size(); ++at) {
      const Point corner = points[at];
      const bool last = at + 2 == points.size();
      const Point next = last ? end : points[at + 1];
      const double radius = std::min(
          {bend_radius, distance(points[at - 1], corner) / (at == 1 ? 1 : 2), distance(corner, next) / (last ? 1 : 2)});
      steps_.push_back({towards(corner, points[at - 1], radius)});
      steps_.push_back({towards(corner, next, radius), corner});
    }
    steps_.push_back({end});
  }

  void paint_legend() {
    for (std::size_t at = 0; at < layout_.legend.size(); ++at) {
      const LegendEntry& entry = picture_.coloring().legend()[at];
      const Rect& place = layout_.legend[at];
      const Swatch swatch = theme_.swatch(entry.tone);
      const double y = place.centre().y;
      canvas_.rectangle({place.x, y - swatch_size / 2, swatch_size, swatch_size}, 2, {swatch.fill, swatch.border});
      write(entry.text, {place.x + swatch_size + text_gap, y}, Align::left, small_font, theme_.small_text);
    }
  }

  const Picture& picture_;
  const Diagram& diagram_;
  const Layout& layout_;
  const Theme& theme_;
  Canvas& canvas_;
  std::vector<Step> steps_;
  std::vector<Step> arrows_;
};

}  // namespace

void paint(const Picture& picture, Canvas& canvas) { Painter{picture, canvas}.run(); }

}  // namespace onnxlens::exporter::picture
