#pragma once

#include <cstdint>
#include <onnxlens/schema/model.hpp>
#include <string_view>
#include <utility>
#include <vector>

// What a file holds besides the model.
namespace onnxlens::analysis::lints {

/// For each external file that is there, the bytes that belong to no tensor and are not padding.
std::vector<std::pair<std::string_view, std::uint64_t>> find_unclaimed_bytes(const schema::Model& model);

/// The first absolute path of a POSIX or Windows machine in the text; empty if there is none.
std::string_view first_local_path(std::string_view text);

}  // namespace onnxlens::analysis::lints
