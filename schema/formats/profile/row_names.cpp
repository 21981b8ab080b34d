// How each runtime names the layers that it fuses, renames and inserts.
#include <algorithm>
#include <onnxlens/wire/parse.hpp>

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

/// One part of a fused layer's name, which may stand inside any number of `PWN(` and `)`.
void add_tensorrt_part(std::string_view part, ProfileRow& row) {
  while (part.starts_with("PWN(")) part.remove_prefix(4);
  for (auto surplus = std::ranges::count(part, ')') - std::ranges::count(part, '('); surplus > 0 && part.ends_with(')');
       --surplus)
    part.remove_suffix(1);
  const bool is_made_up = has_text(part, "(Unnamed Layer*") || part.starts_with("__my") || part.starts_with('[') ||
                          part.starts_with("ONNXTRT_");
  if (!part.empty() && !is_made_up) row.parts.emplace_back(part);
}

void explain_tensorrt(ProfileRow& row) {
  std::string_view name = row.name;
  row.inserted = name.starts_with("Reformatting CopyNode") || name.starts_with("reshape_before_") ||
                 name.starts_with("reshape_after_") || name.starts_with("copied_squeeze_after_") ||
                 name.starts_with("[trainStation") || name.ends_with(" copy") || name.ends_with("HostCopy]") ||
                 has_text(name, " input reformatter ") || has_text(name, " output reformatter ");
  if (row.inserted) return;
  constexpr std::string_view opening = "{ForeignNode[";
  if (const std::size_t dots = name.find("..."); name.starts_with(opening) && name.ends_with("]}")) {
    name = name.substr(opening.size(), name.size() - opening.size() - 2);
    if (dots != std::string_view::npos) {
      const std::string_view first = name.substr(0, dots - opening.size());
      const std::string_view last = name.substr(first.size() + 3);
      row.regions.push_back(
          {std::string{first.substr(0, first.find(" + "))}, std::string{last.substr(0, last.find(" + "))}});
      return;
    }
  }
  // Layers that run side by side are joined by " || ", and those of a pointwise fusion by ", ".
  while (!name.empty()) {
    const std::size_t end = std::min(name.find_first_of("+|,"), name.size());
    add_tensorrt_part(wire::trimmed(name.substr(0, end)), row);
    name.remove_prefix(std::min(end + 1, name.size()));
  }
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
