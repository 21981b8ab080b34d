#pragma once

#include <span>
#include <string>

#include "../write/plan_state.hpp"

namespace onnxlens::edit {

/// A dimension of the inputs that had a fixed size and now has a name.
struct FreedSize {
  std::string name;
  std::int64_t size;
  bool is_first_axis;
};

/// A graph may have the old size built in, as the target of a Reshape for one. This infers the shapes at other sizes.
/// It fails if the model runs at none of them, and leaves a note if it fails at some or inference cannot tell.
Status try_other_sizes(PlanState& plan, std::span<const FreedSize> freed);

}  // namespace onnxlens::edit
