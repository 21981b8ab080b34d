#include "metrics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/concat.hpp>

namespace onnxlens::exporter {
namespace picture {
namespace {

// The advances of Helvetica from space to tilde, in thousandths of the font's size.
constexpr std::array<std::uint16_t, 95> regular_advances{
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584};
constexpr std::array<std::uint16_t, 95> bold_advances{
    278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667,
    611, 778, 722, 278, 556, 722, 611, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556,
    278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584};

/// Of one character beyond ASCII, which may come from any font.
unsigned advance_of(std::string_view character) {
  if (character == "×" || character == "÷" || character == "−") return 584;
  if (character == "·") return 333;
  const std::size_t columns = display_width(character);
  if (columns == 0) return 0;
  if (character.size() == 4) return 1300;  // Emoji are wider than ideographs.
  return character.size() == 2 ? 850 : 1030;
}

}  // namespace

Shape shape_of(const Box& box) {
  if (box.kind == BoxKind::junction) return box.label.empty() ? Shape::dot : Shape::tag;
  if (box.kind == BoxKind::input || box.kind == BoxKind::output) return Shape::terminal;
  return box.symbol.empty() || box.kind == BoxKind::frame ? Shape::box : Shape::circle;
}

double text_width(std::string_view text, const Font& font) {
  const auto& advances = font.bold ? bold_advances : regular_advances;
  std::uint64_t total = 0;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const std::string_view character = text.substr(0, std::max(1, std::countl_one(first)));
    total += first >= ' ' && first <= '~' ? advances[first - ' '] : advance_of(character);
    text.remove_prefix(character.size());
  }
  return static_cast<double>(total) * font.size / 1000;
}

std::string heading_of(const Box& box) { return box.repeat > 1 ? concat(box.label, " ×", box.repeat) : box.label; }

std::string aside_of(const Box& frame) {
  return concat(frame.mark, frame.mark.empty() || frame.lines.empty() ? "" : " · ", join(frame.lines, " · "));
}

IdVector<BoxId, bool> holders(const Diagram& diagram) {
  IdVector<BoxId, bool> holds(diagram.boxes.size());
  for (const Box& box : diagram.boxes)
    if (exists(box.parent)) holds[box.parent] = true;
  return holds;
}

double mark_width(const Box& box) { return box.mark.empty() ? 0 : text_width(box.mark, mark_font) + 7; }

}  // namespace picture

Size box_size(const Box& box) {
  using namespace picture;
  // Steps make neighbours of nearly one width equal, and let pieces that differ in a digit share a layout.
  const auto stepped = [](double width) { return std::ceil(width / 8) * 8; };
  const Shape shape = shape_of(box);
  if (shape == Shape::dot) return {4, 4};
  if (shape == Shape::circle) return {18, 18};
  if (shape == Shape::tag) return {stepped(text_width(box.label, small_font) + 12), 14};
  double width = text_width(heading_of(box), label_font) + (box.mark.empty() ? 0 : text_gap + mark_width(box));
  for (const std::string& line : box.lines) width = std::max(width, text_width(line, small_font));
  const double height = 2 * box_padding + label_font.line + static_cast<double>(box.lines.size()) * small_font.line;
  return {stepped(std::max(width * 1.02 + (shape == Shape::terminal ? 24 : 18), 56.0)), height};
}

}  // namespace onnxlens::exporter
