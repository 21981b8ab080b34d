#include "picture_flags.hpp"

#include <onnxlens/export/text.hpp>
#include <onnxlens/schema/own_files.hpp>

#include "graphviz_guard.hpp"

namespace onnxlens::cli {

using namespace exporter;

void PictureFlags::declare(Flags& flags) {
  flags.section("Appearance");
  flags.choice("--direction", {"down", "right"}, direction_, "Which way the data flows (down)");
  flags.choice("--theme", {"light", "dark", "print"}, theme_, "The colours; print is grey on white (light)");
  flags.choice("--color-by", {"kind", "params", "macs", "time"}, color_by_,
               "What the colour of a box says (kind; with --profile, time)");
  flags.add("--no-legend", no_legend_, "Leave out the key to the colours");
  flags.add("--scale", "FACTOR", options_.scale, "The size; at 1 a PNG has two pixels to the point");
  flags.section("Limits of a picture");
  flags.add("--max-boxes", "N", options_.max_boxes, "Boxes (200,000)");
  flags.add("--max-megapixels", "N", options_.max_megapixels, "Millions of pixels in a PNG (100)");
  flags.add("--layout-timeout", "SECONDS", timeout_, "For one run of Graphviz; 0 for none (20)");
}

Result<PictureOptions> PictureFlags::options(const std::string& path, const std::string& format, bool has_times) const {
  if (color_by_ == "time" && !has_times) return Error{ErrorKind::usage, "--color-by time needs --profile"};
  const std::string extension = path == "-" ? "svg" : path.substr(path.rfind('.') + 1);
  const std::optional<PictureFormat> chosen = picture_format(format.empty() ? extension : format);
  if (!chosen || (format.empty() && extension == path)) {
    return Error{ErrorKind::usage,
                 concat("cannot tell the format of ", path,
                        "; end it in .svg, .png, .pdf, .dot, .mmd, .json or .html, or give --format")};
  }
  PictureOptions options = options_;
  options.format = *chosen;
  options.theme = theme_ == "dark" ? ThemeName::dark : theme_ == "print" ? ThemeName::print : ThemeName::light;
  options.layout = {direction_ == "right" ? Direction::right : Direction::down,
                    color_by_ == "params"              ? ColorBy::params
                    : color_by_ == "macs"              ? ColorBy::macs
                    : has_times && color_by_ != "kind" ? ColorBy::time
                                                       : ColorBy::kind,
                    !no_legend_};
  return options;
}

void PictureFlags::guard(const std::string& model_path) const { guard_graphviz(model_path, timeout_); }

Exit PictureFlags::write(const schema::Model& model, const std::string& model_path, Diagram diagram,
                         const PictureOptions& options, const std::string& path, Console& console) {
  if (const Status spared = schema::check_spares_model(model, path); !spared) return console.fail(spared.error(), path);
  const Result<Picture> picture = Picture::make(std::move(diagram), options);
  if (!picture) return console.fail(picture.error(), model_path);

  Result<wire::OutputFile> file = wire::OutputFile::create(path);
  Status written = file ? Status{done} : file.error();
  if (written) {
    Output output{file->file()};
    written = picture->write(model, output);
    if (written) written = output.flush();
    if (written) written = file->commit();
  }
  if (!written) return console.fail(written.error(), path == "-" ? "standard output" : path);

  constexpr std::size_t most_mermaid_edges = 500;
  if (const std::size_t edges = picture->diagram().edges.size();
      options.format == PictureFormat::mermaid && edges > most_mermaid_edges) {
    console.note(
        concat("by default Mermaid shows at most ", most_mermaid_edges, " edges, and this has ", with_commas(edges)),
        model_path);
  }
  return Exit::done;
}

}  // namespace onnxlens::cli
