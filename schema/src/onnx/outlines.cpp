#include "outlines.hpp"

#include <functional>
#include <onnxlens/wire/message.hpp>

namespace onnxlens::schema::onnx {

std::optional<Outlines::Id> Outlines::add(wire::ByteSpan message) {
  constexpr std::size_t most_copied = 2 * wire::small_payload;
  Entry outline{.message = message, .start = copies_.size(), .tag = 0, .header = 0, .before = 0, .after = 0};
  std::size_t before = message.size();
  std::size_t after = 0;
  for (wire::Reader reader{message}; reader.next();) {
    const auto at = static_cast<std::size_t>(reader.field().data() - message.data());
    if (at > most_copied) return std::nullopt;
    if (wire::type_of(reader.tag()) != wire::WireType::length || reader.bytes().size() <= wire::small_payload) continue;
    outline.tag = reader.tag();
    outline.header = static_cast<std::uint32_t>(reader.field().size() - reader.bytes().size());
    before = at;
    after = message.size() - at - reader.field().size();
    break;
  }
  if (before + after > most_copied) return std::nullopt;
  outline.before = static_cast<std::uint32_t>(before);
  outline.after = static_cast<std::uint32_t>(after);
  copies_.append(wire::as_text(message.first(before))).append(wire::as_text(message.last(after)));
  entries_.push_back(outline);
  return Id{static_cast<std::uint32_t>(entries_.size() - 1)};
}

wire::ByteSpan Outlines::in_file(Id id, wire::ByteSpan part) const {
  const Entry& outline = entry(id);
  const wire::ByteSpan copy = copy_of(outline);
  const std::less<> precedes;
  if (precedes(part.data(), copy.data()) || precedes(copy.data() + copy.size(), part.data())) return part;
  const auto at = static_cast<std::size_t>(part.data() - copy.data());
  const std::size_t left_out = at + part.size() <= outline.before ? 0 : outline.message.size() - copy.size();
  return outline.message.subspan(at + left_out, part.size());
}

}  // namespace onnxlens::schema::onnx
