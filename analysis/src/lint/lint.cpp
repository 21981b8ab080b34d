#include <algorithm>
#include <onnxlens/analysis/check.hpp>
#include <onnxlens/analysis/failing_nodes.hpp>
#include <onnxlens/analysis/lint.hpp>

#include "../dialect.hpp"
#include "context.hpp"

namespace onnxlens::analysis {
namespace {

/// Each item may hold several codes, with commas between.
Result<std::vector<const FindingKind*>> lint_kinds_named(std::span<const std::string> items) {
  std::vector<const FindingKind*> named;
  for (const std::string& item : items) {
    std::string codes = lower_case(item);
    std::ranges::replace(codes, '_', '-');
    for (const std::string_view code : words_in(codes, ", ")) {
      const auto found = std::ranges::find(lint_kinds(), code, &FindingKind::code);
      if (found == lint_kinds().end()) {
        return Error{ErrorKind::usage,
                     concat("lint has no code ", reporting::quote(code), "; it has ",
                            join(lint_kinds(), ", ", [](const FindingKind* kind) { return kind->code; }))};
      }
      named.push_back(*found);
    }
  }
  return named;
}

void lint_failing_node(lints::Context& context) {
  const std::span<const Contradiction> all = context.shapes.contradictions();
  const auto found = std::ranges::find_if(all, fails_every_run);
  if (found == all.end()) return;
  std::string message = concat(reporting::node_label(context.model, found->node), ": ", found->message);
  context.report({&lints::kinds::invalid_model, std::move(message), {found->node}});
}

/// Missing external files are left out: a model without its weights can be linted.
void lint_validity(lints::Context& context) {
  const Result<Findings> findings = check(context.model, {.external_files = false, .max_per_code = 1});
  if (!findings || findings->ok()) return lint_failing_node(context);
  Finding first = findings->list.front();
  const std::uint64_t errors = findings->count(Severity::error);
  first.kind = &lints::kinds::invalid_model;
  first.count = errors;
  if (errors > 1) append(first.message, ", and ", counted(errors - 1, "more error"));
  context.report(std::move(first));
}

}  // namespace

Result<Findings> lint(const schema::Model& model, const Shapes& shapes, const LintOptions& options) {
  Result<std::vector<const FindingKind*>> ignored = lint_kinds_named(options.ignore);
  if (!ignored) return ignored.error();
  lints::Context context{model, shapes, options, *std::move(ignored)};
  if (const Status linted = dialect_of(model).lint(context); !linted) return linted.error();
  for (const Target& target : options.targets) lint_target(context, target);
  lint_intake(context);
  lint_unused(context);
  lint_precision(context);
  lint_shapes(context);
  if (context.wants(lints::kinds::invalid_model)) lint_validity(context);
  return std::move(context).finish();
}

std::span<const FindingKind* const> lint_kinds() { return lints::kinds::all; }

}  // namespace onnxlens::analysis
