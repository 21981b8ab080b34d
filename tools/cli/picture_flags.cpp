#include "picture_flags.hpp"

#include <onnxlens/export/drawing.hpp>
#include <onnxlens/schema/own_files.hpp>

#include "graphviz_guard.hpp"

namespace onnxlens::cli {

using namespace exporter;

void PictureFlags::declare(Flags& flags, bool has_colors) {
  flags.section("Appearance");
  flags.choice("--direction", {"down", "right"}, direction_, "Which way the data flows (down)");
  flags.choice("--theme", {"light", "dark", "print"}, theme_, "The colours; print is grey on white (light)");
  if (has_colors) {
    flags.choice("--color-by", {"kind", "params", "macs", "time"}, color_by_,
                 "What the colour of a box says (kind; with --profile, time)");
  }
  flags.add("--no-legend", no_legend_, "Leave out the key to the colours");
  flags.add("--scale", "FACTOR", options_.scale, "The size; at 1 a PNG has two pixels to the point");
  flags.section("Limits of a picture");
  flags.add("--max-boxes", "N", options_.max_boxes, "Boxes (200,000)");
  flags.add("--max-megapixels", "N", options_.max_megapixels, "Millions of pixels in a PNG (100)");
  flags.add("--layout-timeout", "SECONDS", timeout_, "For one run of Graphviz; 0 for none (20)");
}

Result<PictureOptions> PictureFlags::options(const std::string& path, const std::string& format, bool has_times) const {
  return picture_options({path, format, direction_, theme_, color_by_, !no_legend_, has_times}, options_);
}

void PictureFlags::guard(const std::string& model_path) const { guard_graphviz(model_path, timeout_); }

Exit PictureFlags::write(const schema::Model& model, const std::string& model_path, Diagram diagram,
                         const PictureOptions& options, const std::string& path, Console& console) {
  if (const Status spared = schema::check_spares_model(model, path); !spared) return console.fail(spared.error(), path);
  const Result<Picture> picture = Picture::make(std::move(diagram), options);
  if (!picture) return console.fail(picture.error(), model_path);

  if (const Status saved = save_picture(model, *picture, path); !saved)
    return console.fail(saved.error(), path == "-" ? "standard output" : path);
  for (const std::string& note : notes_on(*picture)) console.note(note, model_path);
  return Exit::done;
}

}  // namespace onnxlens::cli
