#include "weight_error.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "../weights/kernels.hpp"

namespace onnxlens::analysis::diff {
namespace {

constexpr double endless_error = std::numeric_limits<double>::infinity();

/// For a block that holds NaN, infinities, or numbers whose squares overflow.
ErrorSums subtract_with_care(std::span<const double> reference, std::span<const double> other) {
  ErrorSums sums{reference.size()};
  for (std::size_t at = 0; at < reference.size(); ++at) {
    const long double a = reference[at];
    const long double b = other[at];
    const bool is_same = a == b || (std::isnan(a) && std::isnan(b));
    sums.differing += is_same ? 0 : 1;
    if (std::isfinite(a) && std::isfinite(b)) {
      sums.largest = std::max(sums.largest, std::fabs(reference[at] - other[at]));
      sums.squared_error += (a - b) * (a - b);
      sums.squared_reference += a * a;
    } else if (!is_same) {
      sums.largest = endless_error;
    }
  }
  return sums;
}

/// 0 and -0 are no distance apart, yet a division tells them apart.
std::uint64_t count_flipped_zeros(std::span<const double> reference, std::span<const double> other) {
  std::uint64_t count = 0;
  for (std::size_t at = 0; at < reference.size(); ++at) {
    if (reference[at] == 0 && other[at] == 0 && std::signbit(reference[at]) != std::signbit(other[at])) ++count;
  }
  return count;
}

/// Doubles cannot tell all 64-bit integers apart.
void recount_wide_integers(const std::array<weights::Payload, 2>& payloads, weights::Stretch block, ErrorSums& sums) {
  sums.differing = 0;
  for (std::uint64_t at = block.first; at < block.first + block.count; ++at) {
    sums.differing += std::ranges::equal(payloads[0].part({at, 1}), payloads[1].part({at, 1})) ? 0 : 1;
  }
  if (sums.differing != 0) sums.largest = std::max(sums.largest, 1.0);
}

}  // namespace

std::monostate EqualityJob::measure(weights::Stretch stretch, weights::PageWindows& windows) const {
  if (!*differs &&
      wire::as_text(payloads[0].read(stretch, windows[0])) != wire::as_text(payloads[1].read(stretch, windows[1]))) {
    *differs = true;
  }
  return {};
}

void ErrorSums::merge(const ErrorSums& other) {
  elements += other.elements;
  differing += other.differing;
  largest = std::max(largest, other.largest);
  squared_error += other.squared_error;
  squared_reference += other.squared_reference;
}

WeightError ErrorSums::result() const {
  const double relative = squared_error == 0       ? 0
                          : squared_reference == 0 ? endless_error
                                                   : static_cast<double>(std::sqrt(squared_error / squared_reference));
  return {elements, differing, largest, relative};
}

std::uint64_t ErrorJob::bytes_in_memory() const {
  std::uint64_t bytes = 0;
  for (const std::size_t side : {0U, 1U}) {
    bytes += payloads[side].bytes_in_memory() + (dequantizations[side] ? dequantizations[side]->bytes_in_memory() : 0);
  }
  return bytes;
}

ErrorSums ErrorJob::measure(weights::Stretch stretch, weights::PageWindows& windows) const {
  constexpr std::size_t block_size = weights::block_size / 4;
  std::array<std::array<double, block_size>, 2> buffers;
  const schema::ElementType type = payloads[0].type;
  const bool are_wide_integers =
      type == payloads[1].type && schema::is_integer(type) && schema::traits(type).bits == 64;
  const bool are_like_floats =
      type == payloads[1].type && schema::is_floating(type) && !dequantizations[0] && !dequantizations[1];
  for (const std::size_t side : {0U, 1U}) payloads[side].read(stretch, windows[side]);
  ErrorSums total;
  weights::for_each_part(stretch, block_size, [&](weights::Stretch block) {
    const auto numbers = [&](std::size_t side) {
      const std::span into{buffers[side].data(), block.count};
      weights::decode(payloads[side], block.first, into);
      if (dequantizations[side]) dequantizations[side]->apply(block.first, into);
      return into;
    };
    const std::span<const double> reference = numbers(0);
    const std::span<const double> other = numbers(1);
    const weights::BlockDifference quick = weights::subtract_block(reference, other);
    ErrorSums part =
        std::isfinite(quick.squared_error + quick.squared_reference)
            ? ErrorSums{block.count, quick.differing, quick.largest, quick.squared_error, quick.squared_reference}
            : subtract_with_care(reference, other);
    if (are_like_floats) part.differing += count_flipped_zeros(reference, other);
    if (are_wide_integers) recount_wide_integers(payloads, block, part);
    total.merge(part);
  });
  return total;
}

}  // namespace onnxlens::analysis::diff
