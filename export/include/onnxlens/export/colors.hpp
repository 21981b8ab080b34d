#pragma once

#include <cstdint>
#include <onnxlens/export/layout.hpp>
#include <string>
#include <vector>

// Which colour each box gets. A `Coloring` sorts the boxes into tones, and a `Theme` says what a tone looks like.
namespace onnxlens::exporter {

enum class Color : std::uint32_t {};  ///< 0xRRGGBB

/// "#1e293b"
std::string to_hex(Color color);

enum class Tone : std::uint8_t {
  plain,
  terminal,
  grey,
  blue,
  sky,
  orange,
  violet,
  pink,
  green,
  yellow,
  red,
  heat_1,  ///< The lowest of five steps.
  heat_2,
  heat_3,
  heat_4,
  heat_5,
};

struct Swatch {
  Color fill;
  Color border;
  Color text;
  Color small_text;
};

enum class ThemeName : std::uint8_t { light, dark, print };

struct Theme {
  ThemeName name;
  Color paper;
  Color text;
  Color small_text;
  Color line;
  Color frame;
  Color inner_frame;  ///< Frames take turns with depth.
  Color frame_border;
  Color highlight;

  [[nodiscard]] Swatch swatch(Tone tone) const;
};

const Theme& theme_of(ThemeName name);

struct LegendEntry {
  Tone tone;
  std::string text;
};

class Coloring {
 public:
  Coloring(const Diagram& diagram, ColorBy color_by);

  Tone operator[](BoxId box) const { return tones_[box]; }
  /// The tones that are in use and mean something.
  [[nodiscard]] const std::vector<LegendEntry>& legend() const { return legend_; }

 private:
  void color_by_kind(const Diagram& diagram);
  void color_by_change(const Diagram& diagram);
  void color_by_amount(const Diagram& diagram, double Box::*amount, std::string (*describe)(double));

  IdVector<BoxId, Tone> tones_;
  std::vector<LegendEntry> legend_;
};

}  // namespace onnxlens::exporter
