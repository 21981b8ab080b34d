#pragma once

#include <cstdint>
#include <onnxlens/schema/model.hpp>
#include <string_view>
#include <vector>

namespace onnxlens::schema {

/// An initializer, a sparse initializer or a Constant node's tensor, in any graph.
struct Weight {
  Weight(const Model& model, TensorId stored);

  TensorId id;
  Tensor tensor;
  std::uint64_t elements = 0;  ///< As stored, so only the values of a sparse tensor; 0 for a bad shape.
  std::uint64_t bytes = 0;     ///< Of the packed elements, and of a sparse tensor's indices.

  /// Whether its elements count as parameters: scalars and int64, bool and string tensors do not.
  [[nodiscard]] bool holds_parameters() const;
};

bool is_weight(const Model& model, TensorId id);

/// Graph by graph, in the file's order.
std::vector<TensorId> weight_ids(const Model& model);

inline Weight describe_weight(const Model& model, TensorId id) { return {model, id}; }

/// The name that nodes read it by: for a Constant, its output.
std::string_view weight_name(const Model& model, const Weight& weight);

/// Calls `use` with each weight, graph by graph in the file's order. It reads no elements.
template <class Use>
void for_each_weight(const Model& model, Use use) {
  for (const TensorId id : model.tensors()) {
    if (is_weight(model, id)) use(describe_weight(model, id));
  }
}

}  // namespace onnxlens::schema
