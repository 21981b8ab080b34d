#pragma once

#include <cstdint>
#include <onnxlens/wire/checked.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace onnxlens::schema {

/// Numbered as in ONNX. A file from a later ONNX may hold any other number.
enum class ElementType : std::int32_t {
  undefined,
  float32,
  uint8,
  int8,
  uint16,
  int16,
  int32,
  int64,
  string,
  boolean,
  float16,
  float64,
  uint32,
  uint64,
  complex64,
  complex128,
  bfloat16,
  float8_e4m3fn,
  float8_e4m3fnuz,
  float8_e5m2,
  float8_e5m2fnuz,
  uint4,
  int4,
  float4_e2m1fn,
  float8_e8m0fnu,
  uint2,
  int2,
  // OpenVINO's own, far from the numbers that ONNX may come to use.
  normal_float4 = 0x4f560000,
  uint1,
  uint3,
  uint6,
};

enum class ElementClass : std::uint8_t {
  unknown,
  floating,
  signed_integer,
  unsigned_integer,
  boolean,
  complex,
  string
};

struct ElementTraits {
  std::string_view dtype;      ///< numpy's or ml_dtypes' name: "float32".
  std::string_view onnx_name;  ///< As in "tensor(float)".
  unsigned bits;               ///< 0 for strings and unknown types.
  ElementClass kind;
};

/// Both names are "unknown" for `undefined` and for numbers that this version does not know.
const ElementTraits& traits(ElementType type);

inline bool is_known(ElementType type) { return traits(type).kind != ElementClass::unknown; }
inline bool is_floating(ElementType type) { return traits(type).kind == ElementClass::floating; }
inline bool is_integer(ElementType type) {
  return traits(type).kind == ElementClass::signed_integer || traits(type).kind == ElementClass::unsigned_integer;
}

/// A float holds every value of the other floating and complex types.
inline bool is_double_precision(ElementType type) {
  return type == ElementType::float64 || type == ElementType::complex128;
}

/// The type with this numpy or ONNX name.
std::optional<ElementType> element_type_named(std::string_view name);

/// The bytes that `count` packed elements take; nothing for strings, unknown types and overflow.
/// Elements of 3 or 6 bits fill groups of three bytes.
inline std::optional<std::uint64_t> packed_size(ElementType type, std::uint64_t count) {
  const std::uint64_t bits = traits(type).bits;
  if (bits == 0) return std::nullopt;
  if (bits >= 8) return wire::checked_mul(count, bits / 8);
  const std::uint64_t group_bytes = bits % 3 == 0 ? 3 : 1;
  const std::uint64_t per_group = 8 * group_bytes / bits;
  return (count / per_group + (count % per_group == 0 ? 0 : 1)) * group_bytes;
}

}  // namespace onnxlens::schema
