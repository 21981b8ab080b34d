#pragma once

#include <cstdint>
#include <memory>
#include <onnxlens/analysis/roles.hpp>
#include <onnxlens/schema/ids.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a picture shows, before it has positions. All text is `printable`, and short except in tooltips.
namespace onnxlens::exporter {

enum class BoxId : std::uint32_t {};

enum class BoxKind : std::uint8_t {
  op,     ///< One operator.
  block,  ///< A closed group.
  frame,  ///< An open group, drawn around the boxes whose parent it is.
  input,
  output,
  junction,  ///< A dot or, with a label, a tag that edges pass through.
};

/// In the picture of a diff. A box that holds several changes takes the last of these.
enum class BoxChange : std::uint8_t { none, weights, changed, removed, added };

struct Box {
  BoxKind kind = BoxKind::op;
  analysis::Family family = analysis::Family::other;  ///< Gives the colour.
  std::string label{};
  std::vector<std::string> lines{};         ///< Small print under the label; for a frame, beside it.
  std::string tooltip{};                    ///< May have several lines.
  std::string symbol{};                     ///< Such as "+": a small circle with this stands for the box.
  std::string mark{};                       ///< Such as "int8": a badge on the box.
  BoxId parent = no<BoxId>;                 ///< A frame, with a lower id.
  std::uint32_t repeat = 1;                 ///< Above 1, "×N" follows the label.
  std::vector<NodeId> nodes{};              ///< Of all copies.
  std::vector<std::string_view> tensors{};  ///< Of an input or output: names, as the model has them.
  double parameters = 0;                    ///< Of all copies.
  double macs = 0;                          ///< Of all copies.
  double time_ms = 0;                       ///< Of the nodes that it lists, if there is a profile.
  bool highlighted = false;
  BoxChange change = BoxChange::none;
};

enum class EdgeKind : std::uint8_t {
  plain,
  main,    ///< On the path of the model's work, which should run straight.
  side,    ///< Dashed: a mask, a table or a condition.
  unseen,  ///< The link between two tags.
};

/// Either end may be a frame that lists a node of its own, such as an If. An invalid model may have cycles.
struct Edge {
  BoxId from;
  BoxId to;
  EdgeKind kind = EdgeKind::plain;
  std::string label{};  ///< The tensor's shape, where it is worth saying.
  std::string tooltip{};
};

/// A profile's total, and the parts of it that no box holds.
struct DiagramTime {
  double total_ms = 0;
  double hidden_ms = 0;
  double inserted_ms = 0;
  double unmatched_ms = 0;
};

/// What Graphviz made of the pieces of one layout.
struct PlacedPieces;

struct Diagram {
  std::string title;
  std::string subtitle;
  /// Apart from inputs, outputs and junctions, boxes stand in the order of the data's flow, and those of one frame
  /// together.
  IdVector<BoxId, Box> boxes;
  std::vector<Edge> edges;     ///< At most one for each pair of boxes.
  std::vector<NodeId> hidden;  ///< The nodes of the main graph that no box lists.
  std::optional<DiagramTime> time{};
  /// Of the first draft, since what else fits a page depends on Graphviz. It leaves out a title that comes from the
  /// file's name. Set it to 0 if you change the diagram: its pictures then have no stamp.
  std::uint64_t hash = 0;
  std::string failure{};  ///< Why the model cannot run on its shapes, if so. It is for a message, and is not drawn.
  /// From a layout of this diagram or a similar one. It saves time, and never changes the result.
  std::shared_ptr<const PlacedPieces> placed{};
};

/// Whether a box is the frame or lies inside it, at any depth.
inline bool lies_in(const Diagram& diagram, BoxId box, BoxId frame) {
  while (exists(box) && box != frame) box = diagram.boxes[box].parent;
  return exists(box);
}

}  // namespace onnxlens::exporter
