#include "hash.hpp"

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

}  // namespace onnxlens::exporter::drawing
