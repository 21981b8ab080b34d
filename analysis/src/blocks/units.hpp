#pragma once

#include <cstdint>
#include <onnxlens/wire/lists.hpp>
#include <span>
#include <vector>

#include "tree.hpp"

namespace onnxlens::analysis::blocks {

/// Blocks of one scope and the edges of the trunk between them. Each unit comes after those that feed it.
struct Units {
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  /// `no<BlockId>` stands for something outside, where data comes from or goes to.
  BlockList blocks;
  wire::Lists<std::uint32_t> before;
  wire::Lists<std::uint32_t> after;

  /// `edges` may come in any order and more than once. Those from a unit to itself are dropped.
  Units(BlockList list, std::vector<ChildEdge> edges);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(blocks.size()); }
  [[nodiscard]] bool is_outside(std::uint32_t unit) const { return !exists(blocks[unit]); }

  /// The longest runs in which each unit feeds just the next, and the next reads no other.
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> chains() const;
};

/// The blocks of a scope, split where only side edges join them.
struct Trunks {
  std::vector<Units> parts;
  std::vector<bool> feeds_aside;  ///< For each part: it feeds another, by side edges.
};

/// Sets aside the edges that hide a model's structure: those of a mask, table or memory to many
/// distant layers, and those from the middle of the model to the cheap operators before an output.
/// `fused` is as `fuse_formulas` gives it.
Trunks find_trunks(const BlockTree& tree, ScopeId scope, const IdVector<VertexId, BlockId>& fused);

}  // namespace onnxlens::analysis::blocks
