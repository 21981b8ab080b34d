#pragma once

#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/analysis/network.hpp>

namespace onnxlens::analysis::cost {

struct VertexCost {
  Cost cost{};
  std::uint64_t output_bytes = 0;  ///< Of one iteration.
};

/// The cost of each vertex with its marks, in its own call of a function and over all iterations of the loops
/// around it. `costs` must hold the memory.
IdVector<VertexId, VertexCost> vertex_costs(const Network& network, const Costs& costs);

}  // namespace onnxlens::analysis::cost
