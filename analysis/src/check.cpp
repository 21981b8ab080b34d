#include <onnxlens/analysis/check.hpp>

#include "dialect.hpp"

namespace onnxlens::analysis {

Result<Findings> check(const schema::Model& model, const CheckOptions& options) {
  return dialect_of(model).check(model, options);
}

std::span<const FindingKind* const> check_kinds() {
  static const std::vector<const FindingKind*> kinds = [] {
    std::vector<const FindingKind*> all;
    for (const Dialect* const dialect : dialects)
      all.insert(all.end(), dialect->check_kinds.begin(), dialect->check_kinds.end());
    return all;
  }();
  return kinds;
}

}  // namespace onnxlens::analysis
