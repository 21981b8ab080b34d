#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <onnxlens/wire/bytes.hpp>
#include <string_view>

namespace onnxlens::wire {

static_assert(std::endian::native == std::endian::little, "payloads are used in place");

enum class WireType : std::uint8_t { varint, fixed64, length, group_start, group_end, fixed32 };

/// A field's number and wire type. A known number with another wire type is an unknown field, so
/// readers switch on the whole tag.
using Tag = std::uint32_t;

constexpr Tag make_tag(std::uint32_t number, WireType type) { return number << 3 | static_cast<Tag>(type); }
constexpr Tag varint_tag(std::uint32_t number) { return make_tag(number, WireType::varint); }
constexpr Tag length_tag(std::uint32_t number) { return make_tag(number, WireType::length); }
constexpr Tag fixed32_tag(std::uint32_t number) { return make_tag(number, WireType::fixed32); }
constexpr Tag fixed64_tag(std::uint32_t number) { return make_tag(number, WireType::fixed64); }
constexpr std::uint32_t number_of(Tag tag) { return tag >> 3; }
constexpr WireType type_of(Tag tag) { return static_cast<WireType>(tag & 7); }
/// The tag that a repeated number has when it is packed.
constexpr Tag packed(Tag tag) { return length_tag(number_of(tag)); }

inline constexpr std::size_t max_varint_size = 10;

/// Decodes the varint at `at`. Returns the byte after it, or null if it is too long or reaches `end`.
inline const std::byte* read_varint(const std::byte* at, const std::byte* end, std::uint64_t& value) {
  value = 0;
  for (unsigned shift = 0; at != end && shift < 7 * max_varint_size; shift += 7) {
    const auto byte = std::to_integer<std::uint64_t>(*at++);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return at;
  }
  return nullptr;
}

/// Calls `use` with each varint of a packed field. Returns whether they were all well formed.
template <class Use>
bool for_each_varint(ByteSpan bytes, Use use) {
  const std::byte* const end = bytes.data() + bytes.size();
  for (const std::byte* at = bytes.data(); at != end;) {
    std::uint64_t value = 0;
    at = read_varint(at, end, value);
    if (at == nullptr) return false;
    use(value);
  }
  return true;
}

/// Why a `Reader` stopped. `validate` turns one into an `Error` that names the field.
enum class Fault : std::uint8_t { none, cut_header, cut_payload, long_varint, bad_tag, bad_group, deep_group };

/// A cursor over the fields of one protobuf message. It copies nothing and reads no payload.
///
///     for (Reader reader{bytes}; reader.next();)
///       if (reader.tag() == length_tag(8)) name = reader.text();
class Reader {
 public:
  explicit Reader(ByteSpan message) : next_(message.data()), end_(message.data() + message.size()) {}

  /// A reader on a field with a payload, for one who knows its header: that is not read again.
  static Reader standing_on(ByteSpan field, Tag tag, std::size_t payload_size) {
    Reader reader{field.last(0)};
    reader.start_ = field.data();
    reader.tag_ = tag;
    reader.value_ = payload_size;
    return reader;
  }

  /// Moves to the next field. Returns false at the end of the message and at the first fault.
  [[gnu::always_inline]] bool next() {
    if (next_ == end_) return false;
    start_ = next_;
    // Nearly every field of a graph has a one-byte tag and a one-byte length or value.
    if (end_ - start_ >= 2) [[likely]] {
      const auto tag = std::to_integer<Tag>(start_[0]);
      const auto value = std::to_integer<std::uint32_t>(start_[1]);
      if ((tag | value) < 0x80 && tag >= 8) [[likely]] {
        tag_ = tag;
        value_ = value;
        next_ += 2;
        if (type_of(tag) == WireType::varint) return true;
        if (type_of(tag) == WireType::length && value <= end_ - next_) {
          next_ += value;
          return true;
        }
      }
    }
    // The slow path works on a copy, which lets this reader live in registers.
    *this = read_any(start_, end_);
    return !failed();
  }

  [[nodiscard]] Tag tag() const { return tag_; }

  // The value of the current field; its tag says which of these applies.
  [[nodiscard]] std::uint64_t uint64() const { return value_; }
  [[nodiscard]] std::int64_t int64() const { return static_cast<std::int64_t>(value_); }
  [[nodiscard]] std::int32_t int32() const { return static_cast<std::int32_t>(value_); }
  [[nodiscard]] float float32() const { return std::bit_cast<float>(static_cast<std::uint32_t>(value_)); }
  [[nodiscard]] ByteSpan bytes() const { return {next_ - value_, next_}; }
  [[nodiscard]] std::string_view text() const { return as_text(bytes()); }

  /// The whole current field as it is encoded, from its tag on.
  [[nodiscard]] ByteSpan field() const { return {start_, next_}; }

  [[nodiscard]] bool failed() const { return fault_ != Fault::none; }
  [[nodiscard]] Fault fault() const { return fault_; }
  /// After `Fault::cut_payload`: the part of the payload that is there. `uint64` is its full length.
  [[nodiscard]] ByteSpan cut_payload() const;

 private:
  static Reader read_any(const std::byte* start, const std::byte* end);
  Fault read_header();
  Fault read_scalar();
  Fault skip_group();

  const std::byte* start_ = nullptr;
  const std::byte* next_;
  const std::byte* end_;
  std::uint64_t value_ = 0;
  Tag tag_ = 0;
  Fault fault_ = Fault::none;
};

}  // namespace onnxlens::wire
