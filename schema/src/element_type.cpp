#include <array>
#include <onnxlens/schema/element_type.hpp>

namespace onnxlens::schema {
namespace {

// In the order of ElementType.
constexpr std::array<ElementTraits, 27> element_traits{{
    {"unknown", "unknown", 0, ElementClass::unknown},
    {"float32", "float", 32, ElementClass::floating},
    {"uint8", "uint8", 8, ElementClass::unsigned_integer},
    {"int8", "int8", 8, ElementClass::signed_integer},
    {"uint16", "uint16", 16, ElementClass::unsigned_integer},
    {"int16", "int16", 16, ElementClass::signed_integer},
    {"int32", "int32", 32, ElementClass::signed_integer},
    {"int64", "int64", 64, ElementClass::signed_integer},
    {"object", "string", 0, ElementClass::string},
    {"bool", "bool", 8, ElementClass::boolean},
    {"float16", "float16", 16, ElementClass::floating},
    {"float64", "double", 64, ElementClass::floating},
    {"uint32", "uint32", 32, ElementClass::unsigned_integer},
    {"uint64", "uint64", 64, ElementClass::unsigned_integer},
    {"complex64", "complex64", 64, ElementClass::complex},
    {"complex128", "complex128", 128, ElementClass::complex},
    {"bfloat16", "bfloat16", 16, ElementClass::floating},
    {"float8_e4m3fn", "float8e4m3fn", 8, ElementClass::floating},
    {"float8_e4m3fnuz", "float8e4m3fnuz", 8, ElementClass::floating},
    {"float8_e5m2", "float8e5m2", 8, ElementClass::floating},
    {"float8_e5m2fnuz", "float8e5m2fnuz", 8, ElementClass::floating},
    {"uint4", "uint4", 4, ElementClass::unsigned_integer},
    {"int4", "int4", 4, ElementClass::signed_integer},
    {"float4_e2m1fn", "float4e2m1", 4, ElementClass::floating},
    {"float8_e8m0fnu", "float8e8m0", 8, ElementClass::floating},
    {"uint2", "uint2", 2, ElementClass::unsigned_integer},
    {"int2", "int2", 2, ElementClass::signed_integer},
}};

// From `normal_float4` on.
constexpr std::array<ElementTraits, 4> openvino_traits{{
    {"nf4", "nf4", 4, ElementClass::floating},
    {"uint1", "uint1", 1, ElementClass::unsigned_integer},
    {"uint3", "uint3", 3, ElementClass::unsigned_integer},
    {"uint6", "uint6", 6, ElementClass::unsigned_integer},
}};

}  // namespace

const ElementTraits& traits(ElementType type) {
  const auto number = static_cast<std::uint32_t>(type);
  if (number < element_traits.size()) return element_traits[number];
  const std::uint32_t own = number - static_cast<std::uint32_t>(ElementType::normal_float4);
  return own < openvino_traits.size() ? openvino_traits[own] : element_traits[0];
}

std::optional<ElementType> element_type_named(std::string_view name) {
  for (std::size_t number = 1; number < element_traits.size(); ++number) {
    if (element_traits[number].dtype == name || element_traits[number].onnx_name == name)
      return static_cast<ElementType>(number);
  }
  return std::nullopt;
}

}  // namespace onnxlens::schema
