#pragma once

#include <cstdint>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/page_window.hpp>
#include <span>
#include <unordered_map>

// Reading large tensors in constant memory.
namespace onnxlens::analysis::weights {

/// Consecutive numbers of a tensor. For types narrower than a byte, `first` is a multiple of four.
struct Stretch {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// Calls `use` with each part of at most `size` numbers.
template <class Use>
void for_each_part(Stretch whole, std::uint64_t size, Use use) {
  for (std::uint64_t done = 0; done < whole.count; done += size) {
    use(Stretch{whole.first + done, size < whole.count - done ? size : whole.count - done});
  }
}

/// The elements of a dense tensor as real numbers.
struct Payload {
  schema::ElementType type = schema::ElementType::undefined;  ///< Of a complex tensor: that of its parts.
  std::uint64_t count = 0;
  wire::Bytes bytes{};
  bool is_decoded = false;

  /// For bytes that fit the tensor's type and shape.
  static Payload of(const schema::Tensor& tensor, wire::Bytes bytes);

  [[nodiscard]] wire::ByteSpan part(Stretch stretch) const;
  /// The same for a caller who is about to read it.
  wire::ByteSpan read(Stretch stretch, wire::PageWindow& window) const;
  /// The numbers that are read between two returns of pages.
  [[nodiscard]] std::uint64_t piece_size() const;
  [[nodiscard]] std::uint64_t bytes_in_memory() const { return is_decoded ? bytes.size() : 0; }
};

/// Converts the numbers from `first` on.
void decode(const Payload& payload, std::uint64_t first, std::span<double> into);

/// Opens payloads for one job. Tensors may point to the same bytes, so that a small model could ask
/// for endless reading; past a multiple of a file's size, they are refused.
class Payloads {
 public:
  enum class Access : std::uint8_t { samples, whole };

  explicit Payloads(const schema::Model& model, Access access = Access::whole) : model_(model), access_(access) {}
  Result<Payload> open(TensorId id);

 private:
  const schema::Model& model_;
  Access access_;
  std::unordered_map<const std::byte*, std::uint64_t> opened_bytes_;  // By file.
  std::uint64_t decoded_bytes_ = 0;
};

using wire::PageWindow;

}  // namespace onnxlens::analysis::weights
