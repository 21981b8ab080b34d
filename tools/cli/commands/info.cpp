#include <onnxlens/export/summary_report.hpp>
#include <utility>

#include "../model_flags.hpp"

namespace onnxlens::cli {
namespace {

class Info final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", paths_, "The models");
    flags.choice("--format", {"text", "json", "markdown"}, format_, "The form of the summary (text)");
    flags.add("--json", json_, "The same as --format json");
    flags.add("--all", all_, "Fold no names, and cut no list or value");
    models_.declare(flags);
  }

  Exit run() override {
    models_.skip_payloads();
    json_ |= format_ == "json";
    return models_.for_each(paths_, json_, [&](const schema::Model& model, const std::string& path, Console& console) {
      const analysis::Summary summary = analysis::summarise(model);
      write({path, model, summary, all_}, console.out());
      return Exit::done;
    });
  }

 private:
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
