// Pairs the nodes of two graphs.
//
// A matching starts from anchors and grows along the edges, always by the likeliest pair. Any kind of
// anchor can mislead: exporters renumber names, and in a stack of equal layers the structure does not
// say which one is new. So each kind gets a try, and the matching that leaves the fewest changes wins.
#include <algorithm>
#include <onnxlens/wire/hash.hpp>
#include <queue>
#include <tuple>

#include "keyed.hpp"
#include "outline.hpp"

namespace onnxlens::analysis::diff {
namespace {

enum class Anchors : std::uint8_t { names, weights, structure };

/// A vertex without a twin, close to one that has one.
struct Neighbour {
  std::uint32_t vertex;
  std::uint32_t port;   ///< The input of the edge's reader.
  std::uint32_t skips;  ///< The vertices between them, which would be added or removed.
};
using Neighbours = SmallVector<Neighbour, 32>;

struct Candidate {
  int score;
  std::uint32_t a;
  std::uint32_t b;

  /// Among equals, the earliest vertices go together.
  bool operator<(const Candidate& other) const {
    return std::tie(score, other.a, other.b) < std::tie(other.score, a, b);
  }
};

class Matching {
 public:
  Matching(Outline& a, Outline& b, Anchors anchors)
      : a_(&a), b_(&b), anchors_(anchors), twins_a_(a.size(), no_vertex), twins_b_(b.size(), no_vertex) {
    pair_equal(Ties::skip, [](Outline& side, std::uint32_t at) {
      return exists(side.vertices[at].node) ? 0 : side.vertices[at].op;
    });
    if (anchors == Anchors::names) {
      pair_equal(Ties::skip, [](Outline& side, std::uint32_t at) { return side.name_key(at); });
      pair_equal(Ties::skip, [](Outline& side, std::uint32_t at) { return side.output_name_key(at); });
    } else if (anchors == Anchors::weights) {
      pair_equal(Ties::skip, [](Outline& side, std::uint32_t at) { return side.vertices[at].weights; });
    } else {
      pair_alike(Ties::skip, &Surroundings::above, &Surroundings::below);
      pair_alike(Ties::skip, &Surroundings::below, &Surroundings::below);
      pair_alike(Ties::skip, &Surroundings::above, &Surroundings::above);
    }
    grow();
    // What no edge leads to, or too many.
    for (const Ties ties : {Ties::skip, Ties::in_order}) {
      pair_alike(ties, &Surroundings::above, &Surroundings::below), grow();
      pair_alike(ties, &Surroundings::just_above, &Surroundings::just_below), grow();
      pair_alike(ties, &Surroundings::above, &Surroundings::above), grow();
    }
    pair_equal(Ties::skip, [](Outline& side, std::uint32_t at) { return side.vertices[at].weights; }), grow();
    pair_replacements();
  }

  [[nodiscard]] std::uint32_t twin(std::uint32_t a) const { return twins_a_[a]; }

  /// About the number of changes that a report would have.
  [[nodiscard]] std::uint64_t changes() const {
    std::uint64_t count = std::uint64_t{a_->size()} + b_->size() - 2 * std::uint64_t{paired_};
    for (std::uint32_t a = 0; a < a_->size(); ++a) {
      const std::uint32_t b = twins_a_[a];
      if (b == no_vertex) continue;
      const bool differs = a_->label(a) != b_->label(b) || a_->vertices[a].weights != b_->vertices[b].weights;
      count += (differs ? 1 : 0) + (compare_inputs(a, b).disagree != 0 ? 1 : 0);
    }
    return count;
  }

 private:
  struct Agreement {
    int agree = 0;
    int disagree = 0;
  };

  [[nodiscard]] bool is_complete() const { return paired_ == a_->size() || paired_ == b_->size(); }

  void pair(std::uint32_t a, std::uint32_t b) {
    if (twins_a_[a] != no_vertex || twins_b_[b] != no_vertex) return;
    twins_a_[a] = b;
    twins_b_[b] = a;
    ++paired_;
    fresh_.push_back(a);
  }

  template <class Key>
  void pair_equal(Ties ties, Key key) {
    if (is_complete()) return;
    pair_by_key(
        a_->size(), [&](std::uint32_t a) { return twins_a_[a] == no_vertex ? key(*a_, a) : 0; }, b_->size(),
        [&](std::uint32_t b) { return twins_b_[b] == no_vertex ? key(*b_, b) : 0; }, ties,
        [&](std::uint32_t a, std::uint32_t b) {
          pair(a, b);
          // An arbitrary choice has to settle its neighbours before the next one is made.
          if (ties == Ties::in_order) grow();
        });
  }

  void pair_alike(Ties ties, std::uint64_t Surroundings::*first, std::uint64_t Surroundings::*second) {
    pair_equal(ties, [&](Outline& side, std::uint32_t at) {
      const Surroundings& around = side.surroundings()[at];
      return wire::hash_mix(around.*first, around.*second);
    });
  }

  void grow() {
    while (!is_complete() && !(fresh_.empty() && candidates_.empty())) {
      if (fresh_.empty()) {
        pair(candidates_.top().a, candidates_.top().b);
        candidates_.pop();
        continue;
      }
      const std::uint32_t a = fresh_.back();
      fresh_.pop_back();
      for (const bool upward : {true, false}) {
        const Neighbours near_a = neighbours(*a_, twins_a_, a, upward);
        if (!near_a.empty()) propose(near_a, neighbours(*b_, twins_b_, twins_a_[a], upward));
      }
    }
  }

  /// The closest first. A value with a great many readers says nothing about which is which.
  static Neighbours neighbours(const Outline& side, std::span<const std::uint32_t> twins, std::uint32_t from,
                               bool upward) {
    constexpr std::size_t most = 32;
    constexpr std::uint32_t most_skips = 3;
    Neighbours found;
    const auto step = [&](std::uint32_t vertex, std::uint32_t port, std::uint32_t skips) {
      const std::span<const Link> links = upward ? side.inputs(vertex) : side.readers(vertex);
      if (!upward && links.size() > most) return;
      for (const Link& link : links.first(std::min(links.size(), most))) {
        if (link.vertex == no_vertex || twins[link.vertex] != no_vertex || found.size() == most) continue;
        if (std::ranges::find(found, link.vertex, &Neighbour::vertex) != found.end()) continue;
        found.push_back({link.vertex, upward && skips != 0 ? port : link.input, skips});
      }
    };
    step(from, 0, 0);
    for (std::size_t at = 0; at < found.size() && found[at].skips < most_skips; ++at) {
      step(found[at].vertex, found[at].port, found[at].skips + 1);
    }
    return found;
  }

  void propose(const Neighbours& near_a, const Neighbours& near_b) {
    for (const Neighbour& a : near_a) {
      const auto is_rival = [&](const Neighbour& b) { return b_->vertices[b.vertex].op == a_->vertices[a.vertex].op; };
      const auto rivals = static_cast<int>(
          std::ranges::count_if(near_b, [&](const Neighbour& b) { return b.skips == 0 && is_rival(b); }));
      for (const Neighbour& b : near_b) {
        if (!is_rival(b)) continue;
        const int score = likeness(a.vertex, b.vertex) + (a.port == b.port ? 2 : 0) -
                          2 * static_cast<int>(a.skips + b.skips) - 2 * std::clamp(rivals - 1, 0, 4);
        if (score >= -2) candidates_.push({score, a.vertex, b.vertex});
      }
    }
  }

  /// Of the inputs whose sources have twins.
  [[nodiscard]] Agreement compare_inputs(std::uint32_t a, std::uint32_t b, std::size_t most = SIZE_MAX) const {
    const std::span<const Link> in_a = a_->inputs(a);
    const std::span<const Link> in_b = b_->inputs(b);
    Agreement result;
    for (std::size_t at = 0; at < std::min({in_a.size(), in_b.size(), most}) && in_a[at].input != captured; ++at) {
      if (in_a[at].vertex == no_vertex || in_b[at].vertex == no_vertex) continue;
      if (twins_a_[in_a[at].vertex] == no_vertex || twins_b_[in_b[at].vertex] == no_vertex) continue;
      ++(twins_a_[in_a[at].vertex] == in_b[at].vertex && in_a[at].output == in_b[at].output ? result.agree
                                                                                            : result.disagree);
    }
    return result;
  }

  /// What the twin of a reader reads in the same position.
  [[nodiscard]] std::uint32_t source_of_twin(const Link& reader) const {
    if (twins_a_[reader.vertex] == no_vertex) return no_vertex;
    const std::span<const Link> inputs = b_->inputs(twins_a_[reader.vertex]);
    return reader.input < inputs.size() ? inputs[reader.input].vertex : no_vertex;
  }

  int likeness(std::uint32_t a, std::uint32_t b) {
    constexpr std::size_t few = 8;
    const Vertex& first = a_->vertices[a];
    const Vertex& second = b_->vertices[b];
    const Surroundings& around_a = a_->surroundings()[a];
    const Surroundings& around_b = b_->surroundings()[b];
    const auto points = [](bool holds, int worth) { return holds ? worth : 0; };
    const Agreement inputs = compare_inputs(a, b, few);
    const std::span<const Link> readers = a_->readers(a);
    const bool shares_reader = std::ranges::any_of(readers.first(std::min(readers.size(), few)),
                                                   [&](const Link& reader) { return source_of_twin(reader) == b; });
    return points(first.attributes == second.attributes, 4) + points(first.leaves == second.leaves, 2) +
           points(anchors_ != Anchors::structure && first.weights != 0 && first.weights == second.weights, 6) +
           points(around_a.just_above == around_b.just_above, 2) + points(around_a.above == around_b.above, 2) +
           points(around_a.just_below == around_b.just_below, 2) + points(around_a.below == around_b.below, 2) +
           points(shares_reader, 4) + 4 * std::min(inputs.agree, 2) - 3 * inputs.disagree;
  }

  /// A node that has the source and a reader of another has taken its place, whatever its operator.
  void pair_replacements() {
    for (std::uint32_t a = 0; a < a_->size() && !is_complete(); ++a) {
      if (twins_a_[a] != no_vertex || !exists(a_->vertices[a].node)) continue;
      for (const Link& reader : a_->readers(a)) {
        const std::uint32_t b = source_of_twin(reader);
        if (b == no_vertex || !exists(b_->vertices[b].node)) continue;
        const Agreement inputs = compare_inputs(a, b, 8);
        const bool reads_same_leaves = a_->vertices[a].leaves != 0 && a_->vertices[a].leaves == b_->vertices[b].leaves;
        const bool has_same_source = compare_inputs(a, b, 1).agree != 0;
        if (has_same_source || ((inputs.agree != 0 || reads_same_leaves) && inputs.disagree == 0)) pair(a, b);
      }
    }
  }

  Outline* a_;
  Outline* b_;
  Anchors anchors_;
  std::vector<std::uint32_t> twins_a_;
  std::vector<std::uint32_t> twins_b_;
  std::uint32_t paired_ = 0;
  std::vector<std::uint32_t> fresh_;  // Paired, with neighbours that are not yet proposed.
  std::priority_queue<Candidate> candidates_;
};

Matching best_matching(Outline& a, Outline& b) {
  Matching best{a, b, Anchors::names};
  if (best.changes() == 0) return best;
  a.add_weights();
  b.add_weights();
  std::uint64_t fewest = best.changes();
  for (const Anchors anchors : {Anchors::structure, Anchors::weights}) {
    if (fewest <= 1 && a.size() != b.size()) break;
    Matching other{a, b, anchors};
    if (const std::uint64_t changes = other.changes(); changes < fewest) {
      fewest = changes;
      best = std::move(other);
    }
  }
  return best;
}

}  // namespace

void match_nodes(Comparison& comparison, const GraphPair& pair) {
  Outline before{comparison.before, pair, true};
  Outline after{comparison.after, pair, false};
  const Matching matching = best_matching(before, after);
  for (std::uint32_t vertex = 0; vertex < before.size(); ++vertex) {
    const NodeId a = before.vertices[vertex].node;
    if (!exists(a) || matching.twin(vertex) == no_vertex) continue;
    const NodeId b = after.vertices[matching.twin(vertex)].node;
    if (!exists(b)) continue;
    comparison.link(a, b);
    const std::span<const ValueId> outputs = comparison.before.wiring.outputs(a);
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      const ValueId twin = comparison.after.wiring.output(b, at);
      if (exists(outputs[at]) && exists(twin)) comparison.link(outputs[at], twin);
    }
  }
}

}  // namespace onnxlens::analysis::diff
