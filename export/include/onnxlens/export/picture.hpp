#pragma once

#include <cstdint>
#include <onnxlens/export/colors.hpp>
#include <onnxlens/export/layout.hpp>
#include <onnxlens/export/output.hpp>
#include <onnxlens/schema/model.hpp>
#include <optional>
#include <string_view>

// A diagram as a file. The same diagram and options give the same bytes.
namespace onnxlens::exporter {

enum class PictureFormat : std::uint8_t { svg, png, pdf, dot, mermaid, json };

/// For a format's name or a file's extension, in any letter case.
std::optional<PictureFormat> picture_format(std::string_view name);
/// The usual name of each, which is also its extension: "svg", "png", …
std::vector<std::string> picture_format_names();

struct PictureOptions {
  PictureFormat format = PictureFormat::svg;
  LayoutOptions layout{};
  ThemeName theme = ThemeName::light;
  double scale = 1;  ///< At 1, a PNG has two pixels to the point.
  std::uint32_t max_boxes = 200'000;
  double max_megapixels = 100;
};

/// A diagram with all that its format needs, so that writing it runs Graphviz no more.
class Picture {
 public:
  /// Fails if the picture would pass a limit.
  static Result<Picture> make(Diagram diagram, PictureOptions options);

  /// `model` is the one that the diagram shows; JSON names its nodes.
  Status write(const schema::Model& model, Output& output) const;

  [[nodiscard]] const Diagram& diagram() const { return diagram_; }
  /// Empty for DOT and Mermaid, which are laid out by those who read them.
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const PictureOptions& options() const { return options_; }
  [[nodiscard]] const Coloring& coloring() const { return coloring_; }
  [[nodiscard]] const Theme& theme() const { return theme_of(options_.theme); }

 private:
  Picture(Diagram diagram, Layout layout, const PictureOptions& options);

  Diagram diagram_;
  Layout layout_;
  PictureOptions options_;
  Coloring coloring_;
};

}  // namespace onnxlens::exporter
