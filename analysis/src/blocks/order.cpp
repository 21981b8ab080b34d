#include "order.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <utility>

#include "modules.hpp"
#include "units.hpp"

namespace onnxlens::analysis::blocks {
namespace {

using UnitOrder = std::vector<std::uint32_t>;

/// Of the units whose sources have had their turn, the one that is due first goes next.
UnitOrder order_by(const Units& units, std::span<const VertexId> due, bool follows_chains) {
  using Entry = std::pair<VertexId, std::uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
  std::vector<std::size_t> waiting(units.size());
  for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
    waiting[unit] = units.before[unit].size();
    if (waiting[unit] == 0) ready.emplace(due[unit], unit);
  }
  UnitOrder order;
  while (!ready.empty()) {
    const std::uint32_t unit = ready.top().second;
    ready.pop();
    order.push_back(unit);
    for (const std::uint32_t reader : units.after[unit]) {
      const bool goes_on = follows_chains && units.after[unit].size() == 1 && units.before[reader].size() == 1;
      if (--waiting[reader] == 0) ready.emplace(goes_on ? VertexId{0} : due[reader], reader);
    }
  }
  for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
    if (waiting[unit] > 0) order.push_back(unit);  // Side edges can close a cycle between blocks.
  }
  return order;
}

/// How much of their modules' paths the neighbours in a list share.
std::size_t cohesion(const UnitOrder& order, std::span<const std::string_view> modules) {
  std::size_t shared = 0;
  std::string_view before;
  for (const std::uint32_t unit : order) {
    if (!modules[unit].empty()) shared += common_module(std::exchange(before, modules[unit]), modules[unit]).size();
  }
  return shared;
}

/// Makes the blocks of each outermost module due together, when its last one is.
std::vector<VertexId> due_by_module(std::vector<VertexId> due, std::span<const std::string_view> modules) {
  const std::size_t common = shared_module(modules).size();
  const auto key_of = [&](std::size_t unit) {
    return modules[unit].substr(0, part_end(modules[unit], common == 0 ? 0 : common + 1));
  };
  std::map<std::string_view, VertexId> ends;
  for (std::size_t unit = 0; unit < due.size(); ++unit) ends[key_of(unit)] = std::max(ends[key_of(unit)], due[unit]);
  for (std::size_t unit = 0; unit < due.size(); ++unit) {
    if (modules[unit].size() > common) due[unit] = ends[key_of(unit)];
  }
  return due;
}

}  // namespace

BlockList in_flow_order(BlockTree& tree, BlockSpan list) {
  const Units units{{list.begin(), list.end()}, tree.blocks().edges_among(list)};
  std::vector<VertexId> due;
  std::vector<std::string_view> modules;
  for (const BlockId id : list) {
    due.push_back(tree[id].last);
    modules.push_back(tree.module(id));
  }
  UnitOrder best = order_by(units, due, true);
  const auto weigh = [&](UnitOrder order) {
    if (cohesion(order, modules) > cohesion(best, modules)) best = std::move(order);
  };
  if (!std::ranges::all_of(modules, &std::string_view::empty)) {
    weigh(order_by(units, due, false));
    // A mask that several modules read must not come to stand in the middle of one.
    for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
      if (tree[list[unit]].is_auxiliary) due[unit] = VertexId{0};
    }
    weigh(order_by(units, due_by_module(std::move(due), modules), false));
  }
  BlockList ordered;
  for (const std::uint32_t unit : best) ordered.push_back(list[unit]);
  return ordered;
}

}  // namespace onnxlens::analysis::blocks
