#include "units.hpp"

#include <algorithm>

namespace onnxlens::analysis::blocks {

Units::Units(BlockList list, std::vector<ChildEdge> edges) : blocks(std::move(list)) {
  std::erase_if(edges, [](const ChildEdge& edge) { return edge.first == edge.second; });
  // Nested skips rise and then fall, which is the worst case of `std::sort`.
  if (!std::ranges::is_sorted(edges)) std::ranges::stable_sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  before = {blocks.size(), [&](auto add) {
              for (const auto& [from, to] : edges) add(to, from);
            }};
  after = {blocks.size(), [&](auto add) {
             for (const auto& [from, to] : edges) add(from, to);
           }};
}

std::vector<std::vector<std::uint32_t>> Units::chains() const {
  const auto leads_on = [&](std::uint32_t unit) {
    return !is_outside(unit) && after[unit].size() == 1 && before[after[unit][0]].size() == 1 &&
           !is_outside(after[unit][0]);
  };
  std::vector<std::vector<std::uint32_t>> found;
  for (std::uint32_t head = 0; head < size(); ++head) {
    if (is_outside(head) || (before[head].size() == 1 && leads_on(before[head][0]))) continue;
    std::vector<std::uint32_t>& chain = found.emplace_back(1, head);
    while (leads_on(chain.back())) chain.push_back(after[chain.back()][0]);
  }
  return found;
}

}  // namespace onnxlens::analysis::blocks
