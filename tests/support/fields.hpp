#pragma once

#include <cstdint>
#include <initializer_list>
#include <onnxlens/wire/writer.hpp>
#include <string>
#include <string_view>

// Protobuf fields by their numbers, so that a test of the reader does not share the reader's constants.
namespace onnxlens::test::fields {

inline std::string varint(std::uint32_t number, std::int64_t value) {
  return wire::Writer{}.integer(wire::varint_tag(number), value).take();
}

inline std::string fixed(std::uint32_t number, float value) {
  return wire::Writer{}.float32(wire::fixed32_tag(number), value).take();
}

/// Text, a message or a packed list.
inline std::string sized(std::uint32_t number, std::string_view payload) {
  return wire::Writer{}.text(wire::length_tag(number), payload).take();
}

inline std::string entry(std::uint32_t number, std::string_view key, std::string_view value) {
  return sized(number, sized(1, key) + sized(2, value));
}

inline std::string varints(std::initializer_list<std::int64_t> values) {
  wire::Writer writer;
  for (const std::int64_t value : values) writer.varint(static_cast<std::uint64_t>(value));
  return writer.take();
}

/// The values as they lie in memory.
template <class T>
std::string raw(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

}  // namespace onnxlens::test::fields
