#pragma once

#include <onnxlens/analysis/simplified.hpp>
#include <onnxlens/edit/plan.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens::edit {

struct PassInfo {
  std::string_view name;
  std::string_view summary;
};

/// In the order in which they run.
std::vector<PassInfo> all_passes();

struct SimplifyOptions {
  std::vector<std::string> passes{};  ///< Empty means all.
  std::vector<std::string> skip{};
};

using analysis::PassCount;
using analysis::Simplified;
using analysis::Tally;

/// Rewrites the graphs until no pass applies. The result computes the same, but for rounding, on the inputs
/// that the model runs on; it has the same inputs and outputs, and is no larger. Fails with `usage` for an
/// unknown pass, and with `failed` for a graph that has a cycle or a name that is undefined or written twice.
Result<Simplified> simplify(Plan& plan, const SimplifyOptions& options = {});

}  // namespace onnxlens::edit
