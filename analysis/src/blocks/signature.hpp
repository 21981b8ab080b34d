#pragma once

#include <cstdint>
#include <onnxlens/analysis/network.hpp>

namespace onnxlens::analysis::blocks {

/// Equal for vertices with the same operator, attributes, weight shapes and integer operands.
std::uint64_t signature_of(const Network& network, VertexId vertex);

}  // namespace onnxlens::analysis::blocks
