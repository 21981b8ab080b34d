#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "../weights/scan.hpp"
#include "dequantization.hpp"

// The two jobs that a `Scan` runs on a pair of weights.
namespace onnxlens::analysis::diff {

/// Whether two payloads of one type and size differ in any byte.
struct EqualityJob {
  std::array<weights::Payload, 2> payloads;
  std::atomic<bool>* differs;

  [[nodiscard]] const weights::Payload& lead() const { return payloads[0]; }
  [[nodiscard]] std::uint64_t bytes_in_memory() const {
    return payloads[0].bytes_in_memory() + payloads[1].bytes_in_memory();
  }
  std::monostate measure(weights::Stretch stretch, weights::PageWindows& windows) const;
  void collect(std::monostate /*nothing*/) const {}
};

struct ErrorSums {
  std::uint64_t elements = 0;
  std::uint64_t differing = 0;
  double largest = 0;
  long double squared_error = 0;
  long double squared_reference = 0;

  void merge(const ErrorSums& other);
  [[nodiscard]] WeightError result() const;
};

/// How far apart two payloads of one size are.
struct ErrorJob {
  std::array<weights::Payload, 2> payloads;
  std::array<std::optional<Dequantization>, 2> dequantizations;
  ErrorSums* sums;

  /// The wider one, so that no piece is larger than usual.
  [[nodiscard]] const weights::Payload& lead() const {
    return payloads[payloads[1].bytes.size() > payloads[0].bytes.size() ? 1 : 0];
  }
  [[nodiscard]] std::uint64_t bytes_in_memory() const;
  ErrorSums measure(weights::Stretch stretch, weights::PageWindows& windows) const;
  void collect(const ErrorSums& part) const { sums->merge(part); }
};

}  // namespace onnxlens::analysis::diff
