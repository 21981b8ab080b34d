#pragma once

#include <onnxlens/analysis/target.hpp>
#include <optional>
#include <string_view>
#include <vector>

namespace onnxlens::analysis::targets {

/// "9-24", "13+", "11", "7-9, 13+"; none at all for an empty text.
std::optional<std::vector<OpsetRange>> parse_opsets(std::string_view text);

}  // namespace onnxlens::analysis::targets
