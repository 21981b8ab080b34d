#pragma once

#include <cstdint>
#include <onnxlens/analysis/network.hpp>
#include <onnxlens/export/diagram.hpp>
#include <span>
#include <vector>

namespace onnxlens::exporter::drawing {

using analysis::Network;
using analysis::ScopeId;
using analysis::Use;
using analysis::VertexId;

/// The vertices that are drawn. What crosses its border becomes an input or an output.
using Selection = IdVector<VertexId, bool>;

/// One value that goes from a box, or from outside, to a box or to the outside.
struct Link {
  BoxId from;
  BoxId to;
  VertexId source;  ///< The vertex in whose scope `value` is known.
  ValueId value;
  ValueId leaves_as;  ///< The same, unless marks rename it on its way to an output.
  bool is_back = false;
  bool is_shared = false;  ///< It goes from outside a ×N frame to a later one of copies in a row.
};

/// A diagram in the making. Its user adds boxes and says which vertices each holds; `links` then
/// gives the connections that follow from that.
class Sketch {
 public:
  Sketch(const Network& network, const Selection& selection);

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] bool is_selected(VertexId vertex) const { return selection_[vertex]; }
  Diagram& diagram() { return diagram_; }
  Box& operator[](BoxId id) { return diagram_.boxes[id]; }
  [[nodiscard]] BoxId box_of(VertexId vertex) const { return places_[vertex].box; }

  BoxId add(Box box) { return diagram_.boxes.add(std::move(box)); }
  /// If the box is not a frame, the vertices inside a holder stay unseen.
  void place(VertexId vertex, BoxId box);
  /// Puts a vertex of a later copy in the ×N `frame` where its `twin` of the first copy is. Call it
  /// once all boxes of the frame are added.
  void place_copy(VertexId vertex, VertexId twin, BoxId frame, bool is_parallel);

  /// In the order of their readers. An end outside the selection, or at an input or output, is `no<BoxId>`.
  [[nodiscard]] std::vector<Link> links() const;
  /// Lists each box's nodes and work, and the hidden nodes.
  void list_nodes();

 private:
  class Linker;

  struct Place {
    BoxId box = no<BoxId>;
    /// For a later copy: the boxes of its frame, among which the first copy's edges stand for its own.
    IdRange<BoxId> copied{};
    bool follows_copy = false;
  };

  const Network& network_;
  const Selection& selection_;
  Diagram diagram_;
  IdVector<VertexId, Place> places_;
};

}  // namespace onnxlens::exporter::drawing
