// What makes blocks copies of one another: each vertex has a twin with the same signature, fed in the same way.
#include <algorithm>
#include <bit>
#include <onnxlens/wire/hash.hpp>
#include <utility>

#include "tree.hpp"

namespace onnxlens::analysis {
namespace {

using wire::hash_mix;

/// Colours each vertex of a copy by its signature and the colours of its sources within the copy.
struct Colouring {
  const Blocks& blocks;
  const IdVector<VertexId, std::uint64_t>& signatures;
  IdVector<VertexId, std::uint64_t>& colours;
  IdVector<VertexId, std::uint32_t>& stamps;
  std::vector<VertexId> vertices{};
  std::vector<std::pair<std::pair<VertexId, ValueId>, std::uint64_t>> entries{};

  /// Leaves `stamp` on the vertices, and returns a hash that is equal for copies.
  std::uint64_t paint(std::span<const BlockId> copy, std::uint32_t stamp) {
    vertices.clear();
    for (const BlockId block : copy)
      blocks.for_each_vertex(block, [&](VertexId vertex) { vertices.push_back(vertex); });
    std::ranges::sort(vertices);
    std::uint64_t sum = 0;
    for (const VertexId vertex : vertices) {
      std::uint64_t sources = 0;
      for (const Use& use : blocks.network().graph().uses(vertex))
        sources += hash_mix(stamps[use.source] == stamp ? colours[use.source] : 0, use.port);
      stamps[vertex] = stamp;
      sum += colours[vertex] = hash_mix(signatures[vertex], sources);
    }
    return sum + entry_pattern(stamp);
  }

  /// Which inputs of the copy are one value: self-attention and cross-attention differ only in this.
  std::uint64_t entry_pattern(std::uint32_t stamp) {
    entries.clear();
    for (const VertexId vertex : vertices) {
      for (const Use& use : blocks.network().graph().uses(vertex)) {
        if (stamps[use.source] != stamp)
          entries.emplace_back(std::pair{use.source, use.value}, hash_mix(colours[vertex], use.port));
      }
    }
    std::ranges::sort(entries);
    std::uint64_t sum = 0;
    std::uint64_t readers = 0;
    for (std::size_t at = 0; at < entries.size(); ++at) {
      readers += entries[at].second;
      if (at + 1 == entries.size() || entries[at + 1].first != entries[at].first)
        sum += hash_mix(1, std::exchange(readers, 0));
    }
    return sum;
  }

  /// The vertices outside the copy just painted that it reads, as a hash.
  [[nodiscard]] std::uint64_t sources(std::uint32_t stamp) const {
    const DataGraph& graph = blocks.network().graph();
    std::uint64_t sum = 0;
    for (const VertexId vertex : vertices) {
      for (const Use& use : graph.uses(vertex)) {
        if (stamps[use.source] != stamp && graph[use.source].kind == VertexKind::node)
          sum += hash_mix(0, to_index(use.source));
      }
    }
    return sum;
  }

  /// How the copy just painted is wired to those since `first_stamp`; 0 if it is not.
  [[nodiscard]] std::uint64_t links(std::uint32_t first_stamp, std::uint32_t stamp) const {
    std::uint64_t sum = 0;
    for (const VertexId vertex : vertices) {
      for (const Use& use : blocks.network().graph().uses(vertex)) {
        const std::uint32_t from = stamps[use.source];
        if (first_stamp <= from && from < stamp)
          sum += hash_mix(hash_mix(colours[vertex], colours[use.source]), std::uint64_t{stamp - from} << 32 | use.port);
      }
    }
    return sum;
  }
};

std::uint64_t differing_axes(DimList a, DimList b) {
  if (a.size() != b.size() || a.size() >= 64) return ~std::uint64_t{0};
  std::uint64_t axes = 0;
  for (std::size_t at = 0; at < a.size(); ++at) axes |= a[at] != b[at] ? std::uint64_t{1} << at : 0;
  return axes;
}

}  // namespace

BlockTree::Copies BlockTree::count_copies(std::span<const BlockId> list, std::size_t period) {
  Colouring colouring{blocks_, blocks_.signatures_, blocks_.scratch_, blocks_.stamps_};
  const std::uint32_t first_stamp = ++blocks_.stamp_;
  const std::uint64_t colour = colouring.paint(list.first(period), first_stamp);
  const std::vector<VertexId> first = colouring.vertices;
  const std::uint64_t sources = colouring.sources(first_stamp);
  Copies copies;
  for (std::uint64_t links = 0; (copies.count + 1) * period <= list.size() && spend(colouring.vertices.size());
       ++copies.count) {
    const std::uint32_t stamp = ++blocks_.stamp_;
    if (colouring.paint(list.subspan(copies.count * period, period), stamp) != colour) break;
    if (copies.count == 1) links = colouring.links(first_stamp, stamp);
    if (copies.count > 1 && colouring.links(first_stamp, stamp) != links) break;
    copies.are_parallel = links == 0;
    if (copies.are_parallel) copies.share_sources &= colouring.sources(stamp) == sources;
  }
  const auto is_outer_layer = [&](VertexId reader) {
    return blocks_.stamps_[reader] < first_stamp && exists(blocks_.block_of(reader)) &&
           !blocks_[blocks_.block_of(reader)].is_plumbing;
  };
  copies.is_tapped = std::ranges::any_of(
      first, [&](VertexId vertex) { return std::ranges::any_of(graph().readers(vertex), is_outer_layer); });
  return copies;
}

std::vector<std::pair<VertexId, VertexId>> Blocks::twins(BlockId repeat) const {
  Colouring colouring{*this, signatures_, scratch_, stamps_};
  std::vector<VertexId> first;
  std::vector<std::pair<VertexId, VertexId>> pairs;
  pairs.reserve(blocks_[repeat].operators);
  for (const BlockId& copy : blocks_[repeat].children) {
    colouring.paint({&copy, 1}, ++stamp_);
    std::ranges::sort(colouring.vertices, {}, [&](VertexId vertex) { return std::pair{scratch_[vertex], vertex}; });
    for (std::size_t at = 0; at < std::min(first.size(), colouring.vertices.size()); ++at)
      pairs.emplace_back(colouring.vertices[at], first[at]);
    if (first.empty()) first = colouring.vertices;
  }
  return pairs;
}

std::uint64_t Blocks::varying_axes(VertexId vertex) const {
  if (varying_axes_.empty()) {
    varying_axes_.resize(leaves_.size());
    find_varying_axes(root_);
  }
  return varying_axes_[vertex];
}

void Blocks::find_varying_axes(BlockId id) const {
  const Block& block = blocks_[id];
  if (block.kind != BlockKind::repeat) {
    for (const BlockId child : block.children) find_varying_axes(child);
    return;
  }
  // Shapes are interned, so a sum of their places tells quickly that there is nothing to find.
  const auto sum_of_shapes = [&](BlockId copy) {
    std::uint64_t sum = 0;
    for_each_vertex(copy, [&](VertexId vertex) {
      sum += hash_mix(signatures_[vertex], std::bit_cast<std::uintptr_t>(network_->output(vertex).shape.data()));
    });
    return sum;
  };
  const std::uint64_t first = sum_of_shapes(block.children[0]);
  const auto differs = [&](BlockId copy) { return sum_of_shapes(copy) != first; };
  // An outer repeat may have left its findings on the later copies of this one.
  bool has_findings = false;
  for_each_vertex(id, [&](VertexId vertex) { has_findings |= varying_axes_[vertex] != 0; });
  if (has_findings || std::ranges::any_of(block.children, differs)) {
    for (const auto& [vertex, twin] : twins(id))
      varying_axes_[twin] |=
          varying_axes_[vertex] | differing_axes(network_->output(vertex).shape, network_->output(twin).shape);
  }
  find_varying_axes(block.children[0]);
}

}  // namespace onnxlens::analysis
