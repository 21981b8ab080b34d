#include "../diagram_flags.hpp"
#include "../model_flags.hpp"
#include "../picture_flags.hpp"
#include "../profile_flag.hpp"
#include "../shape_flags.hpp"

namespace onnxlens::cli {
namespace {

class Draw final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.add("-o,--output", "FILE", output_, "Where the picture goes; its extension gives the format");
    flags.choice("--format", {"svg", "png", "pdf", "dot", "mmd", "json"}, format_,
                 "Whatever the extension; without -o, to standard output");
    flags.add("--json", json_, "The same as --format json");
    profile_.declare(flags);
    shapes_.declare(flags);
    diagram_.declare(flags);
    picture_.declare(flags);
    models_.declare(flags);
  }

  Exit run() override {
    if (json_) format_ = "json";
    if (output_.empty()) {
      if (format_.empty() || format_ == "png" || format_ == "pdf")
        return Console{}.fail({ErrorKind::usage, "say where the picture goes, as in `-o model.svg`"});
      output_ = "-";
    }
    if (const Exit loaded = profile_.load(); loaded != Exit::done) return loaded;
    const Result<exporter::PictureOptions> options = picture_.options(output_, format_, profile_.profile().has_value());
    if (!options) return Console{}.fail(options.error());
    picture_.guard(path_);
    models_.skip_payloads();
    return models_.with(path_, [&](const schema::Model& model, const std::string&, Console& console) -> Result<Exit> {
      const Result<analysis::Shapes> shapes = shapes_.infer(model, {.external_values = false});
      if (!shapes) return shapes.error();
      const auto timing = profile_.join(model, *shapes);
      if (!timing) return timing.error();
      exporter::DiagramOptions view = diagram_.options(options->layout);
      view.timing = *timing;
      Result<exporter::Diagram> diagram = make_diagram(model, *shapes, view);
      if (!diagram) return diagram.error();
      return PictureFlags::write(model, path_, *std::move(diagram), *options, output_, console);
    });
  }

 private:
  std::string path_;
  std::string output_;
  std::string format_;
  bool json_ = false;
  ProfileFlag profile_;
  ShapeFlags shapes_;
  DiagramFlags diagram_;
  PictureFlags picture_;
  ModelFlags models_;
};

}  // namespace

extern const CommandEntry draw_command{"draw", "Draw a model as SVG, PNG, PDF, DOT, Mermaid or JSON",
                                       "onnxlens draw model.onnx -o model.svg", make_command<Draw>};

}  // namespace onnxlens::cli
