#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace onnxlens::wire {

/// The names of the first `most` entries of a folder, sorted. A folder that cannot be read has none.
std::vector<std::string> names_in_folder(const std::string& folder, std::size_t most = SIZE_MAX);

}  // namespace onnxlens::wire
