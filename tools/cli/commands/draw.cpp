#include "../page_flags.hpp"

namespace onnxlens::cli {
namespace {

class Draw final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.add("-o,--output", "FILE", output_, "Where the picture goes; its extension gives the format");
    flags.choice("--format", {"svg", "png", "pdf", "dot", "mmd", "json", "html"}, format_,
                 "Whatever the extension; without -o, to standard output");
    flags.add("--json", json_, "The same as --format json");
    flags_.declare(flags);
  }

  Exit run() override {
    if (json_) format_ = "json";
    if (output_.empty()) {
      if (format_.empty() || format_ == "png" || format_ == "pdf")
        return Console{}.fail({ErrorKind::usage, "say where the picture goes, as in `-o model.svg`"});
      output_ = "-";
    }
    if (const Exit prepared = flags_.prepare(path_); prepared != Exit::done) return prepared;
    return exporter::asks_for_page(output_, format_) ? write_page() : write_picture();
  }

 private:
  [[nodiscard]] Exit write_page() const {
    const auto write = [&](const std::string& page, Console& console) {
      const Status written = wire::write_file(output_, page);
      return written ? Exit::done : console.fail(written.error(), output_ == "-" ? "standard output" : output_);
    };
    return flags_.with_page(path_, "", write, output_);
  }

  [[nodiscard]] Exit write_picture() const {
    if (flags_.statistics) return Console{}.fail({ErrorKind::usage, "--stats is for HTML pages"});
    const Result<exporter::DrawOptions> options = flags_.options(output_, format_);
    if (!options) return Console{}.fail(options.error());
    return flags_.models.with(
        path_, [&](const schema::Model& model, const std::string&, Console& console) -> Result<Exit> {
          Result<exporter::Diagram> diagram = diagram_of(model, *options);
          if (!diagram) return diagram.error();
          return PictureFlags::write(model, path_, *std::move(diagram), options->picture, output_, console);
        });
  }

  std::string path_;
  std::string output_;
  std::string format_;
  bool json_ = false;
  PageFlags flags_;
};

}  // namespace

extern const CommandEntry draw_command{"draw", "Draw a model as SVG, PNG, PDF, DOT, Mermaid, JSON or HTML",
                                       "onnxlens draw model.onnx -o model.svg", make_command<Draw>};

}  // namespace onnxlens::cli
