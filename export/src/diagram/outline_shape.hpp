#pragma once

#include <cstdint>
#include <onnxlens/analysis/shapes.hpp>
#include <string>

namespace onnxlens::exporter::drawing {

/// A shape as a paper has it: "batch×64×(height/4)×(width/4)", which does not say how a quotient is rounded.
/// Empty if it has no such quotient.
std::string rough_shape(analysis::DimList shape);

/// For the box of a block: the rough shape, if there is one.
/// The axes whose bits are set in `varying` are "?". Empty if all bits are, or if nothing is known.
std::string outline_shape(const analysis::Fact& fact, std::uint64_t varying);

}  // namespace onnxlens::exporter::drawing
