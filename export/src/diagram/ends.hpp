#pragma once

#include <cstdint>
#include <vector>

#include "sketch.hpp"

namespace onnxlens::exporter::drawing {

/// Which inputs share a box, and which outputs.
enum class Folding : std::uint8_t {
  none,
  by_name,        ///< Those with the same neighbours whose names fold into one pattern.
  by_neighbours,  ///< All with the same neighbours.
  all,
};

/// Adds the boxes of the inputs and outputs, and completes the links that lack an end.
void add_ends(Sketch& sketch, std::vector<Link>& links, Folding folding);

}  // namespace onnxlens::exporter::drawing
