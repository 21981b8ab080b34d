// Finds what the files hold besides the model: gaps in external data, and functions that nothing calls.
#include <algorithm>
#include <map>
#include <onnxlens/schema/own_files.hpp>
#include <onnxlens/wire/checked.hpp>

#include "context.hpp"

namespace onnxlens::analysis::lints {
namespace {

/// Writers start a tensor at a multiple of a page or of 64 KiB, so that it can be mapped.
bool is_padding(std::uint64_t start, std::uint64_t end) {
  const std::uint64_t alignment = std::min<std::uint64_t>(end & (~end + 1), 64 << 10);
  return end - start < alignment;
}

/// For each external file that is there, the bytes that belong to no tensor and are not padding.
std::vector<std::pair<std::string_view, std::uint64_t>> find_unclaimed_bytes(const schema::Model& model) {
  std::map<std::string_view, std::vector<std::pair<std::uint64_t, std::uint64_t>>> files;
  for (const TensorId id : model.tensors()) {
    const schema::Tensor tensor = model.tensor(id);
    if (tensor.storage != schema::Storage::external) continue;
    const schema::ExternalRange& range = tensor.external;
    const std::uint64_t length = range.length.value_or(tensor.bytes().value_or(UINT64_MAX));
    files[schema::plain_location(range.location)].emplace_back(range.offset,
                                                               wire::saturating_add(range.offset, length));
  }
  std::vector<std::pair<std::string_view, std::uint64_t>> unclaimed;
  int failures_left = 1000;  // Each look costs system calls.
  for (auto& [location, ranges] : files) {
    const Result<std::uint64_t> size = model.external_files().size(location);
    if (!size && --failures_left == 0) break;
    if (!size) continue;
    ranges.emplace_back(*size, *size);
    std::ranges::sort(ranges);
    std::uint64_t covered = 0;
    std::uint64_t gaps = 0;
    for (const auto& [start, end] : ranges) {
      if (covered < start && start <= *size && (start == *size || !is_padding(covered, start))) gaps += start - covered;
      covered = std::max(covered, end);
    }
    unclaimed.emplace_back(location, gaps);
  }
  return unclaimed;
}

}  // namespace

void lint_unused_bytes(Context& context) {
  const schema::Model& model = context.model;
  for (const auto& [location, bytes] : find_unclaimed_bytes(model))
    context.report_unused_bytes(bytes, concat("of ", clipped(location), " outside this model's tensors"));

  std::vector<FunctionId> uncalled;
  for (const FunctionId id : model.functions()) {
    if (!context.is_live(model.function(id).body)) uncalled.push_back(id);
  }
  if (uncalled.empty()) return;
  const std::string names =
      first_few(uncalled, uncalled.size(), 3, [&](FunctionId id) { return function_label(model.function(id)); });
  context.report({.kind = &kinds::unused_bytes,
                  .message = concat(counted(uncalled.size(), "function"), " that no output depends on: ", names),
                  .count = uncalled.size(),
                  .fix = simplify_with("eliminate_dead_nodes")});
}

}  // namespace onnxlens::analysis::lints
