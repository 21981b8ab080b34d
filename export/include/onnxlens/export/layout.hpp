#pragma once

#include <cstdint>
#include <onnxlens/export/diagram.hpp>
#include <onnxlens/wire/error.hpp>
#include <vector>

// Where the parts of a diagram go. Lengths are in points; x grows to the right and y downwards.
namespace onnxlens::exporter {

struct Point {
  double x = 0;
  double y = 0;
};

struct Size {
  double width = 0;
  double height = 0;
};

struct Rect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  [[nodiscard]] double right() const { return x + width; }
  [[nodiscard]] double bottom() const { return y + height; }
  [[nodiscard]] Point centre() const { return {x + width / 2, y + height / 2}; }
};

enum class Direction : std::uint8_t { down, right };
enum class ColorBy : std::uint8_t { kind, params, macs, change, time };

struct LayoutOptions {
  Direction direction = Direction::down;
  ColorBy color_by = ColorBy::kind;  ///< Decides what the legend lists.
  bool legend = true;
  /// The budget for Graphviz, in vertices and edges. Past it, a box is simply put under those that it reads.
  std::size_t effort = 150'000;
};

struct Route {
  /// The corners of a line of horizontal and vertical stretches, up to the arrow's tip. An unseen edge has none.
  std::vector<Point> points;
  /// Empty if the edge has no label, or if another edge from the same box shows it.
  Rect label;
};

struct Layout {
  Size size;  ///< Of the whole picture: margins, title and legend included.
  Direction direction = Direction::down;
  IdVector<BoxId, Rect> boxes;
  std::vector<Route> routes;                   ///< One for each edge.
  std::vector<Rect> legend;                    ///< One for each entry.
  std::size_t effort = 0;                      ///< What it took of the budget.
  std::shared_ptr<const PlacedPieces> placed;  ///< For `Diagram::placed`.
};

/// The size of a box that is not a frame. It does not depend on the fonts that are installed.
Size box_size(const Box& box);

/// Replaces the longest edges of a large diagram by pairs of tags. A diagram of a page or two is left alone.
void add_tags(Diagram& diagram);

/// After `add_tags`, this takes time in proportion to the diagram. Several threads may call it at once.
Result<Layout> lay_out(const Diagram& diagram, const LayoutOptions& options = {});

/// Has `watcher` called just before and just after each run of Graphviz, on the thread that runs it, so
/// that a program can guard against a crash or hang in there. Null removes it.
void watch_graphviz(void (*watcher)(bool running));

}  // namespace onnxlens::exporter
