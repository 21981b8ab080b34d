#include "extent.hpp"

#include <algorithm>

#include "block_captions.hpp"

namespace onnxlens::exporter::drawing {
namespace {

// What the layout leaves between boxes and inside a frame, in points.
constexpr double gap_along = 20;
constexpr double gap_across = 20;
constexpr double frame_along = 36;
constexpr double frame_across = 28;

}  // namespace

Result<Extent> measure(Diagram& diagram, const LayoutOptions& options) {
  const auto boxes = static_cast<std::size_t>(std::ranges::count_if(
      diagram.boxes, [](const Box& box) { return box.kind != BoxKind::frame && box.kind != BoxKind::junction; }));
  if (boxes > page.boxes) return Extent{0, 0, boxes};
  const Result<Layout> layout = lay_out(diagram, options);
  if (!layout) return layout.error();
  diagram.placed = layout->placed;
  const Size size = layout->size;
  return options.direction == Direction::down ? Extent{size.height, size.width, boxes}
                                              : Extent{size.width, size.height, boxes};
}

Extent ExtentGuesser::closed(BlockId id) {
  const auto [known, is_new] = closed_.try_emplace(id);
  if (is_new) {
    const Size size = box_size(closed_box(blocks_, id));
    known->second =
        direction_ == Direction::down ? Extent{size.height, size.width, 1} : Extent{size.width, size.height, 1};
  }
  return known->second;
}

Extent ExtentGuesser::opened(BlockId id, const BlockSet& open) {
  const std::span<const BlockId> children = shown_inside(blocks_, id);
  const auto [known, is_new] = insides_.try_emplace(id);
  Inside& inside = known->second;
  if (is_new) inside = {blocks_.edges_among(children), id != blocks_.root() && open_frame(blocks_, id).has_value()};

  std::vector<Extent> parts;
  for (const BlockId child : children)
    parts.push_back(open.contains(child) || opens_with_parent(blocks_, child) ? opened(child, open) : closed(child));
  // Each child starts once all that feed it have ended, unless it only feeds others: then it ends just in time.
  std::vector<double> starts(parts.size());
  std::vector<bool> is_fed(parts.size());
  for (const auto& [from, to] : inside.edges) {
    starts[to] = std::max(starts[to], starts[from] + parts[from].length + gap_along);
    is_fed[to] = true;
  }
  for (const auto& [from, to] : inside.edges) {
    if (!is_fed[from]) starts[from] = starts[to] - parts[from].length - gap_along;
    is_fed[from] = true;
  }
  Extent whole;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    double breadth = -gap_across;
    for (std::size_t other = 0; other < parts.size(); ++other) {
      if (starts[other] <= starts[at] && starts[at] < starts[other] + parts[other].length)
        breadth += parts[other].breadth + gap_across;
    }
    whole = {std::max(whole.length, starts[at] + parts[at].length), std::max(whole.breadth, breadth),
             whole.boxes + parts[at].boxes};
  }
  return inside.has_frame ? Extent{whole.length + frame_along, whole.breadth + frame_across, whole.boxes} : whole;
}

}  // namespace onnxlens::exporter::drawing
