#include <algorithm>
#include <onnxlens/schema/tensor.hpp>
#include <onnxlens/wire/checked.hpp>

namespace onnxlens::schema {

std::optional<std::uint64_t> Tensor::elements() const {
  std::int64_t product = 1;
  bool overflows = false;
  for (const std::int64_t size : dims) {
    if (size < 0) return std::nullopt;
    const std::optional<std::int64_t> next = wire::checked_mul(product, size);
    overflows |= !next;
    product = next.value_or(1);
  }
  if (overflows && product != 0) return std::nullopt;
  return product;
}

std::optional<std::uint64_t> Tensor::bytes() const {
  const std::optional<std::uint64_t> count = elements();
  return count ? packed_size(type, *count) : std::nullopt;
}

Error skipped_payload(const Tensor& tensor) {
  return {.kind = ErrorKind::usage,
          .cause = "tensor " + std::string{tensor.name} + " was stepped over when the model was read from a pipe",
          .detail = "save the model to a file to read its large weights"};
}

}  // namespace onnxlens::schema
