#include <onnxlens/schema/tensor.hpp>

namespace onnxlens::schema {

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
