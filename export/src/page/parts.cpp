#include "parts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <onnxlens/analysis/block_names.hpp>
#include <onnxlens/export/text.hpp>
#include <ranges>
#include <set>
#include <tuple>

#include "../diagram/block_captions.hpp"
#include "../picture/metrics.hpp"

namespace onnxlens::exporter::viewer {

using analysis::Block;
using analysis::BlockKind;

Parts::Parts(const Blocks& blocks, const drawing::Selection& selection, const analysis::Timing* timing)
    : blocks_(blocks) {
  drawing::Sketch sketch{blocks.network(), selection};
  add(blocks.root(), no<PartId>, sketch);
  keep_distinct(sketch.links());
  if (timing != nullptr) add_times(sketch, *timing);
}

void Parts::add(BlockId id, PartId parent, drawing::Sketch& sketch) {
  const Block& block = blocks_[id];
  const bool is_repeat = block.kind == BlockKind::repeat;
  std::span<const BlockId> children = drawing::shown_inside(blocks_, id);
  // Copies of a single operator open too, so that one of them can be picked.
  if (is_repeat && children.empty()) children = std::span{block.children}.first(1);

  Part part{.block = id, .parent = parent};
  if (exists(parent)) {
    // A formula and the reshapes around it go by one name, so they open together.
    const Block& around = blocks_[parts_[parent].block];
    const bool is_core = block.kind == BlockKind::fused && around.kind == BlockKind::fused &&
                         block_label(blocks_, id) == block_label(blocks_, parts_[parent].block);
    part.is_fixed = !children.empty() && (is_core || drawing::opens_with_parent(blocks_, id));
    part.is_auxiliary = block.is_auxiliary || parts_[parent].is_auxiliary;
    part.is_in_repeat = around.kind == BlockKind::repeat || parts_[parent].is_in_repeat;
  }
  const PartId own = parts_.add(std::move(part));
  sketch.add({.kind = children.empty() ? BoxKind::op : BoxKind::frame});
  if (block.kind == BlockKind::op) sketch.place(block.lead, own);
  for (const BlockId child : children) add(child, own, sketch);
  parts_[own].inside = {to_index(own) + 1, parts_.size()};
  if (!is_repeat) return;
  parts_[own].twins = blocks_.twins(id);
  for (const auto& [vertex, twin] : parts_[own].twins) sketch.place_copy(vertex, twin, own, block.is_parallel);
}

void Parts::keep_distinct(const std::vector<drawing::Link>& links) {
  std::set<std::tuple<BoxId, BoxId, ValueId, bool>> seen;
  for (const drawing::Link& link : links) {
    if (seen.emplace(link.from, link.to, link.leaves_as, link.is_shared).second) links_.push_back(link);
  }
  links_at_ = {parts_.size(), [&](auto add_link) {
                 for (std::uint32_t at = 0; at < links_.size(); ++at) {
                   for (const PartId end : {links_[at].from, links_[at].to}) {
                     if (exists(end)) add_link(to_index(end), at);
                   }
                 }
               }};
}

/// A node of a function has one time for all calls, so it counts in the first.
void Parts::add_times(const drawing::Sketch& sketch, const analysis::Timing& timing) {
  const analysis::DataGraph& graph = blocks_.network().graph();
  IdVector<NodeId, double> left = timing.own_ms;
  for (const VertexId vertex : graph.vertices()) {
    if (!exists(sketch.box_of(vertex))) continue;
    double& ms = parts_[sketch.box_of(vertex)].ms;
    ms += std::exchange(left[graph[vertex].node], 0);
    for (const analysis::Mark& mark : graph.marks(vertex)) ms += std::exchange(left[mark.node], 0);
  }
  for (const Part& part : std::views::reverse(parts_)) {
    if (exists(part.parent)) parts_[part.parent].ms += part.ms;
  }
}

void Parts::write(JsonWriter& json) const {
  json.key("parts").array([&] {
    for (const Part& part : parts_) json.object([&] { write_part(json, part); });
  });
  json.key("links").array([&] {
    for (const drawing::Link& link : links_)
      json.values(std::array{number_of(link.from), number_of(link.to), number_of(link.leaves_as)});
  });
}

void Parts::write_part(JsonWriter& json, const Part& part) const {
  const Block& block = blocks_[part.block];
  json.field("parent", number_of(part.parent));
  json.field("parameters", block.work.parameters);
  json.field("macs", block.work.macs);
  if (part.ms > 0) json.field("ms", part.ms);
  if (block.kind == BlockKind::op) json.field("vertex", to_index(block.lead));
  if (const std::string module = part.is_in_repeat ? analysis::module_label(blocks_, part.block) : ""; !module.empty())
    json.key("module").values(std::array{printable(module), shortened(module, 28)});
  if (part.inside.empty() || !exists(part.parent)) return;

  const std::optional<Box> named = drawing::open_frame(blocks_, part.block);
  const Box frame = named ? *named : Box{.label = shortened(analysis::block_label(blocks_, part.block), 40)};
  json.field("heading", picture::heading_of(frame));
  json.field("aside", picture::aside_of(frame));
  json.field("headingWidth", std::lround(picture::text_width(picture::heading_of(frame), picture::label_font)));
  json.field("asideWidth", std::lround(picture::text_width(picture::aside_of(frame), picture::small_font)));
  json.field("operators", block.operators);
  json.field("descendants", part.inside.size());
  if (part.is_fixed) json.field("fixed", true);
  if (block.kind == BlockKind::repeat) write_copies(json, part);
}

/// A row for each copy, in which twins stand at the same place.
void Parts::write_copies(JsonWriter& json, const Part& part) const {
  const std::vector<BlockId>& copies = blocks_[part.block].children;
  const std::size_t size = part.twins.size() / std::max<std::size_t>(copies.size() - 1, 1);
  const std::string_view common = blocks_.module(part.block);  // It takes time by the size of the block.
  json.key("copyNames").array([&] {
    for (const BlockId copy : copies) {
      const std::string_view module = blocks_.module(copy);
      json.value(module == common ? "" : shortened(module.substr(module.rfind('/') + 1), 20));
    }
  });
  json.key("copies").array([&] {
    for (std::size_t copy = 0; copy < copies.size(); ++copy) {
      json.array([&] {
        for (const auto& [vertex, twin] : std::span{part.twins}.subspan(copy == 0 ? 0 : (copy - 1) * size, size))
          json.value(to_index(copy == 0 ? twin : vertex));
      });
    }
  });
}

}  // namespace onnxlens::exporter::viewer
