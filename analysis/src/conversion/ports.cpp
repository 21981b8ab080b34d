#include <algorithm>
#include <onnxlens/wire/hash.hpp>
#include <unordered_map>

#include "parts.hpp"

namespace onnxlens::analysis::conversion {
namespace {

/// -1 for a dynamic dimension.
schema::Sizes fixed_sizes(std::span<const schema::Dimension> shape) {
  schema::Sizes sizes;
  for (const schema::Dimension& dimension : shape) sizes.push_back(dimension.is_fixed() ? *dimension.size : -1);
  return sizes;
}

void compare_shapes(std::span<const schema::Dimension> before, std::span<const schema::Dimension> after, End end,
                    std::vector<PortChange>& changes) {
  const auto note = [&](PortChange change) {
    if (std::ranges::count(changes, change) == 0) changes.push_back(change);
  };
  if (before.size() != after.size()) return note(PortChange::shape);
  const schema::Sizes old_sizes = fixed_sizes(before);
  const schema::Sizes new_sizes = fixed_sizes(after);
  if (!std::ranges::equal(old_sizes, new_sizes) && std::ranges::is_permutation(old_sizes, new_sizes))
    return note(PortChange::axes_reordered);
  for (std::size_t axis = 0; axis < before.size(); ++axis) {
    if (old_sizes[axis] == new_sizes[axis] && !after[axis].is_bounded()) continue;
    if (after[axis].is_fixed()) note(before[axis].is_fixed() ? PortChange::shape : PortChange::dynamic_lost);
    // An output that the converter cannot work out is none the worse for it.
    if (!after[axis].is_fixed() && end == End::input)
      note(before[axis].is_fixed() ? PortChange::made_dynamic : PortChange::dynamic_bounded);
  }
}

void compare_port(const Port& before, const Port& after, End end, std::vector<PortChange>& changes) {
  const schema::Type& old_type = before.declared.type;
  const schema::Type& new_type = after.declared.type;
  if (old_type.kind != new_type.kind || old_type.element != new_type.element) changes.push_back(PortChange::type);
  if (old_type.shape && new_type.shape) compare_shapes(*old_type.shape, *new_type.shape, end, changes);
  if (!old_type.shape && new_type.shape && end == End::input) changes.push_back(PortChange::dynamic_lost);
  const bool has_other_layout = before.layout != ImageLayout::unknown &&
                                after.layout_text() == (before.layout == ImageLayout::nchw ? "NHWC" : "NCHW");
  if (has_other_layout && std::ranges::count(changes, PortChange::axes_reordered) == 0) {
    std::erase(changes, PortChange::shape);
    changes.push_back(PortChange::axes_reordered);
  }
}

}  // namespace

std::vector<PortPair> pair_ports(std::span<const Port> source, std::span<const Port> converted, End end) {
  std::unordered_map<std::string_view, std::size_t, wire::TextHash> by_name;
  for (std::size_t at = 0; at < converted.size(); ++at) {
    by_name.try_emplace(converted[at].declared.name, at);
    for (const std::string& name : converted[at].other_names) by_name.try_emplace(name, at);
  }
  std::vector<PortPair> pairs;
  std::vector<bool> is_paired(converted.size());
  for (std::size_t at = 0; at < source.size(); ++at) {
    const auto twin = by_name.find(source[at].declared.name);
    pairs.push_back({at, twin == by_name.end() ? std::nullopt : std::optional{twin->second}});
    if (twin != by_name.end()) is_paired[twin->second] = true;
  }
  std::vector<std::size_t> left;
  for (std::size_t at = converted.size(); at-- > 0;) {
    if (!is_paired[at]) left.push_back(at);
  }
  // With as many left on each side, they are taken for each other in order.
  const bool are_renamed =
      std::ranges::count_if(pairs, [](const PortPair& pair) { return !pair.converted; }) == std::ssize(left);
  for (PortPair& pair : pairs) {
    if (!pair.converted) pair.changes.push_back(are_renamed ? PortChange::renamed : PortChange::removed);
    if (!pair.converted && are_renamed) {
      pair.converted = left.back();
      left.pop_back();
    }
    if (!pair.converted) continue;
    if (source.size() == converted.size() && pair.source != pair.converted) pair.changes.push_back(PortChange::moved);
    compare_port(source[*pair.source], converted[*pair.converted], end, pair.changes);
  }
  for (; !left.empty(); left.pop_back()) pairs.push_back({std::nullopt, left.back(), {PortChange::added}});
  return pairs;
}

}  // namespace onnxlens::analysis::conversion
