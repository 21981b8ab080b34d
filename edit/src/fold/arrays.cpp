#include "arrays.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace onnxlens::edit {
namespace {

std::uint16_t float16_bits(float number) {
  const unsigned sign = std::signbit(number) ? 0x8000 : 0;
  const float magnitude = std::fabs(number);
  if (std::isnan(number)) return static_cast<std::uint16_t>(sign | 0x7e00);
  if (magnitude >= 65520) return static_cast<std::uint16_t>(sign | 0x7c00);
  const int exponent = magnitude < 0x1p-14F ? -14 : std::ilogb(magnitude);
  // The leading one of a normal number, and any carry from rounding, add to the exponent.
  const auto digits = static_cast<unsigned>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return static_cast<std::uint16_t>(sign | ((static_cast<unsigned>(exponent + 14) << 10) + digits));
}

std::uint16_t bfloat16_bits(float number) {
  const auto bits = std::bit_cast<std::uint32_t>(number);
  return static_cast<std::uint16_t>(std::isnan(number) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/// C++, and so each runtime, defines the conversion only if the whole part fits.
bool fits_integer(double number, ElementType type) {
  const schema::ElementTraits& element = traits(type);
  const bool is_signed = element.kind == schema::ElementClass::signed_integer;
  const double end = std::ldexp(1.0, static_cast<int>(element.bits) - (is_signed ? 1 : 0));
  return std::trunc(number) >= (is_signed ? -end : 0) && number < end;
}

template <class T>
void store(char* place, T value) {
  std::memcpy(place, &value, sizeof value);
}

/// The common case, in a loop that the compiler can vectorise.
wire::Bytes scaled_float32(const wire::Bytes& source, std::span<const double> factors, std::size_t run) {
  const std::size_t count = source.size() / sizeof(float);
  const auto result = std::make_shared<std::vector<float>>(count);
  std::memcpy(result->data(), source.span().data(), source.size());
  source.done_with(source.span());
  run = factors.size() == 1 ? count : run;
  for (std::size_t start = 0, turn = 0; start < count; start += run, ++turn) {
    const double factor = factors[turn % factors.size()];
    for (float& element : std::span{*result}.subspan(start, std::min(run, count - start)))
      element = static_cast<float>(element * factor);
  }
  return {std::as_bytes(std::span{*result}), result};
}

}  // namespace

bool is_computable_float(ElementType type) { return schema::is_floating(type) && traits(type).bits >= 16; }

bool is_computable_integer(ElementType type) {
  return type == ElementType::boolean ||
         (schema::is_integer(type) && traits(type).bits >= 8 && type != ElementType::uint64);
}

std::size_t count_of(std::span<const std::int64_t> dims) {
  std::size_t count = 1;
  for (const std::int64_t size : dims) count *= static_cast<std::size_t>(size);
  return count;
}

Sizes strides_of(std::span<const std::int64_t> dims) {
  // Without elements, the other sizes may be of any magnitude.
  Sizes strides(dims.size(), count_of(dims) == 0 ? 0 : 1);
  for (std::size_t axis = dims.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

std::optional<Sizes> broadcast_strides(const Sizes& dims, const Sizes& wide) {
  if (dims.size() > wide.size()) return std::nullopt;
  const std::size_t added = wide.size() - dims.size();
  const Sizes own = strides_of(dims);
  Sizes strides(wide.size(), 0);
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] != 1 && dims[axis] != wide[added + axis]) return std::nullopt;
    if (dims[axis] != 1) strides[added + axis] = own[axis];
  }
  return strides;
}

std::optional<std::size_t> axis_in(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) return std::nullopt;
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::optional<Sizes> integers_of(const Array& array) {
  if (!is_computable_integer(array.type)) return std::nullopt;
  Sizes numbers(count_of(array.dims), 0);
  for (std::size_t at = 0; at < numbers.size(); ++at)
    numbers[at] = schema::integer_at(array.type, array.data.span(), at);
  return numbers;
}

Result<Array> load_array(const Payload& payload) {
  Result<wire::Bytes> bytes = payload.load();
  if (!bytes) return bytes.error();
  if (!payload.is_light()) bytes->will_read(bytes->span());
  return Array{payload.type, payload.dims, *std::move(bytes)};
}

ArrayWriter::ArrayWriter(ElementType type, const Sizes& dims)
    : type_(type), dims_(dims), width_(traits(type).bits / 8), count_(count_of(dims)), bytes_(count_ * width_, '\0') {}

void ArrayWriter::set(std::size_t at, double number) {
  char* const place = &bytes_[at * width_];
  switch (type_) {
    case ElementType::float64: return store(place, number);
    case ElementType::float32: return store(place, static_cast<float>(number));
    case ElementType::float16: return store(place, float16_bits(static_cast<float>(number)));
    default: return store(place, bfloat16_bits(static_cast<float>(number)));
  }
}

void ArrayWriter::set(std::size_t at, std::int64_t number) {
  if (type_ == ElementType::boolean) number = number != 0 ? 1 : 0;
  std::memcpy(&bytes_[at * width_], &number, width_);
}

void ArrayWriter::copy(std::size_t at, const Array& from, std::size_t first, std::size_t count) {
  const std::byte* const source = from.data.span().data() + first * width_;
  if (count * width_ == 4) {
    std::memcpy(&bytes_[at * width_], source, 4);
  } else if (count > 0) {
    std::memcpy(&bytes_[at * width_], source, count * width_);
  }
}

std::optional<Array> converted(const Array& array, ElementType type) {
  const bool from_float = is_computable_float(array.type);
  const bool to_float = is_computable_float(type);
  if ((!from_float && !is_computable_integer(array.type)) || (!to_float && !is_computable_integer(type)))
    return std::nullopt;
  ArrayWriter result{type, array.dims};
  for (std::size_t at = 0; at < result.count(); ++at) {
    if (!from_float) {
      const std::int64_t number = schema::integer_at(array.type, array.data.span(), at);
      // Going through a double would round a large integer twice.
      const double real = type == ElementType::float64 ? static_cast<double>(number) : static_cast<float>(number);
      to_float ? result.set(at, real) : result.set(at, number);
      continue;
    }
    const double number = schema::number_at(array.type, array.data.span(), at);
    if (to_float) {
      result.set(at, number);
    } else if (type == ElementType::boolean) {
      result.set(at, std::int64_t{number != 0});
    } else if (fits_integer(number, type)) {
      result.set(at, static_cast<std::int64_t>(number));
    } else {
      return std::nullopt;
    }
  }
  return result.finish();
}

PayloadPtr scaled(const PayloadPtr& payload, std::vector<double> factors, std::size_t run) {
  const auto recipe = [payload, by = std::move(factors), run]() -> Result<wire::Bytes> {
    Result<Array> source = load_array(*payload);
    if (!source) return source.error();
    if (source->data.size() == 0) return source->data;
    if (source->type == ElementType::float32) return scaled_float32(source->data, by, run);
    ArrayWriter result{source->type, source->dims};
    for (std::size_t at = 0; at < result.count(); ++at) {
      const double number = schema::number_at(source->type, source->data.span(), at);
      const double product = number * by[at / run % by.size()];
      if (source->type == ElementType::float16 && std::isfinite(number) && std::fabs(product) > 65504)
        return Error{ErrorKind::usage, "a scaled weight is too large for float16"};
      result.set(at, product);
    }
    source->data.done_with(source->data.span());
    return result.finish().data;
  };
  return computed_payload(payload->type, payload->dims, payload->depth + 1, recipe);
}

}  // namespace onnxlens::edit
