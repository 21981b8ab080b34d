#include "repeats.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "idioms.hpp"
#include "modules.hpp"

namespace onnxlens::analysis::blocks {
namespace {

struct Run {
  std::size_t start = 0;
  std::size_t period = 0;
  std::size_t count = 0;

  [[nodiscard]] std::size_t length() const { return period * count; }
  [[nodiscard]] std::size_t end() const { return start + length(); }
};

/// Whether each half of these paths lies in a module of its own.
bool halves_are_modules(std::span<const std::string_view> modules) {
  const std::size_t half = modules.size() / 2;
  return std::min(shared_module(modules.first(half)).size(), shared_module(modules.last(half)).size()) >
         shared_module(modules).size();
}

/// Finds stretches in which a list of keys repeats itself.
class RunFinder {
 public:
  RunFinder(BlockTree& tree, std::span<const BlockId> list, std::vector<std::uint64_t> keys)
      : tree_(tree), list_(list), keys_(std::move(keys)), next_(keys_.size(), keys_.size()) {
    std::unordered_map<std::uint64_t, std::size_t> later;
    for (std::size_t at = keys_.size(); at-- > 0;) {
      const auto [place, is_new] = later.try_emplace(keys_[at], at);
      if (!is_new) next_[at] = std::exchange(place->second, at);
    }
  }

  /// Runs that do not overlap, in order. The longest are served first, since a short one that starts
  /// earlier may lie inside a layer. `accepts` may shorten a run.
  template <class Accepts>
  std::vector<Run> find(Accepts accepts) {
    std::vector<Run> candidates = all_runs();
    std::ranges::stable_sort(candidates, [](const Run& a, const Run& b) {
      return std::pair{a.length(), b.period} > std::pair{b.length(), a.period};
    });
    std::vector<bool> taken(keys_.size());
    std::vector<Run> chosen;
    for (std::size_t next = 0; next < candidates.size() && tree_.spend(candidates[next].length()); ++next) {
      Run run = candidates[next];
      const std::size_t end = run.end();
      while (run.count > 0 &&
             std::any_of(taken.begin() + static_cast<std::ptrdiff_t>(run.start),
                         taken.begin() + static_cast<std::ptrdiff_t>(run.start + run.period), std::identity{})) {
        run = {run.start + run.period, run.period, run.count - 1};
      }
      const auto first = taken.begin() + static_cast<std::ptrdiff_t>(run.start);
      run.count =
          static_cast<std::size_t>(std::find(first, first + static_cast<std::ptrdiff_t>(run.length()), true) - first) /
          run.period;
      if (run.count < 2) continue;
      if (accepts(run)) {
        std::fill_n(first, run.length(), true);
        chosen.push_back(run);
      }
      if (end - run.end() >= 2 * run.period)
        candidates.push_back({run.end(), run.period, (end - run.end()) / run.period});
    }
    std::ranges::sort(chosen, {}, &Run::start);
    return chosen;
  }

 private:
  static constexpr std::size_t most_tries = 24;
  static constexpr std::size_t most_phases = 64;

  std::vector<Run> all_runs() {
    std::vector<Run> runs;
    std::size_t short_period = 0;  // Multiples of it say nothing new until `short_end`.
    std::size_t short_end = 0;
    for (std::size_t start = 0; start < keys_.size(); ++start) {
      std::size_t tries = 0;
      for (std::size_t again = next_[start]; again < keys_.size() && tries++ < most_tries; again = next_[again]) {
        const std::size_t period = again - start;
        if (again + period > keys_.size() || (again + period <= short_end && period % short_period == 0)) continue;
        if (start > 0 && keys_[start - 1] == keys_[again - 1]) continue;  // Found from an earlier start.
        std::size_t end = again;
        while (end < keys_.size() && keys_[end] == keys_[end - period]) ++end;
        if (!tree_.spend(1 + (end - again) / 8)) return runs;
        if (end - start < 2 * period) continue;
        runs.push_back(best_phase({start, period, (end - start) / period}, end));
        if (end > short_end) std::tie(short_period, short_end) = std::pair{period, end};
      }
    }
    return runs;
  }

  /// Where a copy starts, in a stretch that ends at `end`. One that is a module of the exporter or a whole
  /// transformer layer is best, even if that leaves a copy fewer. Otherwise it starts with a layer if there
  /// is a choice, so that a norm or activation follows its own.
  Run best_phase(const Run& run, std::size_t end) {
    const std::size_t phases = std::min({run.period, end - run.start - 2 * run.period + 1, most_phases});
    const std::vector<std::string_view> modules =
        phases > 1 ? modules_in(run.start, 2 * run.period + phases - 1) : std::vector<std::string_view>{};
    Run best = run;
    std::tuple<bool, std::size_t, std::size_t, bool> best_merit{};
    for (std::size_t shift = 0; shift < phases && phases > 1; ++shift) {
      const Run shifted{run.start + shift, run.period, (end - run.start - shift) / run.period};
      const std::span<const BlockId> copy = list_.subspan(shifted.start, run.period);
      const std::tuple merit{!modules.empty() && halves_are_modules(std::span{modules}.subspan(shift, 2 * run.period)),
                             attention_layer_length(tree_.blocks(), copy), shifted.count, tree_[copy[0]].layers > 0};
      if (merit > best_merit) std::tie(best, best_merit) = std::pair{shifted, merit};
    }
    return best;
  }

  /// Empty once the budget is spent. Plumbing has none, since it goes with either neighbour.
  std::vector<std::string_view> modules_in(std::size_t start, std::size_t count) {
    std::vector<std::string_view> modules;
    for (const BlockId id : list_.subspan(start, count)) {
      if (!tree_.spend(2 + tree_[id].operators / 4)) return {};
      modules.push_back(tree_[id].is_plumbing ? std::string_view{} : tree_.blocks().module(id));
    }
    return modules;
  }

  BlockTree& tree_;
  std::span<const BlockId> list_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::size_t> next_;  // The next place with the same key.
};

std::uint32_t layers_per_copy(const Blocks& blocks, std::span<const BlockId> list, const Run& run) {
  return layers_in(blocks, list.subspan(run.start, run.period));
}

/// Whether the first two copies are modules with names of their own, such as the heads for classes and for boxes.
bool are_named_apart(BlockTree& tree, BlockSpan list, const Run& run) {
  const std::string_view a = tree.module(list[run.start]);
  const std::string_view b = tree.module(list[run.start + run.period]);
  const std::size_t from = common_module(a, b).size() + 1;
  return a.size() > from && b.size() > from &&
         without_index(a.substr(0, part_end(a, from))) != without_index(b.substr(0, part_end(b, from)));
}

BlockId add_repeat(BlockTree& tree, BlockList copies) {
  const bool is_parallel = tree.count_copies(std::span{copies}.first(2), 1).are_parallel;
  const BlockId repeat = tree.add(BlockKind::repeat, Idiom::none, std::move(copies));
  tree[repeat].is_parallel = is_parallel;
  return repeat;
}

/// Replaces each run by what `fold` makes of its copies.
template <class Fold>
BlockList fold_runs(BlockTree& tree, std::span<const BlockId> list, std::span<const Run> runs, const Tidy& tidy,
                    Fold fold) {
  BlockList folded;
  std::size_t done_to = 0;
  const auto pass_until = [&](std::size_t end) {
    const BlockList between = tidy(list.subspan(done_to, end - done_to), false);
    folded.insert(folded.end(), between.begin(), between.end());
  };
  const Tidy as_copy = [&](std::span<const BlockId> part, bool /*is_copy*/) { return tidy(part, true); };
  for (const Run& run : runs) {
    pass_until(run.start);
    BlockList copies;
    copies.reserve(run.count);
    for (std::size_t at = run.start; at < run.end(); at += run.period) {
      const std::span<const BlockId> copy = list.subspan(at, run.period);
      // Inside a copy there may be copies again.
      copies.push_back(tree.as_one(run.period < 4 ? tidy(copy, true) : fold_repeats(tree, copy, as_copy)));
    }
    folded.push_back(fold(std::move(copies)));
    done_to = run.end();
  }
  pass_until(list.size());
  return folded;
}

/// A run that is too long to open is made of shorter runs.
BlockId gather_similar(BlockTree& tree, std::span<const BlockId> members) {
  if (members.size() <= tree.most_children())
    return tree.add(BlockKind::similar, Idiom::none, {members.begin(), members.end()});
  const std::size_t pieces = std::min(members.size() / tree.most_children() + 1, tree.most_children() / 2);
  BlockList runs;
  for (std::size_t piece = pieces; piece > 0; --piece) {
    runs.push_back(gather_similar(tree, members.first(members.size() / piece)));
    members = members.subspan(members.size() / piece);
  }
  return tree.add(BlockKind::similar, Idiom::none, std::move(runs));
}

}  // namespace

BlockList fold_repeats(BlockTree& tree, std::span<const BlockId> list, const Tidy& tidy) {
  if (list.size() < 2) return tidy(list, false);
  std::vector<std::uint64_t> keys;
  keys.reserve(list.size());
  for (const BlockId id : list) keys.push_back(tree.hash(id));
  const std::vector<Run> runs = RunFinder{tree, list, std::move(keys)}.find([&](Run& run) {
    const BlockTree::Copies copies = tree.count_copies(list.subspan(run.start, run.length()), run.period);
    run.count = copies.count;
    // Two or three small things side by side, such as the query, key and value, read better apart. So do
    // a few in a row that each feed something else, such as the levels of a pyramid.
    const std::uint32_t layers = layers_per_copy(tree.blocks(), list, run);
    if (copies.are_parallel && !copies.share_sources) return run.count >= 8;
    // The stretches of one stack between its taps would hide which of them a reader takes.
    if (copies.is_tapped && !copies.are_parallel && run.period == 1 && tree[list[run.start]].kind == BlockKind::repeat)
      return false;
    const bool is_plain =
        copies.are_parallel ? layers >= 2 && !are_named_apart(tree, list, run) : layers >= 1 && !copies.is_tapped;
    // A norm, an activation and a convolution are several boxes, and twice that is the usual residual block.
    const bool is_preactivated = layers == 1 && tree[list[run.start]].layers == 0;
    return run.count >= (!is_plain ? 4 : is_preactivated ? 3 : 2);
  });
  return fold_runs(tree, list, runs, tidy, [&](BlockList copies) { return add_repeat(tree, std::move(copies)); });
}

BlockList fold_side_by_side(BlockTree& tree, BlockList list) {
  if (list.size() < 2 || tree.count_copies(list, 1).count < list.size()) return list;
  return {add_repeat(tree, std::move(list))};
}

BlockList fold_similar(BlockTree& tree, std::span<const BlockId> list) {
  std::vector<std::uint64_t> keys;
  keys.reserve(list.size());
  // Heads hang on different levels, which one box for several would hide.
  for (const BlockId id : list)
    keys.push_back(tree.has_repeat(id) || tree[id].idiom == Idiom::head ? to_index(id) : tree[id].likeness);
  const std::vector<Run> runs = RunFinder{tree, list, std::move(keys)}.find([&](const Run& run) {
    if (run.count < 5) return false;
    const std::uint32_t layers = layers_per_copy(tree.blocks(), list, run);
    // Tables stand side by side, where more than five do not fit a page.
    return layers >= 2 || run.count >= 12 ||
           (layers == 1 && run.count > 5 && tree[list[run.start]].role == Role::gather);
  });
  // The first stands apart, so that a picture can show one and leave the rest closed.
  return fold_runs(tree, list, runs, keep_as_is, [&](BlockList members) {
    const BlockId rest = gather_similar(tree, std::span{members}.subspan(1));
    return tree.add(BlockKind::similar, Idiom::none, {members[0], rest});
  });
}

}  // namespace onnxlens::analysis::blocks
