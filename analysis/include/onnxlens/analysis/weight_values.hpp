#pragma once

#include <onnxlens/schema/model.hpp>
#include <span>
#include <string>
#include <vector>

namespace onnxlens::analysis {

/// The weights whose names fit any of the `NamePattern`s, in the file's order; all if there are no
/// patterns. One that matches nothing is an error of kind `usage`.
Result<std::vector<TensorId>> find_weights(const schema::Model& model, std::span<const std::string> patterns);

/// As `Model::data`, but a sparse tensor is filled in with zeros, if it then takes at most `most_bytes`.
Result<wire::Bytes> dense_data(const schema::Model& model, TensorId id, std::uint64_t most_bytes = 1 << 30);

/// The elements of a string tensor, if they can be read and fit its shape.
Result<std::vector<std::string_view>> string_values(const schema::Model& model, TensorId id);

}  // namespace onnxlens::analysis
