#pragma once

#include <string_view>

namespace onnxlens::analysis {

/// Whether the name of a dimension is empty, or what exporters write for "any size". Two of those need not be equal.
bool is_placeholder(std::string_view name);

}  // namespace onnxlens::analysis
