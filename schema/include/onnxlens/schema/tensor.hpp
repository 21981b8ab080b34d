#pragma once

#include <cstdint>
#include <onnxlens/schema/element_type.hpp>
#include <onnxlens/schema/ids.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/checked.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/small_vector.hpp>
#include <optional>
#include <string_view>

namespace onnxlens::schema {

using Sizes = SmallVector<std::int64_t, 6>;

enum class Storage : std::uint8_t {
  none,      ///< No elements are stored: right only for an empty tensor.
  raw,       ///< Packed little-endian bytes in the model's file.
  typed,     ///< A list of numbers or strings in the model's file.
  external,  ///< Packed little-endian bytes in another file.
  sparse,    ///< Two other tensors: values and indices.
};

/// Where in another file a tensor lies, as the model claims. Only `Model::data` may follow it.
struct ExternalRange {
  std::string_view location;
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> length;  ///< Nothing means to the end of the file.
  bool malformed = false;               ///< The offset or length is not a number.
};

/// The description of a stored tensor. Getting one reads none of its elements.
struct Tensor {
  std::string_view name;
  ElementType type = ElementType::undefined;
  Sizes dims;
  Storage storage = Storage::none;
  std::uint64_t stored_bytes = 0;   ///< Of raw or typed data, as encoded in the model's file.
  wire::ByteSpan raw;               ///< For `Storage::raw`.
  ExternalRange external;           ///< For `Storage::external`.
  TensorId values = no<TensorId>;   ///< For `Storage::sparse`.
  TensorId indices = no<TensorId>;  ///< For `Storage::sparse`.
  std::string_view doc;
  /// Its elements were stepped over in a pipe. `raw` is empty, but `stored_bytes` is right.
  bool skipped = false;
  /// `raw`, or a copy if it is short. Unlike `raw`, reading that brings no weights around it into memory.
  wire::ByteSpan at_hand;

  /// The product of `dims`; nothing if one is negative or it overflows.
  [[nodiscard]] std::optional<std::uint64_t> elements() const {
    std::int64_t product = 1;
    bool overflows = false;
    for (const std::int64_t size : dims) {
      if (size < 0) return std::nullopt;
      const std::optional<std::int64_t> next = wire::checked_mul(product, size);
      overflows |= !next;
      product = next.value_or(1);
    }
    if (overflows && product != 0) return std::nullopt;
    return product;
  }
  /// The size of all elements when packed; nothing for strings, unknown types and bad `dims`.
  [[nodiscard]] std::optional<std::uint64_t> bytes() const;
};

/// The answer to a request for the elements of a tensor that is `skipped`.
Error skipped_payload(const Tensor& tensor);

}  // namespace onnxlens::schema
