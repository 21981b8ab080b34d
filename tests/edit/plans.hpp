#pragma once

#include <onnxlens/edit/changes.hpp>
#include <onnxlens/edit/simplify.hpp>
#include <onnxlens/schema/elements.hpp>

#include "support/models.hpp"

namespace onnxlens::test {

inline edit::Plan plan_of(const Result<schema::Model>& model) {
  REQUIRE_MESSAGE(model.ok(), model.error().message());
  return *edit::Plan::of(*model);
}

inline edit::Plan plan_of(std::string bytes) {
  return plan_of(schema::onnx::read(wire::Bytes::owning(std::move(bytes))));
}

inline schema::Model saved_model(const edit::Plan& plan) {
  const Result<wire::Bytes> bytes = to_bytes(plan);
  REQUIRE_MESSAGE(bytes.ok(), bytes.error().message());
  return *schema::onnx::read(*bytes);
}

/// "Conv Relu"
inline std::string operators_in(const schema::Model& model, GraphId graph = main_graph) {
  return join(model.graph(graph).nodes, " ", [&](NodeId id) { return model.op(id).name; });
}

/// The elements of an initializer.
inline std::vector<double> numbers_in(const schema::Model& model, ValueId value) {
  REQUIRE(exists(value));
  const TensorId id = model.wiring().value(value).initializer;
  REQUIRE(exists(id));
  const Result<wire::Bytes> data = model.data(id);
  REQUIRE_MESSAGE(data.ok(), data.error().message());
  std::vector<double> numbers(*model.tensor(id).elements());
  for (std::size_t at = 0; at < numbers.size(); ++at)
    numbers[at] = schema::number_at(model.tensor(id).type, data->span(), at);
  return numbers;
}

}  // namespace onnxlens::test
