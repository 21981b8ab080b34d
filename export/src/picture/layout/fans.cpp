// Dot orders a rank by its crossings alone, and may hang all the branches of a fan on one side of the main path.
#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

#include "layers.hpp"

namespace onnxlens::exporter::picture {
namespace {

constexpr std::size_t longest_branch = 16;
constexpr std::size_t largest_closed_up = 400;  ///< Vertices. Each fan takes a pass over all of them.
constexpr double nudge = 4;                     ///< Enough to tell the order. `make_room` finds the distance.

class FanBalancer {
 public:
  explicit FanBalancer(Layers& layers)
      : layers_(layers),
        leaving_(layers.vertices.size(), layers.hops.size(), [&](Index hop) { return layers.hops[hop].upper; }) {}

  /// Moves branches over, in their order, until neither side has two more than the other.
  void balance(Index fork) {
    if (leaving_[fork].size() < 3) return;
    const Index main = next_on_main(fork);
    if (main == none) return;
    const double middle = x(main);
    std::vector<Index> left;
    std::vector<Index> right;
    for (const Index hop : leaving_[fork]) {
      const Index start = layers_.hops[hop].lower;
      if (start != main && !layers_.vertices[start].passes()) (x(start) < middle ? left : right).push_back(start);
    }
    const double towards = left.size() > right.size() ? 1 : -1;
    std::vector<Index>& crowded = towards > 0 ? left : right;
    const std::size_t surplus = (crowded.size() - std::min(left.size(), right.size())) / 2;
    if (surplus == 0) return;
    std::ranges::sort(crowded, {}, [&](Index start) { return std::pair{towards * x(start), start}; });
    std::vector<std::vector<Index>> branches;
    for (const Index start : crowded) {
      if (branches.emplace_back(free_branch(start, main)).empty()) return;
    }
    const double outermost = x(crowded.front());
    const std::size_t kept = crowded.size() - surplus;
    const double freed = std::abs(outermost - x(crowded[surplus]));
    for (std::size_t at = 0; at < branches.size(); ++at) {
      const double place = static_cast<double>(at) - static_cast<double>(kept) + (at < kept ? 0 : 1);
      for (const Index vertex : branches[at]) x(vertex) = middle + towards * nudge * place;
    }
    if (layers_.vertices.size() <= largest_closed_up) close_up(outermost, towards, freed);
  }

 private:
  [[nodiscard]] double& x(Index vertex) const { return layers_.vertices[vertex].x; }

  /// Moves all that lies beyond `edge` into the room that was freed, as far as each row keeps its order.
  void close_up(double edge, double towards, double freed) {
    const auto is_beyond = [&](Index vertex) { return towards * (edge - x(vertex)) > nudge; };
    for (Index rank = 0; rank < layers_.ranks; ++rank) {
      for (const Index outer : layers_.rows[rank] | std::views::filter(is_beyond)) {
        for (const Index inner : layers_.rows[rank] | std::views::filter(std::not_fn(is_beyond)))
          freed = std::min(freed, std::abs(x(outer) - x(inner)) - nudge);
      }
    }
    for (Index vertex = 0; vertex < layers_.vertices.size() && freed > 0; ++vertex) {
      if (is_beyond(vertex)) x(vertex) += towards * freed;
    }
  }

  [[nodiscard]] Index next_on_main(Index vertex) const {
    const auto hops = leaving_[vertex];
    const auto found = std::ranges::find(hops, main_weight, [&](Index hop) { return layers_.hops[hop].weight; });
    return found == hops.end() ? none : layers_.hops[*found].lower;
  }

  [[nodiscard]] bool is_link(Index vertex) const {
    return layers_.arriving[vertex].size() == 1 && leaving_[vertex].size() == 1;
  }

  /// The vertices from `start` until it meets the main path, which is at `main` in that rank. Empty if
  /// anything else touches either of them on the way, since the branch might then cross that on the other side.
  [[nodiscard]] std::vector<Index> free_branch(Index start, Index main) const {
    std::vector<Index> branch;
    const double middle = x(main);
    for (Index vertex = start; vertex != main; vertex = layers_.hops[leaving_[vertex][0]].lower) {
      if (branch.size() == longest_branch || !is_link(vertex) || !is_link(main) ||
          std::abs(x(main) - middle) >= nudge || layers_.vertices[vertex].frame != layers_.vertices[main].frame) {
        return {};
      }
      branch.push_back(vertex);
      main = layers_.hops[leaving_[main][0]].lower;
    }
    return branch;
  }

  Layers& layers_;
  const Groups leaving_;
};

}  // namespace

void balance_fans(Layers& layers) {
  FanBalancer balancer{layers};
  for (Index fork = 0; fork < layers.vertices.size(); ++fork) balancer.balance(fork);
}

}  // namespace onnxlens::exporter::picture
