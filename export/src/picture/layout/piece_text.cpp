#include "piece_text.hpp"

#include <algorithm>
#include <map>
#include <onnxlens/wire/concat.hpp>

#include "../metrics.hpp"

namespace onnxlens::exporter::picture {
namespace {

constexpr double points_per_inch = 72;

class PieceWriter {
 public:
  PieceWriter(const Layers& layers, Index first, Index last) : layers_(layers) {
    for (Index rank = first; rank <= last; ++rank) {
      row_starts_.push_back(size());
      vertices_.insert(vertices_.end(), layers.rows[rank].begin(), layers.rows[rank].end());
    }
    row_starts_.push_back(size());
    joined_.resize(size());
    std::iota(joined_.begin(), joined_.end(), 0);
  }

  std::string write() {
    // Without `newrank`, dot fails on some clusters. It need not route the edges.
    append(text_, "digraph{newrank=true;splines=none;nodesep=", vertex_gap / points_per_inch,
           ";node[shape=box,fixedsize=true,label=\"\",height=.2,width=.02]\n");
    write_nodes();
    const bool framed = write_frames();
    write_edges();
    tie_parts(framed);
    return std::move(text_) + "}";
  }

 private:
  struct Cluster {
    std::vector<Index> nodes;
    std::vector<Index> frames;
  };

  [[nodiscard]] Index size() const { return static_cast<Index>(vertices_.size()); }
  [[nodiscard]] Index frame_of(Index node) const { return layers_.vertices[vertices_[node]].frame; }

  void write_nodes() {
    for (Index node = 0; node < size(); ++node) {
      const auto thousandths = static_cast<int>(layers_.vertices[vertices_[node]].width * 1000 / points_per_inch + 1);
      append(text_, node);
      if (thousandths > 1) append(text_, "[width=\"", thousandths, "e-3\"]");
      text_ += '\n';
    }
  }

  /// Leaves out the frames around the whole piece, and returns whether there are others.
  bool write_frames() {
    Index outer = frame_of(0);
    for (Index node = 0; node < size(); ++node) outer = layers_.common_frame(outer, frame_of(node));
    for (Index node = 0; node < size(); ++node) {
      Index frame = frame_of(node);
      bool known = clusters_.contains(frame);
      clusters_[frame].nodes.push_back(node);
      for (; frame != outer && !known; frame = layers_.frames[frame].parent) {
        known = clusters_.contains(layers_.frames[frame].parent);
        clusters_[layers_.frames[frame].parent].frames.push_back(frame);
      }
    }
    for (const Index frame : clusters_[outer].frames) write_cluster(frame, 1);
    return !clusters_[outer].frames.empty();
  }

  /// The order of named clusters would depend on addresses in Graphviz 2.42.
  void write_cluster(Index frame, Index depth) {
    constexpr Index deepest = 8;  // `make_room` keeps deeper frames apart by itself.
    append(text_, "{cluster=true;margin=", frame_padding, ';', join(clusters_[frame].nodes, " "), '\n');
    if (depth < deepest) {
      for (const Index inner : clusters_[frame].frames) write_cluster(inner, depth + 1);
    } else {
      for (std::vector<Index> pending = clusters_[frame].frames; !pending.empty();) {
        const Cluster& inner = clusters_[pending.back()];
        pending.pop_back();
        pending.insert(pending.end(), inner.frames.begin(), inner.frames.end());
        append(text_, join(inner.nodes, " "), '\n');
      }
    }
    text_ += "}\n";
  }

  void write_edges() {
    for (std::size_t row = 1; row + 1 < row_starts_.size(); ++row) {
      const auto above = std::span{vertices_}.first(row_starts_[row]).subspan(row_starts_[row - 1]);
      for (Index node = row_starts_[row]; node < row_starts_[row + 1]; ++node) {
        for (const Index index : layers_.arriving[vertices_[node]]) {
          const Hop& hop = layers_.hops[index];
          write_edge(row_starts_[row - 1] + static_cast<Index>(std::ranges::find(above, hop.upper) - above.begin()),
                     node, hop.weight);
        }
      }
    }
  }

  /// Without a weight, it only ties two parts together.
  void write_edge(Index upper, Index lower, Index weight) {
    append(text_, upper, "->", lower);
    // Dot pulls the sides of a cluster together with a weight of 128 (`contain_clustnodes` in its position.c), and
    // straight lines matter more. Weights do not count when it orders a rank.
    if (weight > 0) append(text_, "[weight=", 64 * weight, ']');
    text_ += '\n';
    const Index a = top_of(upper);
    const Index b = top_of(lower);
    joined_[std::max(a, b)] = std::min(a, b);
  }

  /// The first node of the connected part.
  Index top_of(Index node) {
    while (joined_[node] != node) node = joined_[node] = joined_[joined_[node]];
    return node;
  }

  /// In a connected graph whose edges all span one rank, dot must find the ranks that we have. The
  /// root also keeps the first row in the order that the piece above gave it.
  void tie_parts(bool framed) {
    const bool ordered = !framed && layers_.vertices[vertices_[0]].rank > 0;
    if (row_starts_[1] > 1) {
      if (ordered) text_ += "root[ordering=out]\n";
      for (Index node = 0; node < row_starts_[1]; ++node)
        if (ordered || top_of(node) == node) append(text_, "root->", node, '\n');
    }
    for (std::size_t row = 1; row + 1 < row_starts_.size(); ++row) {
      for (Index node = row_starts_[row]; node < row_starts_[row + 1]; ++node) {
        if (top_of(node) != node) continue;
        Index nearest = row_starts_[row - 1];
        const auto shared = [&](Index other) { return layers_.common_frame(frame_of(other), frame_of(node)); };
        for (Index other = nearest; other < row_starts_[row]; ++other)
          if (shared(other) >= shared(nearest)) nearest = other;
        write_edge(nearest, node, 0);
      }
    }
  }

  const Layers& layers_;
  std::vector<Index> vertices_;
  std::vector<Index> row_starts_;
  std::vector<Index> joined_;
  std::map<Index, Cluster> clusters_;
  std::string text_;
};

}  // namespace

std::string piece_text(const Layers& layers, Index first, Index last) {
  return PieceWriter{layers, first, last}.write();
}

}  // namespace onnxlens::exporter::picture
