#include "hash.hpp"

#include "block_captions.hpp"

namespace onnxlens::exporter::drawing {

std::uint64_t hash_of_draft(const Diagram& draft, const DiagramOptions& options) {
  std::uint64_t hash =
      hash_of(draft.boxes.size(), draft.subtitle, draft.hidden, options.title.has_value(), options.title.value_or(""),
              options.highlight, options.detail, options.expand, options.collapse);
  for (const Box& box : draft.boxes) {
    hash = hash_of(hash, box.kind, box.family, box.label, box.lines, box.tooltip, box.symbol, box.mark, box.parent,
                   box.repeat, box.nodes, box.tensors, box.parameters, box.macs, box.time_ms);
  }
  for (const Edge& edge : draft.edges) hash = hash_of(hash, edge.from, edge.to, edge.kind, edge.label, edge.tooltip);
  return hash;
}

std::uint64_t hash_of_blocks(std::uint64_t hash, const analysis::Blocks& blocks, analysis::BlockId id) {
  hash = hash_of(hash, blocks[id].children.size());
  for (const analysis::BlockId child : blocks[id].children) {
    const Box box = closed_box(blocks, child);
    hash = hash_of_blocks(hash_of(hash, box.label, box.lines, box.tooltip), blocks, child);
  }
  return hash;
}

}  // namespace onnxlens::exporter::drawing
