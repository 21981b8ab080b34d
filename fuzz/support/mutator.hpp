#pragma once

#include <cstddef>
#include <cstdint>

namespace onnxlens::fuzz {

/// Of a hundred mutations, how many work on bare bytes and how many grow the graph. The rest change
/// single fields.
struct MutationMix {
  std::size_t bytes;
  std::size_t growth;
};

/// Each target that links the ONNX mutator defines this.
extern const MutationMix mutation_mix;

}  // namespace onnxlens::fuzz
