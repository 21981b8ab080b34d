#include <algorithm>
#include <array>
#include <cmath>
#include <onnxlens/export/colors.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/concat.hpp>

#include "metrics.hpp"

namespace onnxlens::exporter {
namespace {

using analysis::Family;

constexpr std::size_t tone_count = static_cast<std::size_t>(Tone::heat_5) + 1;

struct ToneColors {
  std::uint32_t light_fill;
  std::uint32_t light_border;
  std::uint32_t dark_fill;
  std::uint32_t dark_border;
  std::uint32_t print_fill;
};

// The hues follow Okabe and Ito's set for colour-blind readers. Kinds that often stand side by side
// differ in lightness too, and the steps of heat differ in lightness alone.
constexpr std::array<ToneColors, tone_count> tone_colors{{
    {0xffffff, 0x94a3b8, 0x161b22, 0x6b7686, 0xffffff},  // plain
    {0xeef2f6, 0x475569, 0x272e38, 0xaab4c3, 0xffffff},  // terminal
    {0xe9e7e4, 0x8a847d, 0x34322f, 0x948e86, 0xffffff},  // grey
    {0xb5d3f5, 0x1f66b0, 0x173f6e, 0x5ea3ee, 0xd0d0d0},  // blue
    {0xdcf1fc, 0x2f8fc4, 0x123443, 0x6cc3ee, 0xd0d0d0},  // sky
    {0xffd29a, 0xc26a00, 0x66400c, 0xf0a73c, 0xb4b4b4},  // orange
    {0xddd0f5, 0x6d4bb8, 0x3b2c66, 0xab90ee, 0xb4b4b4},  // violet
    {0xf8d9e8, 0xb2558b, 0x52243e, 0xe08cba, 0xd0d0d0},  // pink
    {0xc6ebdb, 0x00865f, 0x0f4334, 0x3cc79b, 0xececec},  // green
    {0xfdf6c3, 0xa39000, 0x3f3a10, 0xd9cb45, 0xececec},  // yellow
    {0xf7bfa8, 0xc04a00, 0x612a12, 0xf08550, 0xececec},  // red
    {0xfff7dc, 0xb89a4a, 0x2b2416, 0x7d6a3c, 0xf0f0f0},  // heat_1
    {0xfee08f, 0xb88a20, 0x553c12, 0xa87d2e, 0xd4d4d4},  // heat_2
    {0xfdb24d, 0xb06a08, 0x8a5110, 0xd18a2c, 0xacacac},  // heat_3
    {0xbf4a08, 0x8f3a05, 0xe09030, 0xf5b563, 0x6c6c6c},  // heat_4
    {0x7f2704, 0x541a03, 0xffd98a, 0xffecbf, 0x303030},  // heat_5
}};

constexpr std::array<Theme, 3> themes{{
    {ThemeName::light, Color{0xffffff}, Color{0x111827}, Color{0x475569}, Color{0x556274}, Color{0xf7f9fb},
     Color{0xffffff}, Color{0xa3afc0}, Color{0xe11d48}},
    {ThemeName::dark, Color{0x0d1117}, Color{0xf0f4f8}, Color{0xb6c0cd}, Color{0x98a4b5}, Color{0x151b24},
     Color{0x0d1117}, Color{0x4b5666}, Color{0xff5c8a}},
    {ThemeName::print, Color{0xffffff}, Color{0x000000}, Color{0x202020}, Color{0x000000}, Color{0xffffff},
     Color{0xffffff}, Color{0x505050}, Color{0x000000}},
}};

struct KindTone {
  Family family;
  Tone tone;
};

/// In the order of the legend. The other families stay plain.
constexpr std::array<KindTone, 10> kind_tones{{
    {Family::convolution, Tone::blue},
    {Family::linear, Tone::sky},
    {Family::attention, Tone::orange},
    {Family::recurrent, Tone::violet},
    {Family::embedding, Tone::pink},
    {Family::norm, Tone::green},
    {Family::activation, Tone::yellow},
    {Family::pooling, Tone::red},
    {Family::movement, Tone::grey},
    {Family::control, Tone::violet},
}};

bool takes_color(const Box& box) { return box.kind == BoxKind::op || box.kind == BoxKind::block; }

}  // namespace

std::string to_hex(Color color) {
  std::string text = "#";
  for (int shift = 20; shift >= 0; shift -= 4) text += "0123456789abcdef"[static_cast<unsigned>(color) >> shift & 15];
  return text;
}

const Theme& theme_of(ThemeName name) { return themes[static_cast<std::size_t>(name)]; }

Swatch Theme::swatch(Tone tone) const {
  const ToneColors& colors = tone_colors[static_cast<std::size_t>(tone)];
  const bool inverse = tone >= Tone::heat_4;
  Swatch swatch{Color{colors.print_fill}, text, inverse ? paper : text, inverse ? paper : small_text};
  if (name == ThemeName::print) return swatch;
  swatch.fill = Color{name == ThemeName::dark ? colors.dark_fill : colors.light_fill};
  swatch.border = Color{name == ThemeName::dark ? colors.dark_border : colors.light_border};
  if (!inverse) swatch.small_text = Color{name == ThemeName::dark ? 0xd3dae3U : 0x334155U};
  return swatch;
}

Coloring::Coloring(const Diagram& diagram, ColorBy color_by) {
  for (const Box& box : diagram.boxes)
    tones_.add(picture::shape_of(box) == picture::Shape::terminal ? Tone::terminal : Tone::plain);
  switch (color_by) {
    case ColorBy::kind: color_by_kind(diagram); break;
    case ColorBy::change: color_by_change(diagram); break;
    case ColorBy::time: color_by_amount(diagram, &Box::time_ms, short_time); break;
    case ColorBy::params:
      color_by_amount(diagram, &Box::parameters, [](double count) { return short_count(count) + " parameters"; });
      break;
    case ColorBy::macs:
      color_by_amount(diagram, &Box::macs, [](double count) { return short_count(count) + " MACs"; });
      break;
  }
}

void Coloring::color_by_kind(const Diagram& diagram) {
  std::array<bool, kind_tones.size()> used{};
  for (const BoxId id : diagram.boxes.ids()) {
    const auto* const kind = std::ranges::find(kind_tones, diagram.boxes[id].family, &KindTone::family);
    if (kind == kind_tones.end() || !takes_color(diagram.boxes[id])) continue;
    tones_[id] = kind->tone;
    used[kind - kind_tones.begin()] = true;
  }
  for (std::size_t at = 0; at < used.size(); ++at)
    if (used[at]) legend_.push_back({kind_tones[at].tone, std::string{to_string(kind_tones[at].family)}});
}

void Coloring::color_by_change(const Diagram& diagram) {
  const auto color = [&](BoxChange change, Tone tone, std::string text) {
    bool used = false;
    for (const BoxId id : diagram.boxes.ids()) {
      if (diagram.boxes[id].change != change) continue;
      tones_[id] = tone;
      used = true;
    }
    if (used) legend_.push_back({tone, std::move(text)});
  };
  color(BoxChange::added, Tone::green, "Added");
  color(BoxChange::removed, Tone::red, "Removed in front of it");
  color(BoxChange::changed, Tone::orange, "Changed");
  color(BoxChange::weights, Tone::blue, "Other weights");
}

/// The top step ends at the largest amount, and each lower one at a third of the next.
void Coloring::color_by_amount(const Diagram& diagram, double Box::*amount, std::string (*describe)(double)) {
  constexpr std::array<double, 5> shares{1.0 / 81, 1.0 / 27, 1.0 / 9, 1.0 / 3, 1};
  const auto counts = [&](const Box& box) { return takes_color(box) && box.*amount > 0 && std::isfinite(box.*amount); };
  const auto tone_of = [](std::size_t step) {
    return static_cast<Tone>(static_cast<std::size_t>(Tone::heat_1) + step);
  };
  double most = 0;
  for (const Box& box : diagram.boxes)
    if (counts(box)) most = std::max(most, box.*amount);
  std::array<double, shares.size()> largest{};
  for (const BoxId id : diagram.boxes.ids()) {
    const Box& box = diagram.boxes[id];
    if (!counts(box)) continue;
    const std::size_t step = std::ranges::lower_bound(shares, box.*amount / most) - shares.begin();
    tones_[id] = tone_of(step);
    largest[step] = std::max(largest[step], box.*amount);
  }
  legend_.push_back({Tone::plain, "none or unknown"});
  for (std::size_t step = 0; step < shares.size(); ++step)
    if (largest[step] > 0) legend_.push_back({tone_of(step), "up to " + describe(largest[step])});
}

}  // namespace onnxlens::exporter
