#pragma once

#include <cstdint>
#include <onnxlens/schema/tensor.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/error.hpp>
#include <span>
#include <string>

// numpy's .npy files.
namespace onnxlens::schema::npy {

struct Array {
  ElementType type = ElementType::undefined;
  Sizes dims;
  wire::Bytes data;  ///< Little-endian, with the last axis varying fastest, whatever the file's order.
};

/// Reads an array of numbers or bools. The data is not copied unless it must be reordered.
Result<Array> read(const wire::Bytes& file);

/// The type itself if numpy has it, else the smallest of numpy's that holds all its values.
ElementType storable_type(ElementType type);

/// All that comes before the elements. `type` is a storable one.
std::string header(ElementType type, std::span<const std::int64_t> dims);
/// The same for strings of `length` code points, which follow as UTF-32 padded with zeros.
std::string text_header(std::size_t length, std::span<const std::int64_t> dims);

}  // namespace onnxlens::schema::npy
