#pragma once

#include <algorithm>
#include <limits>
#include <onnxlens/export/layout.hpp>

namespace onnxlens::exporter::picture {

/// The smallest rectangle around all that was added.
class Bounds {
 public:
  void add(const Rect& part) {
    least_ = {std::min(least_.x, part.x), std::min(least_.y, part.y)};
    most_ = {std::max(most_.x, part.right()), std::max(most_.y, part.bottom())};
  }

  [[nodiscard]] Rect rect() const { return {least_.x, least_.y, most_.x - least_.x, most_.y - least_.y}; }

 private:
  static constexpr double huge = std::numeric_limits<double>::max();
  Point least_{huge, huge};
  Point most_{-huge, -huge};
};

}  // namespace onnxlens::exporter::picture
