#pragma once

#include <cstdint>
#include <onnxlens/wire/message.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens::fuzz {

/// A protobuf field that can be changed in place. If it has a `type`, its value is `fields`.
struct Field {
  wire::Tag tag = 0;
  std::uint64_t number = 0;
  std::string bytes{};
  const wire::MessageType* type = nullptr;
  std::vector<Field> fields{};

  /// The last field with a tag, or null.
  Field* find(wire::Tag wanted);
  std::vector<Field*> all(wire::Tag wanted);
  /// The text of the last field with a tag; empty if there is none.
  std::string text(wire::Tag wanted);
  void set_text(wire::Tag wanted, std::string text);
};

/// A message as a tree. Groups, and all from the first fault of a message on, are left out.
Field parse(std::string_view message, const wire::MessageType& type, wire::Tag tag = 0);

/// The encoding of `message.fields`.
std::string encode(const Field& message);

/// `root` and every message in it.
std::vector<Field*> messages_in(Field& root);

}  // namespace onnxlens::fuzz
