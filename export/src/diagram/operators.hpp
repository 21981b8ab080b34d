#pragma once

#include "sketch.hpp"

namespace onnxlens::exporter::drawing {

/// A box for each selected vertex, with bodies and called functions as frames.
Diagram draw_operators(const Network& network, const Selection& selection);

}  // namespace onnxlens::exporter::drawing
