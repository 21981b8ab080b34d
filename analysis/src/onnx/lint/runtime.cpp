// Says which releases of ONNX Runtime load the model.
#include <algorithm>
#include <array>

#include "rules.hpp"

namespace onnxlens::analysis::lints {
namespace {

/// The newest versions that a release of ONNX Runtime loads.
struct RuntimeRelease {
  std::string_view name;
  std::int64_t ir_version;
  std::int64_t opset;
  std::int64_t ml_opset;
};

// The releases that raised a version. docs/lint.md gives the sources.
constexpr std::array<RuntimeRelease, 16> runtime_releases{{
    {"1.0", 6, 11, 2},
    {"1.3", 7, 12, 2},
    {"1.6", 7, 13, 2},
    {"1.8", 7, 14, 2},
    {"1.9", 8, 15, 2},
    {"1.11", 8, 16, 2},
    {"1.12", 8, 17, 3},
    {"1.14", 8, 18, 3},
    {"1.15", 8, 19, 3},
    {"1.16", 9, 19, 3},
    {"1.17", 9, 20, 4},
    {"1.18", 10, 21, 4},
    {"1.21", 10, 22, 5},
    {"1.23", 11, 23, 5},
    {"1.24", 13, 25, 5},
    {"1.26", 13, 26, 5},
}};

}  // namespace

void lint_versions(Context& context) {
  const std::int64_t ir_version = context.model.header().ir_version.value_or(0);
  const std::optional<std::int64_t> opset = context.model.opset_version("");
  const std::optional<std::int64_t> ml_opset = context.model.opset_version("ai.onnx.ml");
  if (opset && *opset < 7) {
    const bool is_used =
        std::ranges::any_of(context.live_nodes(), [&](NodeId node) { return context.model.op(node).domain.empty(); });
    if (is_used) context.report({&kinds::old_opset, concat("the model is at opset ", *opset)});
  }
  const auto* const oldest = std::ranges::find_if(runtime_releases, [&](const RuntimeRelease& release) {
    return ir_version <= release.ir_version && opset.value_or(0) <= release.opset &&
           ml_opset.value_or(0) <= release.ml_opset;
  });
  const std::string versions = concat("IR version ", ir_version, opset ? concat(", opset ", *opset) : "",
                                      ml_opset ? concat(", ai.onnx.ml ", *ml_opset) : "");
  context.report({&kinds::runtime_version,
                  oldest == runtime_releases.end()
                      ? concat("no ONNX Runtime up to ", runtime_releases.back().name, " takes ", versions)
                      : concat("ONNX Runtime ", oldest->name, " or later takes ", versions)});
}

}  // namespace onnxlens::analysis::lints
