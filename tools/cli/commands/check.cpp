#include <onnxlens/analysis/check.hpp>
#include <onnxlens/export/finding_report.hpp>

#include "../model_flags.hpp"

namespace onnxlens::cli {
namespace {

class Check final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", paths_, "The models");
    flags.add("--full", options_.full, "Also infer types and shapes, and check those");
    flags.add("--json", json_, "Print JSON");
    flags.add("--max-findings", "N", options_.max_per_code, "The most findings to list for each code (100)");
    models_.declare(flags);
  }

  Exit run() override {
    models_.skip_payloads();
    return models_.for_each(paths_, json_, [&](const schema::Model& model, const std::string& path, Console& console) {
      return check_one(model, path, console.out());
    });
  }

 private:
  Result<Exit> check_one(const schema::Model& model, const std::string& path, exporter::Output& output) const {
    const Result<analysis::Findings> findings = analysis::check(model, options_);
    if (!findings) return findings.error();
    const exporter::FindingReport report{.file = path, .model = model, .findings = *findings, .gives_verdict = true};
    json_ ? report.write_json(output) : report.write_text(output);
    return findings->ok() ? Exit::done : Exit::no;
  }

  std::vector<std::string> paths_;
  bool json_ = false;
  analysis::CheckOptions options_;
  ModelFlags models_;
};

}  // namespace

extern const CommandEntry check_command{"check", "Say whether a model is valid ONNX",
                                        "onnxlens check model.onnx --full", make_command<Check>};

}  // namespace onnxlens::cli
