#include "kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

// The C library has asked the processor already. The compiler's own test would ask again at the
// start of every command, which is slow in a virtual machine.
#if defined(__x86_64__) && !defined(__clang__) && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#define ONNXLENS_CPU_HAS(upper, lower) CPU_FEATURE_ACTIVE(upper)
#elif defined(__x86_64__)
#define ONNXLENS_CPU_HAS(upper, lower) __builtin_cpu_supports(lower)
#endif

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace onnxlens::analysis::weights {
namespace {

using schema::ElementType;

#ifdef ONNXLENS_CPU_HAS
/// Every processor that has these two has F16C too.
bool has_avx2() {
  static const bool has = ONNXLENS_CPU_HAS(AVX2, "avx2") && ONNXLENS_CPU_HAS(FMA, "fma");
  return has;
}

template <class Loop>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl"), gnu::flatten]] auto with_avx512(Loop loop) {
  return loop();
}

template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] auto with_avx2(Loop loop) {
  return loop();
}
#endif

/// Runs `loop` as compiled for the widest vectors that this processor has.
template <class Loop>
auto vectorised(Loop loop) {
#ifdef ONNXLENS_CPU_HAS
  static const bool avx512 = ONNXLENS_CPU_HAS(AVX512BW, "avx512bw") && ONNXLENS_CPU_HAS(AVX512DQ, "avx512dq") &&
                             ONNXLENS_CPU_HAS(AVX512VL, "avx512vl");

  if (avx512) return with_avx512(loop);
  if (has_avx2()) return with_avx2(loop);
#endif
  return loop();
}

template <class T>
struct Plain {
  static T at(const std::byte* data, std::size_t index) {
    T number;
    std::memcpy(&number, data + index * sizeof number, sizeof number);
    return number;
  }
};

struct Bfloat16 {
  static float at(const std::byte* data, std::size_t index) {
    return std::bit_cast<float>(std::uint32_t{Plain<std::uint16_t>::at(data, index)} << 16);
  }
};

struct Float16 {
  /// Without branches, and without a subnormal float on the way, which some processors are slow at.
  static float at(const std::byte* data, std::size_t index) {
    const std::int32_t bits = Plain<std::int16_t>::at(data, index);
    const std::int32_t magnitude = bits & 0x7fff;
    const std::int32_t normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224 << 23 : 112 << 23);
    const auto subnormal = std::bit_cast<std::int32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    const std::int32_t small = magnitude < 0x400 ? -1 : 0;
    return std::bit_cast<float>((subnormal & small) | (normal & ~small) | (bits & INT32_MIN));
  }
};

template <class Format>
BlockSums sum_reals(const std::byte* data, std::size_t count) {
  return vectorised([=] {
    auto min = Format::at(data, 0);
    auto max = min;
    const double shift = min;
    double sum = 0;
    double squares = 0;
    std::uint32_t zeros = 0;
#pragma omp simd reduction(+ : sum, squares, zeros) reduction(min : min) reduction(max : max)
    for (std::size_t at = 0; at < count; ++at) {
      const auto number = Format::at(data, at);
      const double offset = number - shift;
      sum += offset;
      squares += offset * offset;
      min = number < min ? number : min;
      max = number > max ? number : max;
      zeros += number == 0 ? 1 : 0;
    }
    return BlockSums{shift, sum, squares, min, max, zeros};
  });
}

#ifdef ONNXLENS_CPU_HAS
/// `sum_reals` around the instruction that converts float16, which compilers do not find. `count` is a
/// multiple of 8.
[[gnu::target("avx2,fma,f16c")]] BlockSums sum_with_f16c(const std::byte* data, std::size_t count) {
  const float first = Float16::at(data, 0);
  const __m256d shift = _mm256_set1_pd(first);
  __m256 min = _mm256_set1_ps(first);
  __m256 max = min;
  __m256d sum{};
  __m256d low_squares{};
  __m256d high_squares{};
  __m256 zeros{};
#pragma GCC unroll 4
  for (std::size_t at = 0; at < count / 8; ++at) {
    const __m256 numbers = _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(data) + at));
    const __m256d low = _mm256_cvtps_pd(_mm256_castps256_ps128(numbers)) - shift;
    const __m256d high = _mm256_cvtps_pd(_mm256_extractf128_ps(numbers, 1)) - shift;
    sum += low + high;
    low_squares += low * low;
    high_squares += high * high;
    min = _mm256_min_ps(min, numbers);
    max = _mm256_max_ps(max, numbers);
    zeros += _mm256_and_ps(_mm256_cmp_ps(numbers, __m256{}, _CMP_EQ_OQ), _mm256_set1_ps(1));
  }
  BlockSums sums{.shift = first, .min = first, .max = first};
  for (int lane = 0; lane < 8; ++lane) {
    sums.min = std::min<double>(sums.min, min[lane]);
    sums.max = std::max<double>(sums.max, max[lane]);
    sums.zeros += static_cast<std::uint32_t>(zeros[lane]);
  }
  for (int lane = 0; lane < 4; ++lane) {
    sums.sum += sum[lane];
    sums.squares += low_squares[lane] + high_squares[lane];
  }
  return sums;
}
#endif

BlockSums sum_float16(const std::byte* data, std::size_t count) {
#ifdef ONNXLENS_CPU_HAS
  if (has_avx2() && count % 8 == 0) return sum_with_f16c(data, count);
#endif
  return sum_reals<Float16>(data, count);
}

template <class Byte>
BlockSums sum_bytes(const std::byte* data, std::size_t count) {
  return vectorised([=] {
    const Byte shift = Plain<Byte>::at(data, 0);
    Byte min = shift;
    Byte max = shift;
    std::int32_t sum = 0;
    std::int32_t squares = 0;
    std::uint16_t zeros = 0;
    for (std::size_t at = 0; at < count; ++at) {
      const Byte number = Plain<Byte>::at(data, at);
      const auto offset = static_cast<std::int16_t>(number - shift);
      sum += offset;
      squares += offset * offset;
      min = number < min ? number : min;
      max = number > max ? number : max;
      zeros = static_cast<std::uint16_t>(zeros + (number == 0 ? 1 : 0));
    }
    return BlockSums{1.0 * shift, 1.0 * sum, 1.0 * squares, 1.0 * min, 1.0 * max, zeros};
  });
}

template <class Format>
bool widen_as(const std::byte* data, std::span<double> into) {
  return vectorised([data, numbers = into.data(), count = into.size()] {
#pragma omp simd
    for (std::size_t at = 0; at < count; ++at) numbers[at] = static_cast<double>(Format::at(data, at));
    return true;
  });
}

}  // namespace

std::optional<BlockSums> sum_block(ElementType type, const std::byte* data, std::size_t count) {
  switch (type) {
    case ElementType::float32: return sum_reals<Plain<float>>(data, count);
    case ElementType::float64: return sum_reals<Plain<double>>(data, count);
    case ElementType::float16: return sum_float16(data, count);
    case ElementType::bfloat16: return sum_reals<Bfloat16>(data, count);
    case ElementType::int8: return sum_bytes<std::int8_t>(data, count);
    case ElementType::uint8: return sum_bytes<std::uint8_t>(data, count);
    default: return std::nullopt;
  }
}

BlockSums sum_block(std::span<const double> numbers) {
  return sum_reals<Plain<double>>(std::as_bytes(numbers).data(), numbers.size());
}

bool widen(ElementType type, const std::byte* data, std::span<double> into) {
  switch (type) {
    case ElementType::float32: return widen_as<Plain<float>>(data, into);
    case ElementType::float64: return widen_as<Plain<double>>(data, into);
    case ElementType::float16: return widen_as<Float16>(data, into);
    case ElementType::bfloat16: return widen_as<Bfloat16>(data, into);
    case ElementType::int8: return widen_as<Plain<std::int8_t>>(data, into);
    case ElementType::uint8: return widen_as<Plain<std::uint8_t>>(data, into);
    case ElementType::int16: return widen_as<Plain<std::int16_t>>(data, into);
    case ElementType::uint16: return widen_as<Plain<std::uint16_t>>(data, into);
    case ElementType::int32: return widen_as<Plain<std::int32_t>>(data, into);
    case ElementType::int64: return widen_as<Plain<std::int64_t>>(data, into);
    default: return false;
  }
}

BlockDifference subtract_block(std::span<const double> reference, std::span<const double> other) {
  return vectorised([a = reference.data(), b = other.data(), count = reference.size()] {
    double largest = 0;
    double squared_error = 0;
    double squared_reference = 0;
    std::uint64_t differing = 0;
#pragma omp simd reduction(+ : squared_error, squared_reference, differing) reduction(max : largest)
    for (std::size_t at = 0; at < count; ++at) {
      const double error = std::fabs(a[at] - b[at]);
      largest = error > largest ? error : largest;
      squared_error += error * error;
      squared_reference += a[at] * a[at];
      differing += error != 0 ? 1 : 0;
    }
    return BlockDifference{largest, squared_error, squared_reference, differing};
  });
}

}  // namespace onnxlens::analysis::weights
