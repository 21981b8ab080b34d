#pragma once

#include <cstdint>
#include <onnxlens/schema/model.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens::exporter {

/// All elements of a weight: numbers or strings.
struct WeightElements {
  schema::Tensor tensor;
  std::uint64_t count = 0;
  wire::Bytes numbers{};
  std::vector<std::string_view> strings{};

  [[nodiscard]] bool are_strings() const { return tensor.type == schema::ElementType::string; }
};

/// A sparse tensor is filled in. It is an error if what is stored does not fit the shape.
Result<WeightElements> read_weight_elements(const schema::Model& model, TensorId id);

/// Packed elements of a type that numpy lacks, as `npy::storable_type` holds them: one byte for an integer, else a
/// float.
std::string widened(schema::ElementType type, wire::ByteSpan data, std::size_t count);

}  // namespace onnxlens::exporter
