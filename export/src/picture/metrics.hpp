#pragma once

#include <onnxlens/export/layout.hpp>
#include <string>
#include <string_view>

// The sizes that layout and painting agree on.
namespace onnxlens::exporter::picture {

/// These three share their widths, and nearly every system has one of them.
inline constexpr std::string_view font_families = "Helvetica,Arial,Liberation Sans,sans-serif";

struct Font {
  double size;
  bool bold;
  double line;  ///< The height of a line.
};

inline constexpr Font title_font{15, true, 20};
inline constexpr Font subtitle_font{10, false, 14};
inline constexpr Font label_font{11, true, 13};
inline constexpr Font small_font{9, false, 11};
inline constexpr Font mark_font{7.5, true, 11};
inline constexpr Font symbol_font{14, false, 14};

inline constexpr double page_margin = 16;
inline constexpr double box_padding = 5;     ///< Above and below the text.
inline constexpr double frame_padding = 10;  ///< Around what a frame holds.
inline constexpr double frame_heading = 22;  ///< The height of the strip for a frame's title.
inline constexpr double stack_offset = 2.5;  ///< Between the cards that stand for copies.
inline constexpr double arrow_length = 5.5;
inline constexpr double swatch_size = 10;
inline constexpr double text_gap = 5;  ///< Between text and what it belongs to.

enum class Shape : std::uint8_t { box, terminal, circle, dot, tag };

Shape shape_of(const Box& box);

/// Exact for ASCII and the usual signs; generous for the rest.
double text_width(std::string_view text, const Font& font);

/// The label and "×N".
std::string heading_of(const Box& box);

/// The small print of a frame, as one line.
std::string aside_of(const Box& frame);

/// How far the cards that stand for copies reach beyond the right and the bottom.
inline double stack_depth(const Box& box) {
  return box.repeat > 1 && shape_of(box) == Shape::box ? 2 * stack_offset : 0;
}

/// Whether each box has others in it. A frame that has none is drawn as a box.
IdVector<BoxId, bool> holders(const Diagram& diagram);

/// The width of the badge, or 0.
double mark_width(const Box& box);

}  // namespace onnxlens::exporter::picture
