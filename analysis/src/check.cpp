#include <onnxlens/analysis/check.hpp>

#include "dialect.hpp"
#include "onnx/check/kinds.hpp"
#include "openvino/check/kinds.hpp"

namespace onnxlens::analysis {

Result<Findings> check(const schema::Model& model, const CheckOptions& options) {
  return dialect_of(model).check(model, options);
}

std::span<const FindingKind* const> check_kinds() {
  static const std::vector<const FindingKind*> kinds = [] {
    std::vector<const FindingKind*> all{checks::kinds::all.begin(), checks::kinds::all.end()};
    all.insert(all.end(), openvino::kinds::all.begin(), openvino::kinds::all.end());
    return all;
  }();
  return kinds;
}

}  // namespace onnxlens::analysis
