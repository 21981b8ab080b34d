#pragma once

#include <onnxlens/export/picture.hpp>
#include <string>

#include "command.hpp"
#include "console.hpp"

namespace onnxlens::cli {

/// The flags that say how a picture looks, and how large it may be.
class PictureFlags {
 public:
  /// It starts a section of the help. `has_colors` is false where the user cannot choose what a colour says.
  void declare(Flags& flags, bool has_colors = true);

  /// `format` is a format's name; if it is empty, the extension of `path` decides.
  [[nodiscard]] Result<exporter::PictureOptions> options(const std::string& path, const std::string& format,
                                                         bool has_times = false) const;

  /// Makes the picture of the model at `model_path`, and writes it to `path` whole or not at all. It prints what goes
  /// wrong.
  [[nodiscard]] static Exit write(const schema::Model& model, const std::string& model_path, exporter::Diagram diagram,
                                  const exporter::PictureOptions& options, const std::string& path, Console& console);

  [[nodiscard]] bool names_theme() const { return !theme_.empty(); }

  /// Call it before the first layout.
  void guard(const std::string& model_path) const;

 private:
  exporter::PictureOptions options_;
  std::string direction_;
  std::string theme_;
  std::string color_by_;
  bool no_legend_ = false;
  std::uint32_t timeout_ = 20;
};

}  // namespace onnxlens::cli
