#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "side.hpp"

namespace onnxlens::analysis::diff {

/// (stored - zero point) × scale, with one scale for the tensor, for each index of an axis, or for each
/// block along it.
class Dequantization {
 public:
  /// Nothing if the scale or zero point is not stored, or does not fit the weight.
  static std::optional<Dequantization> of(const Side& side, NodeId dequantizer, const schema::Tensor& weight);

  /// `numbers` are the elements from `first` on.
  void apply(std::uint64_t first, std::span<double> numbers) const;
  [[nodiscard]] std::uint64_t bytes_in_memory() const { return (scales_.size() + zeros_.size()) * sizeof(double); }

 private:
  std::vector<double> scales_;
  std::vector<double> zeros_;
  std::uint64_t axis_size_ = 1;
  std::uint64_t inner_size_ = 1;  // The elements in one step along the axis.
  std::uint64_t block_size_ = 0;
};

}  // namespace onnxlens::analysis::diff
