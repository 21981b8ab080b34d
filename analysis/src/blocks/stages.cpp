#include <algorithm>
#include <array>
#include <onnxlens/analysis/window.hpp>

#include "parts.hpp"

namespace onnxlens::analysis::blocks {
namespace {

bool holds_family(const Blocks& blocks, BlockId id, Family family) {
  bool found = false;
  blocks.for_each_block(id, [&](BlockId each) { found |= family_of(blocks[each].role) == family; });
  return found;
}

class StageFinder {
 public:
  StageFinder(BlockTree& tree, BlockSpan list)
      : tree_(tree),
        blocks_(tree.blocks()),
        is_vocoder_(std::ranges::count(list, Role::transposed_convolution, [&](BlockId id) { return tree[id].role; }) >=
                        2 &&
                    std::ranges::none_of(list, [&](BlockId id) { return tree[id].attends; })) {}

  BlockList run(BlockSpan list) {
    BlockList grouped;
    const auto ends_stem = [&](BlockId id) { return is_compound(id) || !resolution(id).is_known(); };
    const auto stem = static_cast<std::size_t>(std::ranges::find_if(list, ends_stem) - list.begin());
    if (stem >= 4 && stem * 2 < list.size() && is_compound(list[stem]) && is_chain(list.first(stem + 1)))
      grouped.push_back(gathered(Idiom::stem, list.first(stem)));
    for (BlockSpan rest = list.subspan(grouped.empty() ? 0 : stem); !rest.empty();) {
      const BlockSpan alike = rest.first(stage_length(rest));
      rest = rest.subspan(alike.size());
      for (const BlockSpan run : connected_runs(alike)) {
        if (run.size() < list.size() && is_worth_a_stage(run, list.size() > tree_.most_children())) {
          grouped.push_back(gathered(Idiom::stage, run));
          tree_[grouped.back()].enlarges = blocks_[run[0]].enlarges && blocks_[run[0]].layers <= 1;
        } else {
          grouped.insert(grouped.end(), run.begin(), run.end());
        }
      }
    }
    return grouped;
  }

  /// An inverted bottleneck that changes the size has no shortcut to make it a region, and its first
  /// convolution, which still works at the old resolution, would go to the stage before.
  BlockList with_bottlenecks(BlockSpan list) {
    BlockList grouped;
    while (!list.empty()) {
      const std::size_t length = bottleneck_length(list);
      grouped.push_back(length == 0 ? list[0] : gathered(Idiom::inverted_bottleneck, list.first(length)));
      list = list.subspan(std::max<std::size_t>(length, 1));
    }
    return grouped;
  }

 private:
  BlockId gathered(Idiom idiom, BlockSpan run) {
    return tree_.add(BlockKind::group, idiom, thin_out(tree_, {run.begin(), run.end()}));
  }

  /// The third of four axes is a side of the image in every layout. The last of three is time only in a vocoder.
  [[nodiscard]] Dim resolution(BlockId id) const {
    const DimList shape = tree_.network().output(blocks_.result(id)).shape;
    return (shape.size() == 4 || (shape.size() == 3 && is_vocoder_)) && !blocks_[id].is_auxiliary ? shape[2] : Dim{};
  }

  [[nodiscard]] bool is_compound(BlockId id) const {
    const Block& block = blocks_[id];
    return block.kind == BlockKind::repeat ? is_compound(block.children[0])
                                           : block.kind == BlockKind::group && block.layers > 0;
  }

  /// Whether `next` is a large part with a name of its own, and not just the next number: a classifier after a
  /// backbone.
  bool is_other_module(BlockId before, BlockId next) {
    const Block& copy = blocks_[blocks_[next].kind == BlockKind::repeat ? blocks_[next].children[0] : next];
    if (copy.idiom != Idiom::none || copy.layers < 6) return false;
    const std::string_view a = tree_.module(before);
    const std::string_view b = tree_.module(next);
    const auto [in_a, in_b] = std::ranges::mismatch(a, b);
    return in_a != a.end() && in_b != b.end() &&
           (in_b == b.begin() || in_b[-1] == '/' || (in_b[-1] == '.' && *in_b > '9'));
  }

  std::size_t stage_length(BlockSpan list) {
    Dim size = resolution(list[0]);
    const auto belongs = [&](BlockId id) {
      const Idiom idiom = blocks_[id].idiom;
      return resolution(id) == size && idiom != Idiom::stage && idiom != Idiom::post_processing &&
             idiom != Idiom::head && idiom != Idiom::feature_pyramid;
    };
    if (!size.is_known() || !belongs(list[0]) || (blocks_[list[0]].layers == 0 && !blocks_[list[0]].enlarges)) return 1;
    // A resize on one of many ways into a join starts nothing.
    if (list.size() > 1 && blocks_[list[0]].layers == 0 && tree_.graph().uses(blocks_[list[1]].lead).size() > 3)
      return 1;
    std::size_t length = 1;
    // One number for each channel, such as a time step's embedding, suits any resolution.
    const auto is_passing = [&](std::size_t at) {
      return blocks_[list[at]].role == Role::matrix_product && resolution(list[at]) == Dim{1} && at + 1 < list.size() &&
             belongs(list[at + 1]);
    };
    for (; length < list.size() && !is_other_module(list[length - 1], list[length]); ++length) {
      // Where an enlarged image meets its skip, the formula of its size may change to the skip's.
      const BlockId next = list[length];
      if (length <= 2 && blocks_[list[0]].enlarges && !blocks_[next].enlarges && size.is_symbolic() &&
          resolution(next).is_symbolic())
        size = resolution(next);
      if (!belongs(next) && !is_passing(length)) break;
    }
    return length;
  }

  /// Cuts a list where no edge passes: two branches are not one stage for having one resolution.
  [[nodiscard]] std::vector<BlockSpan> connected_runs(BlockSpan list) const {
    if (list.size() == 1) return {list};
    std::vector<std::size_t> farthest(list.size());
    for (const auto& [from, to] : blocks_.edges_among(list)) farthest[from] = to;
    std::vector<BlockSpan> runs;
    for (std::size_t at = 0, first = 0, reach = 0; at < list.size(); ++at) {
      reach = std::max(reach, farthest[at]);
      if (reach > at) continue;
      runs.push_back(list.subspan(first, at + 1 - first));
      first = at + 1;
    }
    return runs;
  }

  [[nodiscard]] bool is_worth_a_stage(BlockSpan run, bool is_crowded) const {
    const auto is_large = [&](BlockId id) {
      return blocks_[id].kind == BlockKind::group && blocks_[id].layers > 12 &&
             !(is_crowded && blocks_[id].idiom == Idiom::residual && blocks_[id].attends);
    };
    if (std::ranges::any_of(run, is_large)) return false;
    return std::ranges::any_of(run, [&](BlockId id) { return is_compound(id); }) ? run.size() >= 2
                                                                                 : run.size() >= 3 && is_crowded;
  }

  /// A widening 1×1 convolution, a depthwise one, perhaps a squeeze-excitation, and a 1×1 without an activation.
  std::size_t bottleneck_length(BlockSpan list) {
    const std::size_t length = list.size() > 2 && blocks_[list[2]].idiom == Idiom::squeeze_excitation ? 4 : 3;
    const auto is_convolution = [&](BlockId id) {
      return blocks_[id].role == Role::convolution && blocks_[id].layers == 1 && !is_compound(id);
    };
    if (list.size() < length || !std::ranges::all_of(std::array{list[0], list[1], list[length - 1]}, is_convolution))
      return 0;
    const bool is_one = is_activated(list[0]) && !is_activated(list[length - 1]) && window(list[1]).is_depthwise &&
                        is_pointwise(list[0]) && is_pointwise(list[length - 1]) && is_chain(list.first(length));
    const Network& network = tree_.network();
    const VertexId first = blocks_[list[0]].lead;
    return is_one &&
                   network.output(first).shape.at(1).constant_or(0) > network.input(first, 0).shape.at(1).constant_or(0)
               ? length
               : 0;
  }

  [[nodiscard]] Window window(BlockId id) const {
    const VertexId lead = blocks_[id].lead;
    return window_of(tree_.network().model(), tree_.graph()[lead].node,
                     tree_.network().input(lead, second_port(tree_.network(), lead)).shape);
  }

  [[nodiscard]] bool is_pointwise(BlockId id) const {
    const Window own = window(id);
    return !own.kernel.empty() && std::ranges::count(own.kernel, 1) == std::ssize(own.kernel);
  }

  [[nodiscard]] bool is_activated(BlockId id) const { return holds_family(blocks_, id, Family::activation); }

  [[nodiscard]] bool is_chain(BlockSpan list) const {
    const std::vector<ChildEdge> edges = blocks_.edges_among(list);
    return edges.size() + 1 == list.size() &&
           std::ranges::all_of(edges, [](const ChildEdge& edge) { return edge.first + 1 == edge.second; });
  }

  BlockTree& tree_;
  const Blocks& blocks_;
  bool is_vocoder_;
};

}  // namespace

BlockList with_stages(BlockTree& tree, BlockList list) {
  // Without a convolution, four axes need not be an image.
  const auto convolves = [&](BlockId id) { return holds_family(tree.blocks(), id, Family::convolution); };
  if (std::ranges::none_of(list, convolves)) return list;
  StageFinder finder{tree, list};
  if (list.size() > crowd) list = finder.with_bottlenecks(list);
  return finder.run(list);
}

}  // namespace onnxlens::analysis::blocks
