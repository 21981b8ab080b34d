#include "dequantization.hpp"

namespace onnxlens::analysis::diff {
namespace {

std::optional<std::vector<double>> stored_numbers(const Side& side, ValueId value) {
  if (!side.is_leaf(value)) return std::nullopt;
  const Result<weights::Payload> payload = weights::Payloads{side.model}.open(side.stored[value]);
  if (!payload || payload->count == 0) return std::nullopt;
  std::vector<double> numbers(payload->count);
  weights::decode(*payload, 0, numbers);
  return numbers;
}

}  // namespace

std::optional<Dequantization> Dequantization::of(const Side& side, NodeId dequantizer, const schema::Tensor& weight) {
  const std::uint64_t elements = weight.elements().value_or(0);
  std::optional<std::vector<double>> scales = stored_numbers(side, side.wiring.input(dequantizer, 1));
  if (!scales || elements == 0) return std::nullopt;
  const ValueId zero_point = side.wiring.input(dequantizer, 2);
  std::optional<std::vector<double>> zeros =
      exists(zero_point) ? stored_numbers(side, zero_point) : std::vector<double>(scales->size());
  if (!zeros || zeros->size() != scales->size()) return std::nullopt;
  Dequantization result;
  result.scales_ = *std::move(scales);
  result.zeros_ = *std::move(zeros);
  result.inner_size_ = elements;
  if (result.scales_.size() == 1) return result;

  const auto integer = [&](std::string_view name, std::int64_t otherwise) {
    const std::optional<schema::Attribute> attribute = side.model.attribute(dequantizer, name);
    return attribute ? attribute->integer : otherwise;
  };
  const std::int64_t given_axis = integer("axis", 1);
  const auto axis = static_cast<std::size_t>(given_axis < 0 ? given_axis + std::ssize(weight.dims) : given_axis);
  if (axis >= weight.dims.size() || integer("block_size", 0) < 0) return std::nullopt;
  result.block_size_ = integer("block_size", 0);
  result.axis_size_ = weight.dims[axis];
  for (std::size_t outer = 0; outer <= axis; ++outer) result.inner_size_ /= weight.dims[outer];
  const std::uint64_t needed = result.block_size_ == 0
                                   ? result.axis_size_
                                   : elements / result.axis_size_ * ((result.axis_size_ - 1) / result.block_size_ + 1);
  if (result.scales_.size() != needed) return std::nullopt;
  return result;
}

void Dequantization::apply(std::uint64_t first, std::span<double> numbers) const {
  while (!numbers.empty()) {
    const std::uint64_t row = first / inner_size_;
    const std::uint64_t column = first % inner_size_;
    std::uint64_t scale = row % axis_size_;
    if (block_size_ != 0) {
      const std::uint64_t blocks = (axis_size_ - 1) / block_size_ + 1;
      scale = (row / axis_size_ * blocks + scale / block_size_) * inner_size_ + column;
    }
    const std::span<double> run = numbers.first(std::min<std::uint64_t>(numbers.size(), inner_size_ - column));
    for (double& number : run) {
      number = (number - zeros_[scale]) * scales_[scale];
      scale += block_size_ != 0 ? 1 : 0;
    }
    first += run.size();
    numbers = numbers.subspan(run.size());
  }
}

}  // namespace onnxlens::analysis::diff
