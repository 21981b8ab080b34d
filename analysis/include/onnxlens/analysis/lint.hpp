#pragma once

#include <cstdint>
#include <onnxlens/analysis/findings.hpp>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/analysis/target.hpp>
#include <onnxlens/schema/model.hpp>
#include <span>
#include <string>
#include <vector>

namespace onnxlens::analysis {

struct LintOptions {
  std::vector<Target> targets{};
  /// Codes to leave out, in any letter case. An unknown one is a `usage` error.
  std::vector<std::string> ignore{};
  /// The most findings of one kind to list. The rest are counted.
  std::uint32_t max_per_code = 100;
};

/// Advice on deploying a model, with like findings grouped. It reads weights only as far as it takes to
/// tell them apart. Messages quote `shapes`, so infer those without `external_values` for a stranger's file.
Result<Findings> lint(const schema::Model& model, const Shapes& shapes, const LintOptions& options = {});

/// Everything that `lint` can report.
std::span<const FindingKind* const> lint_kinds();

}  // namespace onnxlens::analysis
