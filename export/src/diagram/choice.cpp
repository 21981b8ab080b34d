#include "choice.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <onnxlens/analysis/block_names.hpp>
#include <unordered_map>

#include "block_captions.hpp"

namespace onnxlens::exporter::drawing {
namespace {

using analysis::Block;
using analysis::BlockKind;
using analysis::Idiom;

class Chooser {
 public:
  Chooser(const Blocks& blocks, ExtentGuesser& guesser, BlockSet open, const BlockSet& shut)
      : blocks_(blocks), whole_(blocks[blocks.root()]), guesser_(guesser), open_(std::move(open)), shut_(shut) {}

  Choice choose(const Extent& room) {
    Choice choice{open_, {}};
    for (const BlockId id : open_) asked_for_.insert(copy_of(id).likeness);
    if (open_.empty()) find_sample();
    offer_inside({blocks_.root()});
    for (int turn = 0; turn < 400 && !candidates_.empty(); ++turn) {
      const bool wants_more = guesser_.guess(open_).boxes < fewest_boxes;
      const auto best =
          std::ranges::max_element(candidates_, {}, [&](const Candidate& each) { return priority(each); });
      const Candidate candidate = *best;
      candidates_.erase(best);
      const bool is_needed = holds_most(candidate);
      if (!is_needed && !wants_more && priority(candidate) < least_priority) break;
      open_.insert(candidate.id);
      // Guesses run a little long, and the sample is worth a try.
      const double leeway = to_sample_.contains(candidate.id) ? 60 : 0;
      if (is_needed || fits(guesser_.guess(open_), {room.length + leeway, room.breadth, room.boxes})) {
        if (is_needed) choice.needed.insert(candidate.id);
        if (!is_needed) choice.wanted.push_back(candidate.id);
        ++times_shown_[copy_of(candidate.id).likeness];
        offer_inside(candidate);
      } else {
        open_.erase(candidate.id);
      }
    }
    std::erase_if(choice.wanted, [&](BlockId id) { return is_lattice(id); });
    return choice;
  }

 private:
  static constexpr std::size_t fewest_boxes = 8;
  static constexpr double least_priority = 1e-4;

  struct Candidate {
    BlockId id;
    double copies = 1;  // By the repeats around it.
    int depth = 0;
    bool says_little = false;
  };

  [[nodiscard]] const Block& copy_of(BlockId id) const {
    return blocks_[blocks_[id].kind == BlockKind::repeat ? blocks_[id].children[0] : id];
  }

  /// Whether a block is what a paper would call the model's building block.
  [[nodiscard]] bool is_building_block(BlockId id) const {
    const Block& copy = copy_of(id);
    const bool is_layer = copy.idiom == Idiom::residual || copy.idiom == Idiom::branches ||
                          is_attention_layer(copy.idiom) ||
                          (blocks_[id].kind == BlockKind::repeat && copy.layers >= 4 && !is_tangle(copy));
    return copy.kind == BlockKind::group && (is_layer || blocks_[blocks_[id].parent].kind == BlockKind::similar);
  }

  /// Whether its inside has no figure: an unrolled recurrence, the routing of tokens to each expert, the
  /// collecting of all heads' results, or
  /// copies of a mesh that could only be cut into stretches.
  [[nodiscard]] bool is_tangle(const Block& block) const {
    const auto collects = [&](BlockId id) { return blocks_[id].role == analysis::Role::concat; };
    if (block.idiom == Idiom::post_processing && std::ranges::count_if(block.children, collects) >= 2) return true;
    if (block.idiom == Idiom::dispatch || block.idiom == Idiom::combine || block.idiom == Idiom::selective_scan)
      return true;
    if (block.idiom == Idiom::mixture_of_experts && block.operators > 40)
      return blocks_[block.children[0]].idiom != Idiom::router;
    const auto is_stretch = [&](BlockId id) {
      return blocks_[id].kind == BlockKind::group && blocks_[id].idiom == Idiom::none &&
             module_label(blocks_, id).empty();
    };
    const bool is_copy = exists(block.parent) && blocks_[block.parent].kind == BlockKind::repeat;
    if (is_copy && block.idiom == Idiom::none && std::ranges::count_if(block.children, is_stretch) >= 4 &&
        blocks_.edges_among(block.children).size() > block.children.size()) {
      return true;
    }
    std::size_t clutter = 0;
    for (const BlockId id : block.children) {
      const Block& child = blocks_[id];
      if (child.layers == 0 && child.idiom == Idiom::none && !child.is_auxiliary)
        clutter += child.kind == BlockKind::group ? 3 : 1;
    }
    return block.idiom == Idiom::residual && clutter >= 12;
  }

  /// The outermost closed block around a vertex; none for an input.
  [[nodiscard]] BlockId box_of(VertexId vertex) const {
    BlockId box = blocks_.block_of(vertex);
    for (BlockId id = box; exists(id) && id != blocks_.root(); id = blocks_[id].parent) {
      if (!open_.contains(id) && !opens_with_parent(blocks_, id)) box = id;
    }
    return box;
  }

  /// Whether it is a few closed blocks that each read many other boxes, so that opening it would mostly add
  /// lines that cross: the heads on all levels of a pyramid.
  [[nodiscard]] bool is_lattice(BlockId id) const {
    const Block& block = blocks_[id];
    if (block.kind != BlockKind::group || block.children.size() > 4) return false;
    return std::ranges::all_of(block.children, [&](BlockId child) {
      if (open_.contains(child)) return false;
      BlockSet sources;
      blocks_.for_each_vertex(child, [&](VertexId vertex) {
        for (const Use& use : blocks_.network().graph().uses(vertex)) sources.insert(box_of(use.source));
      });
      sources.erase(child);
      return sources.size() >= 4;
    });
  }

  /// Whether it is "layers.0" beside "layers ×5", which would be much the same picture again.
  [[nodiscard]] bool is_odd_copy(BlockId id) const {
    if (blocks_[id].kind != BlockKind::group) return false;
    return std::ranges::any_of(blocks_[blocks_[id].parent].children, [&](BlockId other) {
      if (blocks_[other].kind != BlockKind::repeat || !copy_of(other).attends) return false;
      if (is_attention_layer(blocks_[id].idiom) && blocks_[id].work.macs == copy_of(other).work.macs) return true;
      return module_label(blocks_, id).starts_with(module_label(blocks_, other) + '.');
    });
  }

  /// Whether it is one of several plain steps of a kind, such as those down or up a U-Net, and another is open.
  [[nodiscard]] bool has_open_peer(BlockId id) const {
    const auto is_way_up = [](const Block& block) { return block.idiom == Idiom::stage && block.enlarges; };
    std::size_t peers = 0;
    bool is_shown = false;
    for (const BlockId other : blocks_[blocks_[id].parent].children) {
      if (blocks_[other].likeness != blocks_[id].likeness && !(is_way_up(blocks_[other]) && is_way_up(blocks_[id])))
        continue;
      ++peers;
      is_shown |= open_.contains(other);
    }
    return peers >= 3 && is_shown;
  }

  /// Marks the way down to one building block, of the kind that does the most work: the largest of its kind.
  void find_sample() {
    struct Kind {
      double total = 0;
      double most = 0;
      BlockId largest = no<BlockId>;
    };
    std::map<std::uint64_t, Kind> kinds;
    const auto visit = [&](const auto& self, BlockId id) -> void {
      for (const BlockId child : shown_inside(blocks_, id)) {
        if (shut_.contains(child) || blocks_[child].kind == BlockKind::fused) continue;
        if (!is_building_block(child)) {
          // Through a long list, a sample would take the page from the outline.
          if (shown_inside(blocks_, child).size() <= 8) self(self, child);
          continue;
        }
        Kind& kind = kinds[copy_of(child).likeness];
        const double own = share({child});
        kind.total += own;
        const bool is_in_rest = blocks_[id].kind == BlockKind::similar && blocks_[id].children.size() > 2;
        if (own > kind.most && !is_in_rest) kind = {kind.total, own, child};
      }
    };
    visit(visit, blocks_.root());
    const auto best = std::ranges::max_element(kinds, {}, [](const auto& entry) { return entry.second.total; });
    if (best == kinds.end() || best->second.total < 0.15) return;
    for (BlockId id = best->second.largest; exists(id); id = blocks_[id].parent) to_sample_.insert(id);
  }

  void offer_inside(const Candidate& opened) {
    const Block& block = blocks_[opened.id];
    const double copies =
        opened.copies * static_cast<double>(block.kind == BlockKind::repeat ? block.children.size() : 1);
    for (const BlockId child : shown_inside(blocks_, opened.id)) {
      const bool is_free = opens_with_parent(blocks_, child);
      const Candidate candidate{child, copies, opened.depth + (is_free ? 0 : 1),
                                is_odd_copy(child) || is_tangle(copy_of(child))};
      if (is_free || open_.contains(child)) {
        offer_inside(candidate);
      } else if (!shown_inside(blocks_, child).empty() && !shut_.contains(child)) {
        candidates_.push_back(candidate);
      }
    }
  }

  /// One copy holds over half of the operators.
  [[nodiscard]] bool holds_most(const Candidate& candidate) const {
    const Block& copy = copy_of(candidate.id);
    return copy.kind != BlockKind::fused && std::uint64_t{copy.operators} * 2 > whole_.operators;
  }

  [[nodiscard]] double share(const Candidate& candidate) const {
    const Block& block = blocks_[candidate.id];
    const auto part = [](double some, double all) { return all > 0 ? some / all : 0; };
    return candidate.copies *
           (0.5 * part(block.work.macs, whole_.work.macs) + 0.2 * part(block.work.parameters, whole_.work.parameters) +
            0.3 * part(block.operators, whole_.operators));
  }

  /// One sample of the building block comes first, then the outline, then a kind of block not yet seen.
  [[nodiscard]] double priority(const Candidate& candidate) const {
    if (holds_most(candidate)) return 100;
    if (to_sample_.contains(candidate.id)) return 50;
    const Block& copy = copy_of(candidate.id);
    const bool is_detail =
        copy.kind == BlockKind::fused || (copy.kind == BlockKind::similar && copy.children.size() > 2);
    // Beside a block that the user has opened, its copies would only distract.
    if (asked_for_.contains(copy.likeness) || copy.is_auxiliary) return 0;
    if (is_detail || candidate.says_little) return least_priority * share(candidate) / 2;
    const bool is_outline = candidate.depth <= 2 && blocks_[candidate.id].kind == BlockKind::group && copy.layers > 1 &&
                            (copy.idiom == Idiom::none || copy.idiom == Idiom::stage) &&
                            !is_building_block(candidate.id);
    if (is_outline && has_open_peer(candidate.id)) return least_priority * share(candidate) / 2;
    if (is_outline)
      return (1 + share(candidate)) / candidate.depth / std::sqrt(static_cast<double>(copy.children.size()));
    const auto seen = times_shown_.find(copy.likeness);
    if (is_attention_layer(copy.idiom) && seen == times_shown_.end()) return 0.2 + share(candidate);
    const double novelty = seen == times_shown_.end() ? 1 : 0.1 / seen->second;
    const double size = static_cast<double>(shown_inside(blocks_, candidate.id).size());
    return share(candidate) * novelty * (copy.layers == 0 ? 0.02 : 1) * std::pow(0.6, candidate.depth) /
           std::sqrt(size);
  }

  const Blocks& blocks_;
  const Block& whole_;
  ExtentGuesser& guesser_;
  BlockSet open_;
  BlockSet to_sample_;
  std::unordered_set<std::uint64_t> asked_for_;  // By likeness.
  const BlockSet& shut_;
  std::vector<Candidate> candidates_;
  std::unordered_map<std::uint64_t, int> times_shown_;
};

}  // namespace

Choice choose_open(const Blocks& blocks, ExtentGuesser& guesser, const Extent& room, BlockSet open,
                   const BlockSet& shut) {
  return Chooser{blocks, guesser, std::move(open), shut}.choose(room);
}

}  // namespace onnxlens::exporter::drawing
