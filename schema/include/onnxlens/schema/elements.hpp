#pragma once

#include <cstddef>
#include <cstdint>
#include <onnxlens/schema/element_type.hpp>
#include <onnxlens/wire/bytes.hpp>

// Single elements of packed data, as `Model::data` gives it. `at` must be inside the data. A complex
// tensor reads as twice as many real numbers.
namespace onnxlens::schema {

/// For any numeric type or bool. Only 64-bit integers can be rounded.
double number_at(ElementType type, wire::ByteSpan data, std::size_t at);

/// For integer types and bool. A uint64 keeps its bits.
std::int64_t integer_at(ElementType type, wire::ByteSpan data, std::size_t at);

}  // namespace onnxlens::schema
