#pragma once

#include <onnxlens/schema/model.hpp>
#include <span>
#include <vector>

namespace onnxlens::analysis {

/// What the main graph's outputs depend on, through any bodies and calls.
struct LiveParts {
  /// `sinks` are needed although no output depends on them.
  LiveParts(const schema::Model& model, std::span<const NodeId> sinks);

  IdVector<NodeId, bool> nodes;
  IdVector<ValueId, bool> values;
  IdVector<GraphId, bool> graphs;
  /// One call of each live function. That of a caller comes before those in it.
  std::vector<NodeId> calls;
};

}  // namespace onnxlens::analysis
