#include <onnxlens/analysis/lint.hpp>
#include <onnxlens/export/finding_report.hpp>

#include "../model_flags.hpp"
#include "../shape_flags.hpp"

namespace onnxlens::cli {
namespace {

class Lint final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", paths_, "The models");
    const std::string runtimes = join(analysis::builtin_target_names(), ", ");
    flags.add("--target", "NAME|FILE", targets_,
              concat("Check the operators against ", runtimes, " or your own list").c_str());
    flags.add("--ignore", "CODE", options_.ignore, "Leave out the findings with this code");
    flags.choice("--fail-on", {"note", "warning", "error"}, fail_on_, "Exit with 1 on a finding this grave (error)");
    flags.add("--json", json_, "Print JSON");
    flags.add("--max-findings", "N", options_.max_per_code, "The most findings to list for each code (100)");
    shapes_.declare(flags);
    models_.declare(flags);
  }

  Exit run() override {
    for (const std::string& name : targets_) {
      Result<analysis::Target> target = analysis::load_target(name);
      if (!target) return Console{}.fail(target.error(), name);
      options_.targets.push_back(*std::move(target));
    }
    return models_.for_each(paths_, json_, [&](const schema::Model& model, const std::string& path, Console& console) {
      return lint_one(model, path, console.out());
    });
  }

 private:
  Result<Exit> lint_one(const schema::Model& model, const std::string& path, exporter::Output& output) const {
    const Result<analysis::Shapes> shapes = shapes_.infer(model, {.external_values = false});
    const Result<analysis::Findings> findings = shapes ? analysis::lint(model, *shapes, options_) : shapes.error();
    if (!findings) return findings.error();
    const analysis::Severity level = analysis::severity_named(fail_on_).value_or(analysis::Severity::error);
    const exporter::FindingReport report{path, model, *findings, level};
    json_ ? report.write_json(output) : report.write_text(output);
    return findings->ok(level) ? Exit::done : Exit::no;
  }

  std::vector<std::string> paths_;
  std::vector<std::string> targets_;
  std::string fail_on_;
  bool json_ = false;
  analysis::LintOptions options_;
  ShapeFlags shapes_;
  ModelFlags models_;
};

}  // namespace

extern const CommandEntry lint_command{"lint", "Advise on deploying a model",
                                       "onnxlens lint model.onnx --target tensorrt", make_command<Lint>};

}  // namespace onnxlens::cli
