#pragma once

#include <algorithm>
#include <onnxlens/analysis/flow.hpp>
#include <vector>

namespace onnxlens::analysis {

/// Converters and runtimes name a short run of nodes after its last. This gives the nodes before `last`, back to the
/// nearest for which `is_goal` holds, over nodes that carry data and are `is_free`; none if that is not close.
template <class IsFree, class IsGoal>
std::vector<NodeId> path_back(const schema::Wiring& wiring, const Flow& flow, NodeId last, IsFree is_free,
                              IsGoal is_goal) {
  constexpr std::size_t most_steps = 8;
  struct Step {
    NodeId node;
    std::size_t after;
  };
  std::vector<Step> steps{{last, 0}};
  for (std::size_t at = 0; at < steps.size() && at < most_steps; ++at) {
    if (is_goal(steps[at].node)) {
      std::vector<NodeId> path;
      for (; at != 0; at = steps[at].after) path.push_back(steps[at].node);
      return path;
    }
    const std::span<const ValueId> inputs = wiring.inputs(steps[at].node);
    for (const ValueId input : inputs.first(std::min<std::size_t>(inputs.size(), 2))) {
      const NodeId producer = flow.is_data(input) ? wiring.value(input).producer : no<NodeId>;
      if (exists(producer) && is_free(producer)) steps.push_back({producer, at});
    }
  }
  return {};
}

}  // namespace onnxlens::analysis
