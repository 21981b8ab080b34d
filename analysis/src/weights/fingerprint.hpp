#pragma once

#include <cstdint>

#include "payload.hpp"

namespace onnxlens::analysis::weights {

/// A hash of the first, middle and last numbers; of all, if they are few.
std::uint64_t sample_hash(const Payload& payload, PageWindow& window);

}  // namespace onnxlens::analysis::weights
