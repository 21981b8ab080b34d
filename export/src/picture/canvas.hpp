#pragma once

#include <onnxlens/export/picture.hpp>
#include <optional>
#include <span>
#include <string_view>

#include "metrics.hpp"

namespace onnxlens::exporter::picture {

inline constexpr double line_width = 0.9;
inline constexpr double dash_length = 3.5;
inline constexpr double dash_gap = 2.5;

struct Pen {
  std::optional<Color> fill{};
  std::optional<Color> stroke{};
  double width = line_width;
  bool dashed = false;
};

/// A straight stretch to a point or, with a corner, a curve that leans towards that corner.
struct Step {
  Point to;
  std::optional<Point> corner{};
  bool jump = false;  ///< Lifts the pen.
};

enum class Align : std::uint8_t { left, centre, right };

/// What SVG, PNG and PDF have in common, so that they look the same.
class Canvas {
 public:
  Canvas() = default;
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  virtual ~Canvas() = default;

  /// Starts a box or edge that lies within `bounds`. If it returns false, the part is left out and not ended.
  virtual bool begin_part(const Rect& bounds, BoxId box, std::string_view tooltip) = 0;
  virtual void end_part() = 0;

  virtual void rectangle(const Rect& rect, double radius, const Pen& pen) = 0;
  /// The first step is a jump. A path with a fill is closed.
  virtual void path(std::span<const Step> steps, const Pen& pen) = 0;
  /// `at` is on the baseline.
  virtual void text(std::string_view text, Point at, Align align, const Font& font, Color color) = 0;
};

void paint(const Picture& picture, Canvas& canvas);

}  // namespace onnxlens::exporter::picture
