#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens::exporter {

struct NameGroup {
  std::string pattern;                 ///< `past_key_values.{0…31}.{key,value}`, or one name. Not yet `printable`.
  std::vector<std::uint32_t> members;  ///< Positions in the list of names, ascending.
};

/// Folds three or more names that differ in a number, and then such folds that differ in a word. A
/// pattern expands to exactly its members. Groups come in the order of their first members.
/// `kinds` is empty or has one entry for each name: only names of one kind, such as a shape, fold.
std::vector<NameGroup> fold_names(std::span<const std::string_view> names, std::span<const std::string> kinds = {});

/// For each path, a name for its picture that no other has: the file's name without its extension. Where those clash,
/// the extension stays (`m.onnx`, `m.xml`) or folders come in front (`v1-model`, `v2-model`). A path that repeats an
/// earlier one gets an empty name.
std::vector<std::string> picture_names(std::span<const std::string> paths);

}  // namespace onnxlens::exporter
