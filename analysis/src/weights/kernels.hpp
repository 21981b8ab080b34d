#pragma once

#include <cstddef>
#include <cstdint>
#include <onnxlens/schema/element_type.hpp>
#include <optional>
#include <span>

// The loops over elements, each compiled for several instruction sets. Data may have any alignment.
namespace onnxlens::analysis::weights {

/// The most numbers that one call takes: few enough for the first-level cache.
inline constexpr std::size_t block_size = 4096;
/// The same for `sum_block` of 8-bit integers: few enough for 32-bit sums.
inline constexpr std::size_t byte_block_size = 32768;

/// Sums are taken around `shift`, which a loop chooses so that a large mean costs no digits.
struct BlockSums {
  double shift = 0;
  double sum = 0;
  double squares = 0;
  double min = 0;
  double max = 0;
  std::uint32_t zeros = 0;
};

/// Nothing for a type without a loop of its own. `squares` is not finite if a number is not.
std::optional<BlockSums> sum_block(schema::ElementType type, const std::byte* data, std::size_t count);
BlockSums sum_block(std::span<const double> numbers);

/// Converts to doubles. Returns false for a type without a loop of its own.
bool widen(schema::ElementType type, const std::byte* data, std::span<double> into);

/// Of two lists of numbers. The sums are not finite if a number is not.
struct BlockDifference {
  double largest = 0;
  double squared_error = 0;
  double squared_reference = 0;
  std::uint64_t differing = 0;
};
BlockDifference subtract_block(std::span<const double> reference, std::span<const double> other);

}  // namespace onnxlens::analysis::weights
