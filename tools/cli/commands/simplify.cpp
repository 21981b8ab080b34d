#include <cstdio>
#include <onnxlens/edit/changes.hpp>
#include <onnxlens/edit/simplify.hpp>
#include <onnxlens/export/simplify_report.hpp>
#include <onnxlens/export/table.hpp>

#include "../save_flags.hpp"
#include "../shape_flags.hpp"

namespace onnxlens::cli {
namespace {

class Simplify final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.list("--passes", "NAME,...", options_.passes, "Run only these of the passes below");
    flags.list("--skip", "NAME,...", options_.skip, "Run all but these");
    flags.add("--freeze-weights", freeze_weights_, "Treat inputs that have a default as constants");
    shapes_.declare(flags);
    flags.add("--json", json_, "Print what changed as JSON");
    saving_.declare(flags);
    exporter::Table passes{{{""}, {""}}};
    for (const edit::PassInfo& pass : edit::all_passes())
      passes.add({std::string{pass.name}, std::string{pass.summary}});
    exporter::Output text;
    passes.write_text(text, "  ");
    flags.appendix("Passes:\n" + text.take());
  }

  Exit run() override {
    const Result<analysis::ShapeOptions> bindings = shapes_.options();
    if (!bindings) return Console{}.fail(bindings.error());
    saving_.models().read_ahead();
    edit::Simplified result;
    const auto change = [&](edit::Plan& plan) -> Status {
      const Status prepared =
          edit::apply(plan, {.freeze_weights = freeze_weights_, .dims = bindings->dims, .shapes = bindings->shapes});
      Result<edit::Simplified> simplified = prepared ? simplify(plan, options_) : prepared.error();
      if (!simplified) return simplified.error();
      result = *std::move(simplified);
      return done;
    };
    const bool output_is_taken = saving_.writes_standard_output();
    return saving_.run(path_, change, [&](Console& console) {
      exporter::Output aside;
      (json_ ? exporter::write_simplified_json : exporter::write_simplified_text)(
          output_is_taken ? aside : console.out(), result);
      std::fputs(aside.take().c_str(), stderr);
    });
  }

 private:
  std::string path_;
  edit::SimplifyOptions options_;
  bool freeze_weights_ = false;
  bool json_ = false;
  ShapeFlags shapes_;
  SaveFlags saving_;
};

}  // namespace

extern const CommandEntry simplify_command{"simplify", "Rewrite a model as an equivalent one with fewer nodes",
                                           "onnxlens simplify model.onnx -o small.onnx", make_command<Simplify>};

}  // namespace onnxlens::cli
