#pragma once

#include <onnxlens/analysis/shapes.hpp>

namespace onnxlens::analysis {

/// Whether a contradiction makes every run of the model fail. A wrong declaration does not.
inline bool fails_every_run(const Contradiction& found) {
  return exists(found.node) && !exists(found.value) && !found.conditional;
}

}  // namespace onnxlens::analysis
