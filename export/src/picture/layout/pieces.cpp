// Dot's time grows faster than its input, so it sees the diagram in pieces of a few ranks, and each
// distinct piece only once. Neighbouring pieces share a rank, by which they are lined up.
#include <algorithm>
#include <cmath>
#include <onnxlens/wire/hash.hpp>
#include <unordered_map>
#include <utility>

#include "graphviz.hpp"
#include "layers.hpp"
#include "piece_text.hpp"

struct onnxlens::exporter::PlacedPieces {
  std::unordered_map<std::string, std::vector<double>, wire::TextHash> by_text;
};

namespace onnxlens::exporter::picture {
namespace {

// Budgets for the vertices and hops of one piece. A small diagram can afford to have fewer seams.
constexpr std::size_t small_diagram = 4000;
constexpr std::size_t small_diagram_budget = 700;
constexpr std::size_t large_diagram_budget = 300;
constexpr std::size_t widest_row = 160;
constexpr std::size_t effort_of_a_run = 20;  // Beyond its vertices and hops.

constexpr double most_drift = 400;

class PiecePlacer {
 public:
  PiecePlacer(Layers& layers, std::size_t effort, const PlacedPieces* earlier)
      : layers_(layers),
        earlier_(earlier),
        effort_(effort),
        budget_(layers.vertices.size() <= small_diagram ? small_diagram_budget : large_diagram_budget),
        costs_(layers.ranks) {
    for (Index rank = 0; rank < layers.ranks; ++rank)
      for (const Index vertex : layers.rows[rank]) costs_[rank] += 1 + layers.arriving[vertex].size();
  }

  Result<Placement> run() {
    if (layers_.ranks > 0) pack_row(0);
    Index narrow = none;  // The last rank with one vertex.
    for (Index first = 0; first + 1 < layers_.ranks;) {
      if (width(first) == 1) narrow = first;
      const Index last = end_of_piece(first);
      if (last == first || spent_ >= effort_ || (width(first) == 1 && width(first + 1) == 1)) {
        pack_row(++first);
      } else if (Status placed = place_piece(std::exchange(first, last), last); !placed) {
        return placed.error();
      }
      if (width(first) == 1 && narrow != none) limit_drift(narrow, first);
    }
    return Placement{std::min(spent_, effort_), std::make_shared<const PlacedPieces>(std::move(known_))};
  }

 private:
  [[nodiscard]] std::size_t width(Index rank) const { return layers_.rows[rank].size(); }
  [[nodiscard]] double& x(Index vertex) const { return layers_.vertices[vertex].x; }

  /// The next rank with one vertex or else the narrowest in reach, so that copies are cut alike.
  /// `first` itself if the rows are too wide for dot.
  [[nodiscard]] Index end_of_piece(Index first) const {
    Index best = first;
    std::size_t cost = width(first);
    for (Index rank = first + 1; rank < layers_.ranks; ++rank) {
      const bool early = cost < budget_ / 3;
      cost += costs_[rank];
      if (cost > budget_ || width(first) > widest_row || costs_[rank] > widest_row) return best;
      if (width(rank) == 1 || rank + 1 == layers_.ranks) return rank;
      if (early || width(rank) <= width(best)) best = rank;
    }
    return best;
  }

  [[nodiscard]] Result<std::vector<double>> places_of(const std::string& piece) const {
    if (earlier_ != nullptr && earlier_->by_text.contains(piece)) return earlier_->by_text.at(piece);
    return run_dot(piece);
  }

  Status place_piece(Index first, Index last) {
    const auto [entry, is_new] = known_.by_text.try_emplace(piece_text(layers_, first, last));
    if (is_new) {
      Result<std::vector<double>> places = places_of(entry->first);
      if (!places) return places.error();
      entry->second = *std::move(places);
      spent_ += effort_of_a_run;
      for (Index rank = first; rank <= last; ++rank) spent_ += costs_[rank];
    }
    const std::span<const Index> seam = layers_.rows[first];
    seam_.clear();
    for (const Index vertex : seam) seam_.push_back(x(vertex));
    auto place = entry->second.begin();
    for (Index rank = first; rank <= last; ++rank)
      for (const Index vertex : layers_.rows[rank]) x(vertex) = *place++;

    const std::size_t anchor = heaviest_in(first);
    const bool is_free = first == 0 || seam.size() == 1;
    const double sign = (is_free ? lanes_lean(first, last, x(seam[anchor])) : disagreement(seam, anchor)) > 0 ? -1 : 1;
    const double shift = seam_[anchor] - sign * x(seam[anchor]);
    for (Index rank = first; rank <= last; ++rank)
      for (const Index vertex : layers_.rows[rank]) x(vertex) = sign * x(vertex) + shift;
    if (first > 0)
      for (std::size_t at = 0; at < seam.size(); ++at) x(seam[at]) = seam_[at];
    sort_row(last);
    return done;
  }

  /// The place in the row of the vertex from which the heaviest hop leaves.
  [[nodiscard]] std::size_t heaviest_in(Index rank) const {
    const std::span<const Index> row = layers_.rows[rank];
    Hop heaviest{row[0], none, 0};
    for (const Index vertex : layers_.rows[rank + 1])
      for (const Index hop : layers_.arriving[vertex])
        if (layers_.hops[hop].weight > heaviest.weight) heaviest = layers_.hops[hop];
    return static_cast<std::size_t>(std::ranges::find(row, heaviest.upper) - row.begin());
  }

  /// Mirrors what lies between two ranks of one vertex, if it leads still further from the middle. Copies that
  /// each end a little to one side would add up to a very wide picture.
  void limit_drift(Index first, Index last) {
    const double start = x(layers_.rows[first][0]);
    const double drift = x(layers_.rows[last][0]) - start;
    if (std::abs(start) < most_drift || drift * start <= 0) return;
    for (Index rank = first; rank <= last; ++rank)
      for (const Index vertex : layers_.rows[rank]) x(vertex) = 2 * start - x(vertex);
  }

  /// Positive if the piece is better mirrored: skip connections go on the side away from the labels.
  [[nodiscard]] double lanes_lean(Index first, Index last, double centre) const {
    double lean = 0;
    for (Index rank = first; rank <= last; ++rank) {
      for (const Index index : layers_.rows[rank]) {
        const Vertex& vertex = layers_.vertices[index];
        if (vertex.x != centre) lean += (vertex.kind == VertexKind::lane ? 4 : -1) * (vertex.x > centre ? 1 : -1);
      }
    }
    return layers_.runs_down() ? lean : -lean;
  }

  /// Positive if the seam is mostly the other way round in the piece above.
  [[nodiscard]] double disagreement(std::span<const Index> seam, std::size_t anchor) const {
    double total = 0;
    for (std::size_t at = 0; at < seam.size(); ++at)
      total -= (seam_[at] - seam_[anchor]) * (x(seam[at]) - x(seam[anchor]));
    return total;
  }

  void sort_row(Index rank) {
    std::ranges::sort(layers_.rows[rank], {}, [&](Index vertex) { return std::pair{x(vertex), vertex}; });
  }

  /// Without dot: each vertex under its sources, as far as its neighbours allow.
  void pack_row(Index rank) {
    const std::span<const Index> row = layers_.rows[rank];
    double previous = rank == 0 ? 0 : x(layers_.rows[rank - 1][0]);
    for (const Index vertex : row) {
      double sum = 0;
      double weights = 0;
      for (const Index hop : layers_.arriving[vertex]) {
        sum += x(layers_.hops[hop].upper) * layers_.hops[hop].weight;
        weights += layers_.hops[hop].weight;
      }
      previous = x(vertex) = weights > 0 ? sum / weights : previous;
    }
    sort_row(rank);
    double moved = 0;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const Vertex& left = layers_.vertices[row[at - 1]];
      Vertex& vertex = layers_.vertices[row[at]];
      const double push = std::max(0.0, left.x + left.right_room + vertex_gap + vertex.left_room - vertex.x);
      vertex.x += push;
      moved += push;
    }
    for (const Index vertex : row) x(vertex) -= std::round(moved / static_cast<double>(row.size()));
  }

  Layers& layers_;
  const PlacedPieces* earlier_;
  std::size_t effort_;
  std::size_t spent_ = 0;
  std::size_t budget_;
  std::vector<std::size_t> costs_;
  std::vector<double> seam_;  ///< Where the piece above put the shared rank.
  PlacedPieces known_;
};

}  // namespace

Result<Placement> place_pieces(Layers& layers, std::size_t effort, const PlacedPieces* earlier) {
  return PiecePlacer{layers, effort, earlier}.run();
}

}  // namespace onnxlens::exporter::picture
