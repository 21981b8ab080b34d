#include "page.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace onnxlens::exporter::drawing {
namespace {

using analysis::Block;
using analysis::BlockKind;
using analysis::Idiom;

class Chooser {
 public:
  Chooser(const Blocks& blocks, ExtentGuesser& guesser, BlockSet open, const BlockSet& shut)
      : blocks_(blocks), whole_(blocks[blocks.root()]), guesser_(guesser), open_(std::move(open)), shut_(shut) {}

  BlockSet choose(const Extent& room) {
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
      if (is_needed || fits(guesser_.guess(open_), room)) {
        ++times_shown_[copy_of(candidate.id).likeness];
        offer_inside(candidate);
      } else {
        open_.erase(candidate.id);
      }
    }
    return std::move(open_);
  }

 private:
  static constexpr std::size_t fewest_boxes = 8;
  static constexpr double least_priority = 1e-4;

  struct Candidate {
    BlockId id;
    double copies = 1;  // By the repeats around it.
    int depth = 0;
  };

  [[nodiscard]] const Block& copy_of(BlockId id) const {
    return blocks_[blocks_[id].kind == BlockKind::repeat ? blocks_[id].children[0] : id];
  }

  void offer_inside(const Candidate& opened) {
    const Block& block = blocks_[opened.id];
    const double copies =
        opened.copies * static_cast<double>(block.kind == BlockKind::repeat ? block.children.size() : 1);
    for (const BlockId child : shown_inside(blocks_, opened.id)) {
      const bool is_body = blocks_[child].kind == BlockKind::body;
      const Candidate candidate{child, copies, opened.depth + (is_body ? 0 : 1)};
      if (is_body || open_.contains(child)) {
        offer_inside(candidate);
      } else if (!shown_inside(blocks_, child).empty() && !shut_.contains(child)) {
        candidates_.push_back(candidate);
      }
    }
  }

  /// One copy holds over half of the operators, or of those of the main graph.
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

  /// The outline comes before the inside of any part, and a kind of block not yet seen before a second of its kind.
  [[nodiscard]] double priority(const Candidate& candidate) const {
    if (holds_most(candidate)) return 100;
    const Block& copy = copy_of(candidate.id);
    const bool is_detail = copy.kind == BlockKind::fused || copy.is_auxiliary ||
                           (copy.kind == BlockKind::similar && copy.children.size() > 2);
    if (is_detail) return least_priority * share(candidate) / 2;
    const auto seen = times_shown_.find(copy.likeness);
    const double novelty = seen == times_shown_.end() ? 1 : 0.1 / seen->second;
    const double size = static_cast<double>(shown_inside(blocks_, candidate.id).size());
    return share(candidate) * novelty * (copy.layers == 0 ? 0.05 : 1) * std::pow(0.6, candidate.depth) /
           std::sqrt(size);
  }

  const Blocks& blocks_;
  const Block& whole_;
  ExtentGuesser& guesser_;
  BlockSet open_;
  const BlockSet& shut_;
  std::vector<Candidate> candidates_;
  std::unordered_map<std::uint64_t, int> times_shown_;
};

}  // namespace

Result<Extent> measure(const Diagram& diagram, const LayoutOptions& options) {
  const auto boxes = static_cast<std::size_t>(std::ranges::count_if(
      diagram.boxes, [](const Box& box) { return box.kind != BoxKind::frame && box.kind != BoxKind::junction; }));
  if (boxes > page.boxes) return Extent{0, 0, boxes};
  const Result<Layout> layout = lay_out(diagram, options);
  if (!layout) return layout.error();
  const Size size = layout->size;
  return options.direction == Direction::down ? Extent{size.height, size.width, boxes}
                                              : Extent{size.width, size.height, boxes};
}

BlockSet choose_open(const Blocks& blocks, ExtentGuesser& guesser, const Extent& room, BlockSet open,
                     const BlockSet& shut) {
  return Chooser{blocks, guesser, std::move(open), shut}.choose(room);
}

}  // namespace onnxlens::exporter::drawing
