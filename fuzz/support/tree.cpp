#include "tree.hpp"

#include <onnxlens/wire/writer.hpp>
#include <utility>

namespace onnxlens::fuzz {

using wire::WireType;

Field* Field::find(wire::Tag wanted) {
  const std::vector<Field*> found = all(wanted);
  return found.empty() ? nullptr : found.back();
}

std::vector<Field*> Field::all(wire::Tag wanted) {
  std::vector<Field*> found;
  for (Field& field : fields) {
    if (field.tag == wanted) found.push_back(&field);
  }
  return found;
}

std::string Field::text(wire::Tag wanted) {
  const Field* const field = find(wanted);
  return field == nullptr ? std::string{} : field->bytes;
}

void Field::set_text(wire::Tag wanted, std::string text) {
  Field* const field = find(wanted);
  (field == nullptr ? fields.emplace_back(Field{wanted}) : *field).bytes = std::move(text);
}

Field parse(std::string_view message, const wire::MessageType& type, wire::Tag tag) {
  Field parsed{.tag = tag, .type = &type};
  for (wire::Reader reader{wire::as_bytes(message)}; reader.next();) {
    const wire::FieldType* const known = type.find(reader.tag());
    if (known != nullptr && known->message != nullptr) {
      parsed.fields.push_back(parse(reader.text(), *known->message, reader.tag()));
    } else if (wire::type_of(reader.tag()) == WireType::length) {
      parsed.fields.push_back({reader.tag(), 0, std::string{reader.text()}});
    } else if (wire::type_of(reader.tag()) != WireType::group_start) {
      parsed.fields.push_back({reader.tag(), reader.uint64()});
    }
  }
  return parsed;
}

std::string encode(const Field& message) {
  wire::Writer writer;
  for (const Field& field : message.fields) {
    const std::string_view fixed = wire::as_text(std::as_bytes(std::span{&field.number, 1}));
    switch (wire::type_of(field.tag)) {
      case WireType::varint: writer.varint(field.tag).varint(field.number); break;
      case WireType::fixed32: writer.varint(field.tag).raw(fixed.substr(0, 4)); break;
      case WireType::fixed64: writer.varint(field.tag).raw(fixed); break;
      case WireType::length: writer.text(field.tag, field.type == nullptr ? field.bytes : encode(field)); break;
      default:
        writer.varint(field.tag).raw(encode(field));
        writer.varint(wire::make_tag(wire::number_of(field.tag), WireType::group_end));
    }
  }
  return writer.take();
}

std::vector<Field*> messages_in(Field& root) {
  std::vector<Field*> messages{&root};
  for (std::size_t next = 0; next < messages.size(); ++next) {
    for (Field& field : messages[next]->fields) {
      if (field.type != nullptr) messages.push_back(&field);
    }
  }
  return messages;
}

}  // namespace onnxlens::fuzz
