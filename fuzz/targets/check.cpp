// `check`, `check --full`, `lint` and what they print.
#include <onnxlens/analysis/check.hpp>
#include <onnxlens/analysis/lint.hpp>
#include <onnxlens/export/finding_report.hpp>

#include "../support/target.hpp"

namespace onnxlens::fuzz {
namespace {

void print(const schema::Model& model, const analysis::Findings& findings) {
  const exporter::FindingReport report{.file = "m.onnx", .model = model, .findings = findings, .gives_verdict = true};
  require_json(written([&](exporter::Output& out) { report.write_json(out); }));
  require_printable(written([&](exporter::Output& out) { report.write_text(out); }));
}

/// A built-in list, or the model's doc string read as a user's own.
std::vector<analysis::Target> choose_targets(const schema::Model& model, Random& random) {
  static const std::vector<analysis::Target> builtin = [] {
    std::vector<analysis::Target> all;
    for (const std::string_view name : analysis::builtin_target_names())
      all.push_back(*analysis::load_target(std::string{name}));
    return all;
  }();
  if (const Result<analysis::Target> own = analysis::parse_target(model.header().doc, "own")) return {*own};
  return random.percent(15) ? std::vector{random.among(builtin)} : std::vector<analysis::Target>{};
}

void lint(const schema::Model& model) {
  const Result<analysis::Shapes> shapes = analysis::infer_shapes(model, {.external_values = false});
  if (!shapes) return;
  Random random = choices_for(model);
  const Result<analysis::Findings> advice =
      analysis::lint(model, *shapes, {.targets = choose_targets(model, random), .max_per_code = 2});
  if (advice) print(model, *advice);
}

}  // namespace

const MutationMix mutation_mix{.bytes = 2, .growth = 30};

void run(std::string_view input) {
  const std::optional<schema::Model> model = open_model(input);
  if (!model) return;
  const Result<analysis::Findings> plain = analysis::check(*model, {.max_per_code = 1});
  const Result<analysis::Findings> full = analysis::check(*model, {.full = true, .max_per_code = 2});
  if (!full) return require(full.error().kind == ErrorKind::limit, "a check fails only at a limit");
  require(plain.ok() && (plain->ok() || !full->ok()), "the full check finds all that the plain one does");
  print(*model, *full);
  lint(*model);
}

}  // namespace onnxlens::fuzz
