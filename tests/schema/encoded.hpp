#pragma once

#include <onnxlens/wire/concat.hpp>

#include "support/fields.hpp"
#include "support/models.hpp"

// Models from fields that a test spells out, with the numbers of onnx-ml.proto.
namespace onnxlens::test::fields {

inline Result<schema::Model> try_read(std::string file, const schema::OpenOptions& options = {}) {
  return schema::onnx::read(wire::Bytes::owning(std::move(file)), options);
}

inline schema::Model read_model(std::string file, const schema::OpenOptions& options = {}) {
  Result<schema::Model> model = try_read(std::move(file), options);
  REQUIRE_MESSAGE(model.ok(), model.error().message());
  return *std::move(model);
}

/// Lets one expression read a temporary model.
inline const schema::Model& held(const schema::Model& model) { return model; }

inline schema::Model with_graph(std::string_view graph) { return read_model(sized(7, graph)); }
inline schema::Model with_tensor(std::string_view tensor) { return with_graph(sized(5, tensor)); }
inline schema::Model with_attribute(std::string_view attribute) { return with_graph(sized(1, sized(5, attribute))); }

}  // namespace onnxlens::test::fields
