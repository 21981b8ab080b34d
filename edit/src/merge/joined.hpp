#pragma once

#include <string>
#include <string_view>

namespace onnxlens::edit {

/// Of two encoded models whose names do not clash: the first, with those entries of the second's lists that it lacks.
std::string joined(std::string_view first, std::string_view second);

}  // namespace onnxlens::edit
