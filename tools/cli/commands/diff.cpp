#include <onnxlens/export/conversion_report.hpp>
#include <onnxlens/export/drawing.hpp>
#include <onnxlens/export/messages.hpp>
#include <onnxlens/schema/own_files.hpp>

#include "../model_flags.hpp"
#include "../picture_flags.hpp"
#include "../progress.hpp"
#include "../shape_flags.hpp"

namespace onnxlens::cli {
namespace {

class DiffCommand final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("A", "", before_, "The model before");
    flags.add("B", "", after_, "The model after");
    flags.add("--no-weights", no_weights_, "Compare the structure alone");
    flags.add("--all", all_, "List every change on its own");
    flags.add("--json", json_, "Print JSON");
    flags.add("-o,--output", "FILE", output_, "Also draw the changes; its extension gives the format");
    flags.choice("--format", exporter::picture_format_names(), format_, "The picture's format, if not its extension");
    shapes_.declare(flags);
    pictures_.declare(flags, /*has_colors=*/false);
    models_.declare(flags);
  }

  Exit run() override {
    Console console;
    return console.finish(compare(console));
  }

 private:
  Exit compare(Console& console) {
    if (before_ == "-" && after_ == "-")
      return console.fail({ErrorKind::usage, "only one model can come from standard input"});
    if (exporter::asks_for_page(output_, format_))
      return console.fail({ErrorKind::usage, "changes are drawn as a picture, not as an HTML page; end -o in .svg"});
    if (output_.empty() && !format_.empty())
      return console.fail({ErrorKind::usage, "--format is for the picture at -o; --json gives the report as JSON"});
    const Result<exporter::PictureOptions> picture =
        output_.empty() ? exporter::PictureOptions{} : pictures_.options(output_, format_);
    if (!picture) return console.fail(picture.error());
    no_weights_ ? models_.skip_payloads() : models_.read_ahead();
    const Result<schema::Model> before = models_.open(before_);
    if (!before) return console.fail(before.error(), before_);
    const Result<schema::Model> after = models_.open(after_);
    if (!after) return console.fail(after.error(), after_);
    if (analysis::is_conversion(*before, *after))
      return analysis::is_source_format(*before) ? verify(*before, *after, console) : verify(*after, *before, console);

    const analysis::Diff diff =
        analysis::diff_models(*before, *after, {!no_weights_, {.progress = ProgressBar{}.callback()}});
    const exporter::DiffReport report{*before, *after, diff};
    if (!output_.empty()) {
      if (const Exit drawn = draw(report, *picture, console); drawn != Exit::done) return drawn;
    }
    if (output_ != "-") json_ ? report.write_json(console.out()) : report.write_text(console.out(), all_);
    if (diff.unread_reason) console.note(exporter::what_was_unread(diff));
    if (diff.is_undecided()) return Exit::file;
    return diff.same() ? Exit::done : Exit::no;
  }

  Exit verify(const schema::Model& source, const schema::Model& converted, Console& console) const {
    if (!output_.empty())
      return console.fail({ErrorKind::usage, "-o draws the changes between models of one format; use `draw` on each"});
    const Result<analysis::Conversion> conversion = analysis::compare_conversion(source, converted);
    if (!conversion) return console.fail(conversion.error());
    const exporter::ConversionReport report{source, converted, *conversion};
    json_ ? report.write_json(console.out()) : report.write_text(console.out(), all_);
    return conversion->is_faithful() ? Exit::done : Exit::no;
  }

  Exit draw(const exporter::DiffReport& report, exporter::PictureOptions options, Console& console) const {
    if (const Status spared = schema::check_spares_model(report.before, output_); !spared)
      return console.fail(spared.error(), output_);
    const Result<analysis::ShapeOptions> bindings = shapes_.options();
    if (!bindings) return console.fail(bindings.error(), after_);
    options.layout.color_by = exporter::ColorBy::change;
    pictures_.guard(after_);
    Result<exporter::Diagram> diagram = diagram_of(report, {.shapes = *bindings, .picture = options});
    if (!diagram) return console.fail(diagram.error(), after_);
    return PictureFlags::write(report.after, after_, *std::move(diagram), options, output_, console);
  }

  std::string before_;
  std::string after_;
  bool no_weights_ = false;
  bool all_ = false;
  bool json_ = false;
  std::string output_;
  std::string format_;
  ShapeFlags shapes_;
  PictureFlags pictures_;
  ModelFlags models_;
};

}  // namespace

extern const CommandEntry diff_command{"diff", "Say what changed from one model to another",
                                       "onnxlens diff old.onnx new.onnx", make_command<DiffCommand>};

}  // namespace onnxlens::cli
