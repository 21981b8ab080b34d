#pragma once

#include <cstdint>
#include <onnxlens/wire/id_table.hpp>
#include <vector>

namespace onnxlens::analysis::diff {

/// What to do with items that share a key with others on their own side.
enum class Ties : std::uint8_t { skip, in_order };

/// Calls `use(a, b)` for the items of two lists that have equal keys, in the order of the first list.
/// A key is a hash; 0 leaves the item out.
template <class KeyA, class KeyB, class Use>
void pair_by_key(std::size_t count_a, KeyA key_a, std::size_t count_b, KeyB key_b, Ties ties, Use use) {
  constexpr std::uint32_t absent = wire::IdTable::absent;
  struct Group {
    std::uint64_t key;
    std::uint32_t first_b = absent;
    std::uint32_t members = 0;
  };
  wire::IdTable table;
  std::vector<Group> groups;
  std::vector<std::uint32_t> next_b(count_b);
  for (auto b = static_cast<std::uint32_t>(count_b); b-- > 0;) {
    const std::uint64_t key = key_b(b);
    if (key == 0) continue;
    std::uint32_t& id = table.claim(key, [&](std::uint32_t each) { return groups[each].key == key; });
    if (id == absent) {
      id = static_cast<std::uint32_t>(groups.size());
      groups.push_back({key});
    }
    next_b[b] = groups[id].first_b;
    groups[id].first_b = b;
    ++groups[id].members;
  }
  if (groups.empty()) return;

  std::vector<std::uint32_t> group_of(count_a);
  for (std::uint32_t a = 0; a < count_a; ++a) {
    const std::uint64_t key = key_a(a);
    group_of[a] = key == 0 ? absent : table.find(key, [&](std::uint32_t each) { return groups[each].key == key; });
    if (group_of[a] != absent) ++groups[group_of[a]].members;
  }
  for (std::uint32_t a = 0; a < count_a; ++a) {
    if (group_of[a] == absent) continue;
    Group& group = groups[group_of[a]];
    if (group.first_b == absent || (ties == Ties::skip && group.members != 2)) continue;
    const std::uint32_t b = group.first_b;
    group.first_b = next_b[b];
    use(a, b);
  }
}

}  // namespace onnxlens::analysis::diff
