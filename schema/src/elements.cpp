#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <onnxlens/schema/elements.hpp>

namespace onnxlens::schema {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// In a group of three bytes, the first two hold the low two thirds of each element and the last holds the rest.
/// Both parts are filled from the highest bit.
std::uint64_t split_bits_at(unsigned width, wire::ByteSpan data, std::size_t at) {
  const std::size_t per_group = 24 / width;
  const auto byte = [&](std::size_t place) { return std::to_integer<unsigned>(data[at / per_group * 3 + place]); };
  const auto part = [&](unsigned packed, unsigned bits) {
    return packed >> (per_group - 1 - at % per_group) * bits & ((1U << bits) - 1);
  };
  const unsigned third = width / 3;
  return part(byte(2), third) << 2 * third | part(byte(0) << 8 | byte(1), 2 * third);
}

/// Other elements narrower than a byte fill it from its lowest bit, but single bits from its highest.
std::uint64_t bits_at(unsigned width, wire::ByteSpan data, std::size_t at) {
  if (width == 1) at ^= 7;
  if (width < 8) return std::to_integer<unsigned>(data[at * width / 8]) >> (at * width % 8) & ((1U << width) - 1);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &data[at * (width / 8)], width / 8);
  return bits;
}

// The quantiles of the normal distribution that the 16 codes of NF4 stand for.
constexpr std::array<float, 16> normal_float4_values{-1.0F,
                                                     -0.6961928009986877F,
                                                     -0.5250730514526367F,
                                                     -0.39491748809814453F,
                                                     -0.28444138169288635F,
                                                     -0.18477343022823334F,
                                                     -0.09105003625154495F,
                                                     0.0F,
                                                     0.07958029955625534F,
                                                     0.16093020141124725F,
                                                     0.24611230194568634F,
                                                     0.33791524171829224F,
                                                     0.44070982933044434F,
                                                     0.5626170039176941F,
                                                     0.7229568362236023F,
                                                     1.0F};

/// Which bit patterns of a small float are not finite numbers.
enum class Specials : std::uint8_t { none, ieee, nan_is_all_ones, nan_is_negative_zero };

struct SmallFloat {
  unsigned exponent_bits;
  unsigned mantissa_bits;
  int bias;
  Specials specials;

  [[nodiscard]] double decode(std::uint64_t bits) const {
    const std::uint64_t sign_bit = std::uint64_t{1} << (exponent_bits + mantissa_bits);
    const std::uint64_t one = std::uint64_t{1} << mantissa_bits;
    const std::uint64_t magnitude = bits & (sign_bit - 1);
    const std::uint64_t mantissa = magnitude & (one - 1);
    const int exponent = static_cast<int>(magnitude >> mantissa_bits);
    const double sign = (bits & sign_bit) != 0 ? -1 : 1;
    if (specials == Specials::nan_is_negative_zero && bits == sign_bit) return not_a_number;
    if (specials == Specials::nan_is_all_ones && magnitude == sign_bit - 1) return not_a_number;
    if (specials == Specials::ieee && magnitude >= sign_bit - one) {
      return mantissa == 0 ? sign * std::numeric_limits<double>::infinity() : not_a_number;
    }
    const int shift = bias + static_cast<int>(mantissa_bits);
    if (exponent == 0) return sign * std::ldexp(static_cast<double>(mantissa), 1 - shift);
    return sign * std::ldexp(static_cast<double>(one + mantissa), exponent - shift);
  }
};

}  // namespace

std::int64_t integer_at(ElementType type, wire::ByteSpan data, std::size_t at) {
  const ElementTraits& element = traits(type);
  if (element.bits == 3 || element.bits == 6) return static_cast<std::int64_t>(split_bits_at(element.bits, data, at));
  const std::uint64_t bits = bits_at(element.bits, data, at);
  if (element.kind == ElementClass::boolean) return bits != 0 ? 1 : 0;
  const unsigned unused = element.kind == ElementClass::signed_integer ? 64 - element.bits : 0;
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

double number_at(ElementType type, wire::ByteSpan data, std::size_t at) {
  const auto bits = [&](unsigned width) { return bits_at(width, data, at); };
  switch (type) {
    case ElementType::float32:
    case ElementType::complex64: return std::bit_cast<float>(static_cast<std::uint32_t>(bits(32)));
    case ElementType::float64:
    case ElementType::complex128: return std::bit_cast<double>(bits(64));
    case ElementType::bfloat16: return std::bit_cast<float>(static_cast<std::uint32_t>(bits(16) << 16));
    case ElementType::float16: return SmallFloat{5, 10, 15, Specials::ieee}.decode(bits(16));
    case ElementType::float8_e4m3fn: return SmallFloat{4, 3, 7, Specials::nan_is_all_ones}.decode(bits(8));
    case ElementType::float8_e4m3fnuz: return SmallFloat{4, 3, 8, Specials::nan_is_negative_zero}.decode(bits(8));
    case ElementType::float8_e5m2: return SmallFloat{5, 2, 15, Specials::ieee}.decode(bits(8));
    case ElementType::float8_e5m2fnuz: return SmallFloat{5, 2, 16, Specials::nan_is_negative_zero}.decode(bits(8));
    case ElementType::float4_e2m1fn: return SmallFloat{2, 1, 1, Specials::none}.decode(bits(4));
    case ElementType::normal_float4: return normal_float4_values[bits(4)];
    case ElementType::float8_e8m0fnu:
      return bits(8) == 0xff ? not_a_number : std::ldexp(1.0, static_cast<int>(bits(8)) - 127);
    case ElementType::uint64: return static_cast<double>(bits(64));
    default: return traits(type).bits == 0 ? not_a_number : static_cast<double>(integer_at(type, data, at));
  }
}

}  // namespace onnxlens::schema
