#pragma once

#include <onnxlens/schema/model.hpp>
#include <span>
#include <string>
#include <vector>

namespace onnxlens::analysis {

/// The weights whose names fit any of the `NamePattern`s, in the file's order; all if there are no
/// patterns. One that matches nothing is an error of kind `usage`.
Result<std::vector<TensorId>> find_weights(const schema::Model& model, std::span<const std::string> patterns);

/// As `Model::data`, but a sparse tensor is filled in with zeros, up to a limit of 1 GiB.
Result<wire::Bytes> dense_data(const schema::Model& model, TensorId id);

/// The positions of a sparse tensor's values in the flattened tensor.
Result<std::vector<std::uint64_t>> sparse_positions(const schema::Model& model, const schema::Tensor& tensor);

}  // namespace onnxlens::analysis
