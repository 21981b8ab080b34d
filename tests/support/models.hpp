#pragma once

#include <doctest/doctest.h>

#include <onnxlens/edit/builder.hpp>
#include <onnxlens/schema/onnx.hpp>
#include <ostream>
#include <utility>

namespace onnxlens::test {

inline schema::Model open(const edit::ModelBuilder& built, const schema::OpenOptions& options = {}) {
  Result<schema::Model> model = schema::onnx::read(wire::Bytes::owning(built.encoded()), options);
  REQUIRE_MESSAGE(model.ok(), model.error().message());
  return *std::move(model);
}

inline schema::Model open(const edit::GraphBuilder& graph, std::int64_t opset = 17) {
  return open(edit::ModelBuilder{graph, opset});
}

}  // namespace onnxlens::test
