#pragma once

#include <cstddef>
#include <cstdint>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/reader.hpp>
#include <span>
#include <string_view>

namespace onnxlens::wire {

struct MessageType;

/// One field of a `.proto` file.
struct FieldType {
  Tag tag;  ///< For repeated numbers, the unpacked form.
  std::string_view name;
  bool repeated = false;
  const MessageType* message = nullptr;
  bool bulk = false;   ///< May be huge, and is not part of the structure.
  bool whole = false;  ///< A message that a stream keeps with all its payloads.

  /// Whether it is `bulk` and one run of bytes or numbers, unlike a list of strings.
  [[nodiscard]] bool is_payload() const { return bulk && !(repeated && type_of(tag) == WireType::length); }
};

/// The fields of one message of a `.proto` file.
struct MessageType {
  std::span<const FieldType> fields;

  /// The field with this tag, packed or not; null for an unknown field.
  [[nodiscard]] const FieldType* find(Tag tag) const;
};

/// The varints of a longer `bulk` field are checked when they are decoded, not by `validate`.
inline constexpr std::size_t small_payload = 1024;

/// Whether `payload` is a whole number of packed elements of `field`.
bool is_valid_packed(const FieldType& field, ByteSpan payload);

/// Checks a message and everything nested in it, up to `max_depth` levels. The error is the first
/// in the file, with its offset from the start of `message` and the path of its field.
Status validate(ByteSpan message, const MessageType& type, std::uint32_t max_depth);

/// The verdict of `validate` alone, which is quicker to find.
bool is_valid(ByteSpan message, const MessageType& type, std::uint32_t max_depth);

}  // namespace onnxlens::wire
