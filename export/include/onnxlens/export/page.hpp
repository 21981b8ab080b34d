#pragma once

#include <cstdint>
#include <onnxlens/export/colors.hpp>
#include <onnxlens/export/make_diagram.hpp>
#include <optional>
#include <string>

// A model as one HTML file, to explore in a browser. The same model and options give the same bytes.
namespace onnxlens::exporter {

struct PageOptions {
  DiagramOptions diagram{};          ///< What it shows at first. The data must flow down.
  std::optional<ThemeName> theme{};  ///< By default the reader's system decides.
  /// Reads every weight, also from external files, for its range, mean and deviation.
  bool statistics = false;
  /// For a `PageServer`: the page asks its own address for the version, and reloads when that is another.
  std::string version{};
  std::uint32_t max_boxes = 200'000;
};

/// For a page that is shared, infer the shapes without `external_values`.
Result<std::string> make_page(const schema::Model& model, const analysis::Shapes& shapes,
                              const PageOptions& options = {});

}  // namespace onnxlens::exporter
