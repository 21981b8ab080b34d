#pragma once

#include <cstddef>
#include <cstdint>
#include <onnxlens/schema/model.hpp>
#include <span>
#include <string>

// The parts of a model as short text for people. Every result is `printable`.
namespace onnxlens::exporter {

/// numpy's name, except that strings are "string".
std::string_view element_name(schema::ElementType type);

/// "64×3×7×7", or "scalar".
std::string sizes_text(std::span<const std::int64_t> sizes);

/// A declared shape: "batch×3×?×(past + 1)", "scalar" or "any shape". Empty for what is not a tensor.
std::string declared_shape_text(const schema::Type& type);

/// A tensor's element type, "float32"; for the rest ONNX Runtime's spelling, "seq(tensor(float))".
std::string type_name(const schema::Type& type);

/// One element of packed data, as `Model::data` gives it: "0.5", "-3", "true", "1+2i".
std::string element_text(schema::ElementType type, wire::ByteSpan data, std::size_t at);

/// An attribute's value: `0.2`, `"SAME"`, `[1, 1]`, `[0, 1, 2, … 97 more]`, `int64 [1, -1]`,
/// `float32 64×3`, `graph of 12 nodes`, `@alpha`. Lists and text are cut near `width` columns. It reads
/// no large tensor and no external file.
std::string attribute_text(const schema::Model& model, const schema::Attribute& attribute, std::size_t width = 40);

/// Where a node stands: "7", "2/then_branch/7", or in a function "my.domain.Block/3".
std::string node_place(const schema::Model& model, NodeId node);

}  // namespace onnxlens::exporter
