#pragma once

#include <string>

#include "diagram_flags.hpp"
#include "model_flags.hpp"
#include "picture_flags.hpp"
#include "profile_flag.hpp"
#include "shape_flags.hpp"

namespace onnxlens::cli {

/// All that `draw` and `view` have in common, and the page that both make of it.
struct PageFlags {
  bool statistics = false;
  bool external_values = false;
  ProfileFlag profile;
  ShapeFlags shapes;
  DiagramFlags diagram;
  PictureFlags picture;
  ModelFlags models;

  void declare(Flags& flags);
  /// Call it once, before the model at `path` is opened. It reports its own failure.
  [[nodiscard]] Exit prepare(const std::string& path);
  /// For a picture at `output`, whose extension decides if `format` is empty.
  [[nodiscard]] Result<exporter::DrawOptions> options(const std::string& output, const std::string& format) const;
  /// Opens the model and gives its page to `use`, unless `output` is one of the model's files. It reports any failure.
  [[nodiscard]] Exit with_page(const std::string& path, const std::string& version,
                               const std::function<Exit(const std::string& page, Console& console)>& use,
                               const std::string& output = "-") const;
};

}  // namespace onnxlens::cli
