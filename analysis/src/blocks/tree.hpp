#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <onnxlens/analysis/blocks.hpp>
#include <span>
#include <vector>

namespace onnxlens::analysis {

using BlockList = std::vector<BlockId>;
using BlockSpan = std::span<const BlockId>;

inline std::uint32_t layers_in(const Blocks& blocks, BlockSpan list) {
  std::uint32_t layers = 0;
  for (const BlockId id : list) layers += blocks[id].layers;
  return layers;
}

inline BlockList joined(std::span<const BlockList> lists) {
  BlockList all;
  for (const BlockList& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

inline bool is_one_box(const Block& block) {
  return block.kind == BlockKind::fused || (block.kind == BlockKind::op && block.children.empty());
}

/// `Blocks` while it is being built, from the leaves up.
class BlockTree {
 public:
  /// Gives each selected vertex its block.
  BlockTree(Blocks& blocks, const BlockOptions& options);

  [[nodiscard]] const Blocks& blocks() const { return blocks_; }
  [[nodiscard]] const Network& network() const { return blocks_.network(); }
  [[nodiscard]] const DataGraph& graph() const { return network().graph(); }
  /// Adding a block ends the life of such a reference.
  Block& operator[](BlockId id) { return blocks_.blocks_[id]; }

  /// A new parent of `children`, which must not be empty.
  BlockId add(BlockKind kind, Idiom idiom, BlockList children);
  /// One block for a list: a group, unless the list has one block.
  BlockId as_one(BlockList list) {
    return list.size() == 1 ? list[0] : add(BlockKind::group, Idiom::none, std::move(list));
  }
  /// Makes `inside` the children of a holder's block.
  void fill(BlockId holder, BlockList inside);
  /// Sets the root and every block's parent.
  void finish(BlockList top);

  [[nodiscard]] std::size_t most_children() const { return most_children_; }

  /// The module to group a block by: none for an auxiliary one, or once the budget is spent.
  std::string_view module(BlockId id) {
    return spend(blocks_[id].operators / 4) && !blocks_[id].is_auxiliary ? blocks_.module(id) : std::string_view{};
  }

  /// Equal for copies; cheap, but blind to wiring.
  [[nodiscard]] std::uint64_t hash(BlockId id) const { return notes_[id].hash; }
  [[nodiscard]] bool has_repeat(BlockId id) const { return notes_[id].has_repeat; }

  /// A loose group holds its children together only until repeats are found.
  [[nodiscard]] bool is_loose(BlockId id) const { return notes_[id].is_loose; }
  void loosen(BlockId id) { notes_[id].is_loose = true; }

  struct Copies {
    std::size_t count = 1;
    bool are_parallel = true;
    bool share_sources = true;  ///< They read the same vertices, the model's inputs aside.
    bool is_tapped = false;     ///< A layer outside the copies reads the first.
  };
  /// How many of the runs of `period` blocks at the start of `list` are true copies of the first,
  /// each wired to the one before in the same way.
  Copies count_copies(std::span<const BlockId> list, std::size_t period);

  /// Takes from the budget of work, and returns whether there was any left. Without it, blocks stay coarser.
  bool spend(std::size_t work) {
    budget_ -= std::min(budget_, work);
    return budget_ > 0;
  }

 private:
  struct Notes {
    std::uint64_t hash = 0;
    bool has_repeat = false;
    bool is_loose = false;
  };

  void add_leaf(VertexId vertex, std::uint64_t distinction);
  void restore_modules();
  void count_in(BlockId parent, BlockId child);

  Blocks& blocks_;
  IdVector<BlockId, Notes> notes_;
  std::size_t most_children_;
  std::size_t budget_;
};

}  // namespace onnxlens::analysis
