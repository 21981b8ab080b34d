#pragma once

#include <cstdint>
#include <onnxlens/analysis/findings.hpp>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/error.hpp>
#include <span>

namespace onnxlens::analysis {

struct CheckOptions {
  /// Adds type constraints and shape contradictions, which need inference.
  bool full = false;
  /// False leaves the files of external data alone, for a model that is not in its place yet.
  bool external_files = true;
  /// The most findings of one kind to list. The rest are counted.
  std::uint32_t max_per_code = 100;
};

/// Whether a model is valid ONNX: `ok()` on the result. It reads no weights, and takes time in
/// proportion to the model's structure. It fails only if the model passes one of its `Limits`.
Result<Findings> check(const schema::Model& model, const CheckOptions& options = {});

/// Everything that `check` can report.
std::span<const FindingKind* const> check_kinds();

}  // namespace onnxlens::analysis
