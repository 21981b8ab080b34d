#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace onnxlens::wire {

using ByteSpan = std::span<const std::byte>;

inline ByteSpan as_bytes(std::string_view text) { return std::as_bytes(std::span{text}); }

inline std::string_view as_text(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

/// Read-only bytes together with whatever keeps them alive: a mapping or a buffer. Copies are cheap.
class Bytes {
 public:
  Bytes() = default;
  Bytes(ByteSpan span, std::shared_ptr<const void> owner, bool mapped = false)
      : span_(span), owner_(std::move(owner)), mapping_(mapped ? span : ByteSpan{}) {}

  static Bytes owning(std::string buffer) {
    const auto owner = std::make_shared<const std::string>(std::move(buffer));
    return {as_bytes(*owner), owner};
  }
  /// The caller keeps `span` alive and unchanged for as long as anything reads it.
  static Bytes borrowing(ByteSpan span) { return {span, nullptr}; }

  [[nodiscard]] ByteSpan span() const { return span_; }
  [[nodiscard]] std::string_view text() const { return as_text(span_); }
  [[nodiscard]] std::size_t size() const { return span_.size(); }
  /// `part` must lie inside these bytes, or their `mapping`.
  [[nodiscard]] Bytes slice(ByteSpan part) const {
    Bytes sliced = *this;
    sliced.span_ = part;
    return sliced;
  }
  /// The whole mapping that these bytes lie in; empty for a buffer.
  [[nodiscard]] ByteSpan mapping() const { return mapping_; }

  /// Says that `part` is about to be read. A mapping otherwise reads one page at a time from disk.
  void will_read(ByteSpan part) const;
  /// Says that most of these bytes will be read front to back, so that the system reads far ahead.
  void will_scan() const;
  /// Says that the byte at `at` is about to be read and those before it are not. Touching a mapping
  /// can otherwise make megabytes around that byte resident.
  void will_jump_to(const std::byte* at) const;
  /// Gives back the memory of `part`, and of the pages around it that reading it brought in. All stay readable.
  /// For many parts in a row, a `PageWindow` is faster.
  void done_with(ByteSpan part) const;

 private:
  ByteSpan span_;
  std::shared_ptr<const void> owner_;
  ByteSpan mapping_;
};

/// For memory that will be filled from the front: if it fills far, the rest comes in huge pages.
void prefer_huge_pages(ByteSpan memory);

}  // namespace onnxlens::wire
