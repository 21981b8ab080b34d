#pragma once

#include "layers.hpp"

namespace onnxlens::exporter::picture {

enum class Course : std::uint8_t {
  straight,
  track,        ///< Down, across on a track between the ranks, and down again.
  into_side,    ///< Down, and across into the side of the lower vertex.
  out_of_side,  ///< Across from a junction, and down.
};

struct Passage {
  Course course = Course::straight;
  double x = 0;      ///< Where the line meets the lower vertex.
  double level = 0;  ///< The number of its track, or for a side the distance from the middle.
};

/// Decides the course of each hop into `rank`, and returns the number of tracks that they need.
Index plan_channel(const Layers& layers, Index rank, std::vector<Passage>& passages);

}  // namespace onnxlens::exporter::picture
