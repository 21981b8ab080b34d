#include <onnxlens/export/listing.hpp>
#include <onnxlens/export/summary_report.hpp>
#include <onnxlens/export/text.hpp>
#include <utility>

#include "../model_flags.hpp"

namespace onnxlens::cli {
namespace {

class Info final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", paths_, "The models");
    flags.choice("--format", {"text", "json", "markdown", "git"}, format_,
                 "The form of the summary (text); git lists all, for git diff");
    flags.add("--json", json_, "The same as --format json");
    flags.add("--all", all_, "Fold no names, and cut no list or value");
    models_.declare(flags);
  }

  Exit run() override {
    if (format_ == "git" && !json_) return list_for_git();
    models_.skip_payloads();
    json_ |= format_ == "json";
    return models_.for_each(paths_, json_, [&](const schema::Model& model, const std::string& path, Console& console) {
      const analysis::Summary summary = analysis::summarise(model);
      write({path, model, summary, all_}, console.out());
      return Exit::done;
    });
  }

 private:
  /// Git stops at the first failure, so a version of a file that cannot be read is listed as its error.
  [[nodiscard]] Exit list_for_git() {
    models_.read_ahead();
    Console console;
    for (const std::string& path : paths_) {
      const Result<schema::Model> model = models_.open(path);
      if (!model && model.error().kind == ErrorKind::io) return console.fail(model.error(), path);
      model ? write_listing(console.out(), *model)
            : console.out().write("unreadable: ", exporter::printable(model.error().message()), '\n');
    }
    return console.finish(Exit::done);
  }

  void write(const exporter::SummaryReport& report, exporter::Output& output) {
    if (json_) return report.write_json(output);
    output.write(std::exchange(separator_, "\n"));
    format_ == "markdown" ? report.write_markdown(output) : report.write_text(output);
  }

  std::vector<std::string> paths_;
  std::string format_;
  bool json_ = false;
  bool all_ = false;
  ModelFlags models_;
  std::string_view separator_;
};

}  // namespace

extern const CommandEntry info_command{"info", "Summarise a model", "onnxlens info model.onnx", make_command<Info>};

}  // namespace onnxlens::cli
