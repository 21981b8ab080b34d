#pragma once

#include <cstdint>
#include <onnxlens/schema/ids.hpp>
#include <onnxlens/schema/type.hpp>
#include <onnxlens/wire/small_vector.hpp>
#include <string_view>
#include <vector>

namespace onnxlens::schema {

/// Numbered as in ONNX.
enum class AttributeKind : std::uint8_t {
  unknown,
  number,
  integer,
  text,
  tensor,
  graph,
  numbers,
  integers,
  texts,
  tensors,
  graphs,
  sparse_tensor,
  sparse_tensors,
  type,
  types,
};

/// ONNX's name in lower case: "float", "ints", "type_proto".
std::string_view to_string(AttributeKind kind);

/// A decoded attribute. `kind` says which member holds its value.
struct Attribute {
  std::string_view name;
  AttributeKind kind = AttributeKind::unknown;
  std::string_view reference;  ///< Inside a function: the caller's attribute that gives the value.
  std::string_view doc;

  float number = 0;
  std::int64_t integer = 0;
  std::string_view text;
  SmallVector<float, 4> numbers;
  SmallVector<std::int64_t, 8> integers;
  std::vector<std::string_view> texts;
  SmallVector<TensorId, 1> tensors;  ///< For all four kinds of tensor.
  IdRange<GraphId> graphs;           ///< For `graph` and `graphs`.
  std::vector<Type> types;           ///< For `type` and `types`.

  /// False if the file leaves the kind out, as IR 1 does, so that it follows from the value.
  bool kind_is_declared = false;
  /// Bit `k` is set if the file holds a value of kind `k`. A valid attribute has at most one.
  std::uint16_t kinds_present = 0;
};

}  // namespace onnxlens::schema
