#pragma once

#include "../cost/rules.hpp"

namespace onnxlens::analysis::cost {

/// Operands are multiplied from left to right, and an axis is summed as soon as nothing later has it.
Amount einsum_macs(const Site& site);

}  // namespace onnxlens::analysis::cost
