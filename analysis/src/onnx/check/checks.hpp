#pragma once

#include <onnxlens/analysis/check.hpp>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/hash.hpp>
#include <string_view>
#include <unordered_set>

#include "../../collector.hpp"
#include "imports.hpp"
#include "kinds.hpp"

// The parts of `check`. An error is what onnx.checker refuses, or data that does not fit its shape.
// What the standard forbids and onnx.checker lets pass is a warning.
namespace onnxlens::analysis::checks {

using namespace reporting;
using NameSet = std::unordered_set<std::string_view, wire::TextHash>;

struct Context {
  const schema::Model& model;
  const CheckOptions& options;
  Imports imports;
  Collector found;

  [[nodiscard]] std::int64_t ir_version() const {
    const std::int64_t stated = model.header().ir_version.value_or(0);
    return stated == 0 ? onnx::latest_ir_version() : stated;
  }
};

Result<Findings> check_onnx(const schema::Model& model, const CheckOptions& options);

void check_header(Context& context);
void check_graphs(Context& context);
void check_nodes(Context& context);
void check_tensors(Context& context);
Status check_functions(Context& context);
Status check_inferred(Context& context);

}  // namespace onnxlens::analysis::checks
