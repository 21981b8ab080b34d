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

std::string merged_field(std::string_view message, wire::Tag tag) {
  std::string merged;
  for_each_field(message, tag, [&](std::string_view part) { merged += part; });
  return merged;
}

std::string_view text_field(std::string_view message, wire::Tag tag) {
  return schema::onnx::read_text(wire::as_bytes(message), tag);
}

}  // namespace onnxlens::edit
