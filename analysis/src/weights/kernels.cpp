#include "kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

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

bool has_avx512() {
  static const bool has = ONNXLENS_CPU_HAS(AVX512BW, "avx512bw") && ONNXLENS_CPU_HAS(AVX512DQ, "avx512dq") &&
                          ONNXLENS_CPU_HAS(AVX512VL, "avx512vl");
  return has;
}

template <class Loop>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl"), gnu::flatten]] auto with_avx512(Loop loop) {
  return loop();
}

template <class Loop>
[[gnu::target("avx2,fma,f16c"), gnu::flatten]] auto with_avx2(Loop loop) {
  return loop();
}
#endif

/// Runs `loop` as compiled for the widest vectors that this processor has.
template <class Loop>
auto vectorised(Loop loop) {
#ifdef ONNXLENS_CPU_HAS
  if (has_avx512()) return with_avx512(loop);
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
/// The processor's own prefetching stops at the end of each page.
void prefetch_next_page(const void* at) { __builtin_prefetch(static_cast<const std::byte*>(at) + 4096); }

/// Combines the lanes of a loop's vectors.
template <class Numbers, class Totals>
[[gnu::always_inline]] inline BlockSums gather_lanes(const Numbers& min, const Numbers& max, const Totals& sum,
                                                     const Totals& squares, std::uint32_t zeros) {
  auto least = min[0];
  auto most = max[0];
  for (std::size_t lane = 1; lane < sizeof min / sizeof min[0]; ++lane) {
    least = min[lane] < least ? min[lane] : least;
    most = max[lane] > most ? max[lane] : most;
  }
  BlockSums sums{.min = 1.0 * least, .max = 1.0 * most, .zeros = zeros};
  for (std::size_t lane = 0; lane < sizeof sum / sizeof sum[0]; ++lane) {
    sums.sum += sum[lane];
    sums.squares += squares[lane];
  }
  return sums;
}

/// The steps of `sum_halves` that compilers do not find, for vectors of 8 floats. Vectors go by reference,
/// since the calling convention for them depends on the target.
struct EightLanes {
  using Floats = __m256;
  using Doubles = __m256d;
  [[gnu::target("avx2,f16c")]] static void load(const std::byte* halves, Floats& all, Doubles& low, Doubles& high) {
    all = _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(halves)));
    low = _mm256_cvtps_pd(_mm256_castps256_ps128(all));
    high = _mm256_cvtps_pd(_mm256_extractf128_ps(all, 1));
  }
  /// Widens the range to hold the numbers, and returns a bit for each that is zero.
  [[gnu::target("avx2")]] static unsigned compare(const Floats& numbers, Floats& min, Floats& max) {
    min = _mm256_min_ps(min, numbers);
    max = _mm256_max_ps(max, numbers);
    return _mm256_movemask_ps(_mm256_cmp_ps(numbers, Floats{}, _CMP_EQ_OQ));
  }
};

/// The forms with a mask leave no lane undefined, which GCC warns of.
struct SixteenLanes {
  using Floats = __m512;
  using Doubles = __m512d;
  [[gnu::target("avx512dq")]] static void load(const std::byte* halves, Floats& all, Doubles& low, Doubles& high) {
    all = _mm512_maskz_cvtph_ps(0xffff, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(halves)));
    low = _mm512_maskz_cvtps_pd(0xff, _mm512_maskz_extractf32x8_ps(0xff, all, 0));
    high = _mm512_maskz_cvtps_pd(0xff, _mm512_maskz_extractf32x8_ps(0xff, all, 1));
  }
  [[gnu::target("avx512f")]] static unsigned compare(const Floats& numbers, Floats& min, Floats& max) {
    min = _mm512_maskz_min_ps(0xffff, min, numbers);
    max = _mm512_maskz_max_ps(0xffff, max, numbers);
    return _mm512_cmp_ps_mask(numbers, Floats{}, _CMP_EQ_OQ);
  }
};

/// `sum_reals` for whole vectors of float16. It needs no shift: a double holds the sum of a block of similar
/// squares exactly.
template <class Lanes>
[[gnu::always_inline]] inline BlockSums sum_halves(const std::byte* data, std::size_t count) {
  constexpr std::size_t step = sizeof(typename Lanes::Floats) / 2;
  typename Lanes::Floats numbers;
  typename Lanes::Doubles low;
  typename Lanes::Doubles high;
  Lanes::load(data, numbers, low, high);
  auto min = numbers;
  auto max = numbers;
  typename Lanes::Doubles sum{};
  typename Lanes::Doubles squares{};
  std::uint32_t zeros = 0;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < 2 * count / step; ++at) {
    prefetch_next_page(data + at * step);
    Lanes::load(data + at * step, numbers, low, high);
    sum += low + high;
    squares += low * low + high * high;
    zeros += std::popcount(Lanes::compare(numbers, min, max));
  }
  return gather_lanes(min, max, sum, squares, zeros);
}

/// `sum_bytes` for a multiple of 32, as unsigned distances from the type's `lowest` number.
[[gnu::target("avx2")]] BlockSums sum_bytes_by_32(const std::byte* data, std::size_t count, std::int8_t lowest) {
  using Octets = std::uint8_t __attribute__((vector_size(32)));
  using Totals = std::int32_t __attribute__((vector_size(32)));
  const __m256i none{};
  const __m256i sign = _mm256_set1_epi8(lowest);
  __m256i min = ~none;
  __m256i max{};
  Totals sum{};
  Totals squares{};
  std::uint32_t zeros = 0;
#pragma GCC unroll 2
  for (std::size_t at = 0; at < count / 32; ++at) {
    const auto* const bytes = reinterpret_cast<const __m256i*>(data) + at;
    prefetch_next_page(bytes);
    const __m256i numbers = _mm256_loadu_si256(bytes) ^ sign;
    const __m256i low = _mm256_unpacklo_epi8(numbers, none);
    const __m256i high = _mm256_unpackhi_epi8(numbers, none);
    sum += reinterpret_cast<Totals>(_mm256_sad_epu8(numbers, none));
    squares +=
        reinterpret_cast<Totals>(_mm256_madd_epi16(low, low)) + reinterpret_cast<Totals>(_mm256_madd_epi16(high, high));
    min = _mm256_min_epu8(min, numbers);
    max = _mm256_max_epu8(max, numbers);
    zeros += std::popcount<unsigned>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(numbers, sign)));
  }
  BlockSums sums = gather_lanes(reinterpret_cast<Octets>(min), reinterpret_cast<Octets>(max), sum, squares, zeros);
  sums.shift = lowest;
  sums.min += lowest;
  sums.max += lowest;
  return sums;
}
#endif

BlockSums sum_float16(const std::byte* data, std::size_t count) {
#ifdef ONNXLENS_CPU_HAS
  if (has_avx512() && count % 16 == 0) return with_avx512([=] { return sum_halves<SixteenLanes>(data, count); });
  if (has_avx2() && count % 8 == 0) return with_avx2([=] { return sum_halves<EightLanes>(data, count); });
#endif
  return sum_reals<Float16>(data, count);
}

template <class Byte>
BlockSums sum_bytes(const std::byte* data, std::size_t count) {
#ifdef ONNXLENS_CPU_HAS
  if (has_avx2() && count % 32 == 0) return sum_bytes_by_32(data, count, std::numeric_limits<Byte>::min());
#endif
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
