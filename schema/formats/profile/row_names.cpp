// How each runtime names the layers that it fuses, renames and inserts.
#include <algorithm>
#include <array>
#include <onnxlens/wire/parse.hpp>
#include <onnxlens/wire/words.hpp>

#include "readers.hpp"

namespace onnxlens::schema::profiles {
namespace {

bool has_text(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

void explain_openvino(ProfileRow& row) {
  row.inserted = wire::lists_word("Reorder reorder", row.op);
  if (!row.inserted) row.parts.push_back(row.name);
}

/// A fusion appends "/…Fusion" to the name of one of its nodes, which leaves only that if they have none.
bool is_nameless_fusion(std::string_view name) {
  if (name.ends_with('/')) name.remove_suffix(1);
  return name.rfind('/') == 0 && name.ends_with("Fusion");
}

void explain_onnx_runtime(ProfileRow& row) {
  // A name that the optimiser has used before gets this tail and a number. A model's own names may hold it too.
  const std::string_view name = std::string_view{row.name}.substr(0, row.name.rfind("_token_"));
  const bool is_made_up = name == row.op || (name == "Memcpy" && row.op.starts_with(name));
  row.inserted = wire::lists_word("ReorderInput ReorderOutput MemcpyFromHost MemcpyToHost", row.op) ||
                 name.starts_with("InsertedPrecisionFreeCast_") ||
                 (row.op == "Transpose" && is_made_up && name != row.name);
  if (row.inserted || (is_made_up && name != row.name)) return;
  const std::size_t start = name.starts_with("fused ") ? 6 : 0;
  if (!is_nameless_fusion(name.substr(start))) row.parts.push_back(row.name.substr(start));
}

/// A change of shape or layout that TensorRT adds, and names after its neighbour.
bool is_tensorrt_copy(std::string_view name) {
  constexpr std::array<std::string_view, 9> starts{"Reformatting CopyNode", "reshape_before_",       "reshape_after_",
                                                   "shuffle_between_",      "shuffle_after_",        "squeeze_after_",
                                                   "copied_squeeze_after_", "unsqueeze_node_after_", "[trainStation"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

/// The kernels of the Myelin compiler end in "_myl", its region's number, "_" and their own.
std::string_view without_myelin_tail(std::string_view name) {
  const std::size_t tail = name.rfind("_myl");
  const bool is_numbered = tail != std::string_view::npos && tail + 4 < name.size() &&
                           name.find_first_not_of("0123456789_", tail + 4) == std::string_view::npos;
  return is_numbered ? name.substr(0, tail) : name;
}

/// One part of a fused layer's name, which may stand inside any number of `PWN(` and `)`. Empty if it is made up.
std::string_view tensorrt_part(std::string_view part) {
  while (part.starts_with("PWN(")) part.remove_prefix(4);
  for (auto surplus = std::ranges::count(part, ')') - std::ranges::count(part, '('); surplus > 0 && part.ends_with(')');
       --surplus)
    part.remove_suffix(1);
  const bool is_made_up = has_text(part, "(Unnamed Layer*") || has_text(part, "__myl") || has_text(part, "__mye") ||
                          part.starts_with("_gemm_mha") || part.starts_with('[') || part.starts_with("ONNXTRT_") ||
                          is_tensorrt_copy(part);
  return is_made_up ? std::string_view{} : without_myelin_tail(part);
}

/// Fused layers are joined by "+", those that run side by side by " || ", and those of a pointwise fusion by ", ".
std::vector<std::string> tensorrt_parts(std::string_view name) {
  std::vector<std::string> parts;
  for (const std::string_view word : words_in(name, "+|,")) {
    if (const std::string_view part = tensorrt_part(wire::trimmed(word)); !part.empty()) parts.emplace_back(part);
  }
  return parts;
}

void explain_tensorrt(ProfileRow& row) {
  std::string_view name = wire::trimmed(row.name);
  row.inserted = is_tensorrt_copy(name) || name.ends_with(" copy") || name.ends_with("HostCopy]") ||
                 has_text(name, " input reformatter ") || has_text(name, " output reformatter ");
  if (row.inserted) return;
  constexpr std::string_view opening = "{ForeignNode[";
  const bool is_foreign = name.starts_with(opening) && name.ends_with("]}");
  if (is_foreign) name = name.substr(opening.size(), name.size() - opening.size() - 2);
  const std::size_t dots = is_foreign ? name.find("...") : std::string_view::npos;
  if (dots == std::string_view::npos) {
    row.parts = tensorrt_parts(name);
    return;
  }
  // Either end may be a fusion itself.
  const std::vector<std::string> first = tensorrt_parts(name.substr(0, dots));
  const std::vector<std::string> last = tensorrt_parts(name.substr(dots + 3));
  if (!last.empty()) row.regions.push_back({first.empty() ? "" : first.front(), last.back()});
}

}  // namespace

void explain_name(ProfileKind kind, ProfileRow& row) {
  switch (kind) {
    case ProfileKind::openvino_counters:
    case ProfileKind::openvino_graph: return explain_openvino(row);
    case ProfileKind::onnx_runtime: return explain_onnx_runtime(row);
    case ProfileKind::tensorrt: return explain_tensorrt(row);
  }
}

}  // namespace onnxlens::schema::profiles
