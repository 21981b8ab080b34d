#pragma once

#include <algorithm>
#include <initializer_list>
#include <onnxlens/schema/onnx_proto.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/reader.hpp>
#include <onnxlens/wire/small_vector.hpp>
#include <onnxlens/wire/writer.hpp>
#include <span>
#include <string>
#include <string_view>

// Changes some fields of an encoded message and keeps the rest, known or not, byte for byte.
namespace onnxlens::edit {

namespace proto = schema::onnx::proto;

/// Encoded fields that take the place of all those with one tag. Empty removes them.
struct Replacement {
  wire::Tag tag;
  std::string fields{};
};

/// Sets a text or message field.
inline Replacement with(wire::Tag tag, std::string_view content) {
  return {tag, wire::Writer{}.text(tag, content).take()};
}
/// The same without a copy, for a large message.
inline Replacement enclosed(wire::Tag tag, std::string content) {
  content.insert(0, wire::Writer{}.header(tag, content.size()).encoded());
  return {tag, std::move(content)};
}
inline Replacement with_integer(wire::Tag tag, std::int64_t number) {
  return {tag, wire::Writer{}.integer(tag, number).take()};
}
/// Sets a text field, or removes it if the text is empty.
inline Replacement with_any(wire::Tag tag, std::string_view text) {
  return text.empty() ? Replacement{tag} : with(tag, text);
}

/// Calls `keep(reader)` for each field that stays and `insert(fields)` for each replacement: where its
/// tag first stood or, if it is new, in the order of field numbers.
template <class Keep, class Insert>
void patch(wire::ByteSpan message, std::span<const Replacement> replacements, Keep keep, Insert insert) {
  enum class State : std::uint8_t { absent, present, written };
  SmallVector<State, 16> states(replacements.size(), State::absent);
  const auto place_of = [&](wire::Tag tag) {
    return static_cast<std::size_t>(std::ranges::find(replacements, tag, &Replacement::tag) - replacements.begin());
  };
  const auto write = [&](std::size_t at) {
    if (std::exchange(states[at], State::written) != State::written) insert(replacements[at].fields);
  };
  for (wire::Reader reader{message}; reader.next();) {
    if (const std::size_t at = place_of(reader.tag()); at < states.size()) states[at] = State::present;
  }
  for (wire::Reader reader{message}; reader.next();) {
    for (std::size_t at = 0; at < states.size(); ++at) {
      if (states[at] == State::absent && replacements[at].tag < reader.tag()) write(at);
    }
    const std::size_t at = place_of(reader.tag());
    at < states.size() ? write(at) : keep(reader);
  }
  for (std::size_t at = 0; at < states.size(); ++at) write(at);
}

std::string patched(std::string_view message, std::span<const Replacement> replacements);
inline std::string patched(std::string_view message, std::initializer_list<Replacement> replacements) {
  return patched(message, std::span{replacements.begin(), replacements.size()});
}

/// Calls `use` with the content of each text or message field with this tag.
template <class Use>
void for_each_field(std::string_view message, wire::Tag tag, Use use) {
  for (wire::Reader reader{wire::as_bytes(message)}; reader.next();) {
    if (reader.tag() == tag) use(reader.text());
  }
}

/// A message field that is not repeated, with all its occurrences merged. It is a view of `message` unless there are
/// several.
wire::Bytes merged_field(std::string_view message, wire::Tag tag);

/// Replaces each field with this tag by `change(content)`.
template <class Change>
Replacement each_changed(std::string_view message, wire::Tag tag, Change change) {
  wire::Writer fields;
  for_each_field(message, tag, [&](std::string_view content) { fields.text(tag, change(content)); });
  return {tag, fields.take()};
}

/// Keeps the fields with this tag for which `wanted(content)` holds.
template <class Wanted>
Replacement only(std::string_view message, wire::Tag tag, Wanted wanted) {
  wire::Writer fields;
  for_each_field(message, tag, [&](std::string_view content) {
    if (wanted(content)) fields.text(tag, content);
  });
  return {tag, fields.take()};
}

/// The last text field with this tag.
std::string_view text_field(std::string_view message, wire::Tag tag);

}  // namespace onnxlens::edit
