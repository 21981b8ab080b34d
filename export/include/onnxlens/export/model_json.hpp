#pragma once

#include <cstdint>
#include <onnxlens/export/json.hpp>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/hash.hpp>
#include <span>
#include <string_view>
#include <unordered_map>

// The parts of a model that several JSON reports share.
namespace onnxlens::exporter {

/// An object with one member for each item. A file may repeat a key; the last one counts.
template <class Range, class KeyOf, class WriteValue>
void write_keyed(JsonWriter& json, const Range& items, KeyOf key_of, WriteValue write_value) {
  std::unordered_map<std::string_view, std::size_t, wire::TextHash> last;
  const std::size_t count = items.size();
  for (std::size_t at = 0; count > 1 && at < count; ++at) last[key_of(items[at])] = at;
  json.object([&] {
    for (std::size_t at = 0; at < count; ++at) {
      const std::string_view key = key_of(items[at]);
      if (count > 1 && last.size() < count && last[key] != at) continue;
      json.key(key);
      write_value(items[at]);
    }
  });
}

/// `{"author": "x"}`
void write_properties(JsonWriter& json, std::span<const schema::Property> properties);

/// `{"ai.onnx": 17}`
void write_opsets(JsonWriter& json, std::span<const schema::Opset> opsets);

/// The members `doc_string` and `metadata` of an open object, each only if it is not empty.
void write_remarks(JsonWriter& json, std::string_view doc, std::span<const schema::Property> metadata);

/// The members `shape`, `type` and `dtype` of an open object. A negative size is `null`, as in ONNX Runtime.
void write_type_members(JsonWriter& json, const schema::Type& type);

/// A flat array of `count` elements of packed data. A complex number is a pair.
void write_elements(JsonWriter& json, schema::ElementType type, wire::ByteSpan data, std::uint64_t count);

using schema::domain_name;

}  // namespace onnxlens::exporter
