#include "sheets.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <onnxlens/export/text.hpp>

#include "../diagram/block_captions.hpp"
#include "../diagram/captions.hpp"
#include "../diagram/edges.hpp"
#include "drawings.hpp"

namespace onnxlens::exporter::viewer {
namespace {

using analysis::BlockKind;
using drawing::Link;
using PartList = std::vector<PartId>;  ///< Ascending.
using LinkList = std::vector<std::uint32_t>;

/// Makes the diagram of one sheet after another, each in time by its own size.
class SheetMaker {
 public:
  SheetMaker(const Parts& parts, const drawing::Selection& selection, const drawing::Outline& outline)
      : parts_(parts),
        blocks_(parts.blocks()),
        outline_(outline),
        sketch_(blocks_.network(), selection),
        boxes_(parts.ids().size(), no<BoxId>) {}

  /// `open` are the parts inside `owner` that are frames in its sheet.
  void make(PartId owner, const PartList& open) {
    sketch_.diagram() = {};
    shown_.clear();
    auxiliary_.clear();
    add_children(owner, no<BoxId>, open);
    const LinkList places = links_of(owner);
    std::vector<Link> links;
    for (const std::uint32_t place : places) {
      Link& link = links.emplace_back(parts_.links()[place]);
      link.from = box_in(owner, link.from);
      link.to = box_in(owner, link.to);
    }
    owner == root_part ? add_ends(sketch_, links, outline_.folding) : add_ports(links, places);
    const bool with_shapes = lists_operators(owner) && !shapes_vary(owner);
    connect_boxes(sketch_, links, auxiliary_, with_shapes, outline_.towers);
    if (with_shapes) keep_ports_narrow();
    list_links(links, places);
    add_tags(sketch_.diagram());
    pass_links_on();
  }

  const Diagram& diagram() { return sketch_.diagram(); }

  /// What the boxes and edges stand for.
  void write_meaning(JsonWriter& json) {
    json.key("parts").array([&] {
      for (const PartId part : shown_) json.value(to_index(part));
    });
    json.key("links").array([&] {
      for (const LinkList& places : edge_links_) json.values(places);
    });
    json.key("tensors").array([&] {
      for (const Box& box : diagram().boxes) {
        json.array([&] {
          for (const std::string_view name : box.tensors)
            json.value(number_of(blocks_.network().model().wiring().find(name)));
        });
      }
    });
  }

 private:
  /// At the last level, boxes and edges say as much as with `--detail ops`.
  [[nodiscard]] bool lists_operators(PartId owner) const {
    return blocks_[parts_[owner].block].kind == BlockKind::fused;
  }

  /// Whether it stands for copies whose tensors differ in shape.
  [[nodiscard]] bool shapes_vary(PartId owner) const {
    bool vary = false;
    blocks_.for_each_vertex(parts_[owner].block, [&](VertexId vertex) { vary |= blocks_.varying_axes(vertex) != 0; });
    return vary;
  }

  void add_children(PartId parent, BoxId frame, const PartList& open) {
    const IdRange<PartId> inside = parts_[parent].inside;
    for (std::size_t at = 0; at < inside.size(); at += 1 + parts_[inside[at]].inside.size()) {
      const PartId id = inside[at];
      if (!parts_[id].is_fixed && !std::ranges::binary_search(open, id)) {
        add_closed(id, frame);
        continue;
      }
      std::optional<Box> box = drawing::open_frame(blocks_, parts_[id].block);
      const bool is_core = parts_[id].is_fixed && lists_operators(id);
      boxes_[id] = box && !is_core ? add_box(id, *std::move(box), frame) : frame;
      add_children(id, boxes_[id], open);
    }
  }

  void add_closed(PartId id, BoxId frame) {
    const Part& part = parts_[id];
    const analysis::Block& block = blocks_[part.block];
    Box box = lists_operators(part.parent) && block.kind == BlockKind::op
                  ? drawing::operator_box(blocks_.network(), block.lead)
                  : drawing::closed_box(blocks_, part.block);
    box.parameters = block.work.parameters;
    box.macs = block.work.macs;
    if (part.ms > 0 && box.symbol.empty())
      box.lines.push_back(concat(short_time(part.ms), part.is_in_repeat ? ", all copies" : ""));
    boxes_[id] = add_box(id, std::move(box), frame);
    for (const PartId inner : part.inside) boxes_[inner] = boxes_[id];
    if (part.is_auxiliary) auxiliary_.insert(boxes_[id]);
  }

  BoxId add_box(PartId id, Box box, BoxId frame) {
    box.parent = frame;
    shown_.push_back(id);
    return sketch_.add(std::move(box));
  }

  [[nodiscard]] BoxId box_in(PartId owner, PartId id) const {
    return parts_[owner].inside.contains(id) ? boxes_[id] : no<BoxId>;
  }

  [[nodiscard]] LinkList links_of(PartId owner) const {
    LinkList places;
    if (owner == root_part) {
      places.resize(parts_.links().size());
      std::iota(places.begin(), places.end(), 0);
    } else {
      for (const PartId id : parts_[owner].inside)
        places.insert(places.end(), parts_.links_at(id).begin(), parts_.links_at(id).end());
      std::ranges::sort(places);
      places.erase(std::ranges::unique(places).begin(), places.end());
    }
    std::erase_if(places, [&](std::uint32_t place) {
      const Link& link = parts_.links()[place];
      const BoxId from = box_in(owner, link.from);
      return exists(from) && from == box_in(owner, link.to);
    });
    return places;
  }

  /// Links enter at dots along the top, one for each source, and leave at dots along the bottom.
  void add_ports(std::vector<Link>& links, const LinkList& places) {
    std::map<std::pair<PartId, BoxId>, BoxId> entries;
    std::map<PartId, BoxId> exits;
    const auto port = [&](auto& ports, auto key) {
      const auto [known, is_new] = ports.try_emplace(key);
      if (is_new) known->second = sketch_.add({.kind = BoxKind::junction});
      return known->second;
    };
    for (std::size_t at = 0; at < links.size(); ++at) {
      Link& link = links[at];
      const PartId source = parts_.links()[places[at]].from;
      if (!exists(link.to)) link.to = port(exits, source);
      if (exists(link.from)) continue;
      link.from = port(entries, std::pair{source, exists(source) ? no<BoxId> : link.to});
      if (exists(source) && parts_[source].is_auxiliary && !auxiliary_.contains(link.to)) auxiliary_.insert(link.from);
    }
  }

  /// Labels side by side along the top would make a frame several times as wide.
  void keep_ports_narrow() {
    std::vector<Edge>& edges = sketch_.diagram().edges;
    const auto enters = [&](const Edge& edge) { return to_index(edge.from) >= shown_.size(); };
    if (std::ranges::count_if(edges, enters) < 2) return;
    for (Edge& edge : edges) {
      if (enters(edge)) edge.label.clear();
    }
  }

  /// The first edges are those of the pairs of boxes, in the order of their first links.
  void list_links(const std::vector<Link>& links, const LinkList& places) {
    std::map<std::pair<BoxId, BoxId>, std::size_t> edges;
    edge_links_.clear();
    for (std::size_t at = 0; at < links.size(); ++at) {
      const std::size_t edge = edges.try_emplace({links[at].from, links[at].to}, edges.size()).first->second;
      edge_links_.resize(edges.size());
      edge_links_[edge].push_back(places[at]);
    }
  }

  /// Each later edge leads to a dot or tag, and carries all that goes on from there.
  void pass_links_on() {
    const std::vector<Edge>& edges = diagram().edges;
    const std::size_t first = edge_links_.size();
    edge_links_.resize(edges.size());
    const wire::Lists<std::size_t> leaving{diagram().boxes.size(), [&](auto add) {
                                             for (std::size_t at = 0; at < edges.size(); ++at)
                                               add(to_index(edges[at].from), at);
                                           }};
    const auto gather = [&](const auto& self, std::size_t edge, LinkList& into) -> void {
      if (edge < first) return void(into.insert(into.end(), edge_links_[edge].begin(), edge_links_[edge].end()));
      for (const std::size_t next : leaving[to_index(edges[edge].to)]) self(self, next, into);
    };
    for (std::size_t edge = first; edge < edges.size(); ++edge) gather(gather, edge, edge_links_[edge]);
  }

  const Parts& parts_;
  const Blocks& blocks_;
  const drawing::Outline& outline_;
  drawing::Sketch sketch_;
  IdVector<PartId, BoxId> boxes_;
  PartList shown_;  ///< The part of each box. Inputs, outputs and junctions come after them.
  std::unordered_set<BoxId> auxiliary_;
  std::vector<LinkList> edge_links_;
};

/// The overview first, and the sheet with nothing open last.
std::vector<PartList> root_sheets(const Parts& parts, const drawing::BlockSet& open_blocks) {
  constexpr std::size_t most_frames = 16;
  PartList open;
  IdVector<PartId, bool> is_open(parts.ids().size());
  is_open[root_part] = true;
  for (const PartId id : parts[root_part].inside) {
    const Part& part = parts[id];
    is_open[id] = is_open[part.parent] && (part.is_fixed || open_blocks.contains(part.block));
    if (is_open[id] && !part.is_fixed) open.push_back(id);
  }
  std::vector<PartList> sheets{open};
  for (std::size_t at = 0; open.size() <= most_frames && at < open.size(); ++at) {
    PartList rest = open;
    std::erase_if(rest, [&](PartId id) { return id == open[at] || parts[open[at]].inside.contains(id); });
    if (!rest.empty()) sheets.push_back(std::move(rest));
  }
  if (!open.empty()) sheets.emplace_back();
  return sheets;
}

}  // namespace

Status write_sheets(JsonWriter& json, const Parts& parts, const drawing::Selection& selection,
                    const drawing::Outline& outline) {
  SheetMaker maker{parts, selection, outline};
  Drawings drawings;
  Status status = done;
  const auto write_sheet = [&](PartId owner, const PartList& open) {
    if (!status) return;
    maker.make(owner, open);
    const Result<std::uint32_t> drawing = drawings.add(maker.diagram());
    if (!drawing) return void(status = drawing.error());
    json.object([&] {
      json.field("owner", to_index(owner));
      json.field("drawing", *drawing);
      json.key("open").array([&] {
        for (const PartId id : open) json.value(to_index(id));
      });
      maker.write_meaning(json);
    });
  };
  json.key("sheets").array([&] {
    for (const PartList& open : root_sheets(parts, outline.open)) write_sheet(root_part, open);
    for (const PartId id : parts[root_part].inside) {
      if (!parts[id].inside.empty() && !parts[id].is_fixed) write_sheet(id, {});
    }
  });
  drawings.write(json.key("drawings"));
  return status;
}

}  // namespace onnxlens::exporter::viewer
