#include "fields.hpp"

#include <onnxlens/schema/onnx_encoding.hpp>

namespace onnxlens::edit {

std::string patched(std::string_view message, std::span<const Replacement> replacements) {
  std::size_t most = message.size() + 2 * wire::max_varint_size;  // With room for the header that `enclosed` adds.
  for (const Replacement& replacement : replacements) most += replacement.fields.size();
  std::string result;
  result.reserve(most);
  patch(
      wire::as_bytes(message), replacements, [&](const wire::Reader& kept) { result += wire::as_text(kept.field()); },
      [&](std::string_view fields) { result += fields; });
  return result;
}

wire::Bytes merged_field(std::string_view message, wire::Tag tag) {
  SmallVector<std::string_view, 1> parts;
  for_each_field(message, tag, [&](std::string_view part) { parts.push_back(part); });
  if (parts.size() == 1) return wire::Bytes::borrowing(wire::as_bytes(parts[0]));
  std::string merged;
  for (const std::string_view part : parts) merged += part;
  return wire::Bytes::owning(std::move(merged));
}

std::string_view text_field(std::string_view message, wire::Tag tag) {
  return schema::onnx::read_text(wire::as_bytes(message), tag);
}

}  // namespace onnxlens::edit
