#pragma once

#include <cstddef>
#include <cstdint>
#include <onnxlens/schema/elements.hpp>
#include <onnxlens/schema/npy.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "../write/payload.hpp"

// Tensors in memory, for the little arithmetic that editing needs.
namespace onnxlens::edit {

using Array = schema::npy::Array;
using schema::ElementType;
using schema::Sizes;

/// The floating types that can be written as well as read: those of 16 bits and more.
bool is_computable_float(ElementType type);
/// Bool and the integer types of a byte or more whose values fit an int64.
bool is_computable_integer(ElementType type);

/// For sizes whose product is known to fit.
std::size_t count_of(std::span<const std::int64_t> dims);
/// How far apart the elements along each axis lie.
Sizes strides_of(std::span<const std::int64_t> dims);
/// The strides that read `dims` as if it had the shape `wide`; nothing if it does not broadcast to that.
std::optional<Sizes> broadcast_strides(const Sizes& dims, const Sizes& wide);
/// An axis that may count from the end; nothing if there is no such axis.
std::optional<std::size_t> axis_in(std::int64_t axis, std::size_t rank);

/// The elements of an array of integers.
std::optional<Sizes> integers_of(const Array& array);
Result<Array> load_array(const Payload& payload);
inline PayloadPtr held_payload(const Array& array) { return held_payload(array.type, array.dims, array.data); }

/// Steps through the positions of a shape in order, and keeps the offset that some strides give each.
class Walk {
 public:
  Walk(const Sizes& dims, const Sizes& strides, std::int64_t start = 0)
      : dims_(dims), strides_(strides), index_(dims.size(), 0), offset_(start) {}

  /// The offset of this position; then moves on.
  std::size_t next() {
    const std::int64_t here = offset_;
    for (std::size_t axis = dims_.size(); axis-- > 0;) {
      offset_ += strides_[axis];
      if (++index_[axis] < dims_[axis]) break;
      offset_ -= strides_[axis] * dims_[axis];
      index_[axis] = 0;
    }
    return static_cast<std::size_t>(here);
  }

 private:
  Sizes dims_;
  Sizes strides_;
  Sizes index_;
  std::int64_t offset_;
};

/// Fills an array whose elements take a byte or more. They start as zero.
class ArrayWriter {
 public:
  ArrayWriter(ElementType type, const Sizes& dims);

  [[nodiscard]] std::size_t count() const { return count_; }
  /// For a computable float. It rounds to nearest.
  void set(std::size_t at, double number);
  /// For a computable integer. It wraps.
  void set(std::size_t at, std::int64_t number);
  /// `from` has the same type.
  void copy(std::size_t at, const Array& from, std::size_t first, std::size_t count = 1);

  Array finish() { return {type_, dims_, wire::Bytes::owning(std::move(bytes_))}; }

 private:
  ElementType type_;
  Sizes dims_;
  std::size_t width_;
  std::size_t count_;
  std::string bytes_;
};

/// As Cast does it; nothing for other types than the computable ones, and where its result is undefined.
std::optional<Array> converted(const Array& array, ElementType type);

/// Floats times `factors`, which take turns, each for `run` elements. Loading fails if a float16 overflows.
PayloadPtr scaled(const PayloadPtr& payload, std::vector<double> factors, std::size_t run);

}  // namespace onnxlens::edit
