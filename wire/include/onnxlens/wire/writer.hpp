#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <onnxlens/wire/reader.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace onnxlens::wire {

constexpr std::size_t varint_size(std::uint64_t value) {
  return (static_cast<std::size_t>(std::bit_width(value | 1)) + 6) / 7;
}

/// Encodes one protobuf message, field by field. Each tag must have the wire type of its method.
class Writer {
 public:
  Writer& integer(Tag tag, std::int64_t value) { return varint(tag).varint(static_cast<std::uint64_t>(value)); }
  Writer& float32(Tag tag, float value) { return varint(tag).raw(as_text(std::as_bytes(std::span{&value, 1}))); }
  Writer& text(Tag tag, std::string_view payload) { return header(tag, payload.size()).raw(payload); }
  Writer& message(Tag tag, const Writer& inner) { return text(tag, inner.encoded()); }

  /// The start of a field whose `length` bytes follow.
  Writer& header(Tag tag, std::uint64_t length) { return varint(tag).varint(length); }
  Writer& varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) buffer_ += static_cast<char>(value | 0x80);
    buffer_ += static_cast<char>(value);
    return *this;
  }
  /// Bytes that are encoded already.
  Writer& raw(std::string_view bytes) {
    buffer_ += bytes;
    return *this;
  }

  [[nodiscard]] const std::string& encoded() const { return buffer_; }
  std::string take() { return std::exchange(buffer_, {}); }

 private:
  std::string buffer_;
};

}  // namespace onnxlens::wire
