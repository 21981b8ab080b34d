#include "tensor_fields.hpp"

#include <onnxlens/schema/onnx_encoding.hpp>

namespace onnxlens::edit {

using schema::onnx::Encoding;

bool is_storage_field(wire::Tag tag) {
  if (tag == proto::tensor::external_data || tag == proto::tensor::data_location) return true;
  const wire::FieldType* const field = proto::tensor::message.find(tag);
  return field != nullptr && field->bulk;
}

std::string description_of(const schema::Model& model, TensorId id) {
  std::string fields;
  Encoding::of(model)->for_each_tensor_field(id, [&](const wire::Reader& reader, wire::ByteSpan) {
    if (!is_storage_field(reader.tag()) && reader.tag() != payload_tag) fields += wire::as_text(reader.field());
  });
  return fields;
}

std::optional<std::uint64_t> payload_number(const schema::Model& model, TensorId id) {
  std::optional<std::uint64_t> number;
  Encoding::of(model)->for_each_tensor_field(id, [&](const wire::Reader& reader, wire::ByteSpan) {
    if (reader.tag() == payload_tag) number = reader.uint64();
  });
  return number;
}

std::string encode_entry(std::string_view key, std::string_view value) {
  return wire::Writer{}.text(proto::entry::key, key).text(proto::entry::value, value).take();
}

std::string external_fields(std::string_view location, std::uint64_t offset, std::optional<std::uint64_t> length) {
  wire::Writer fields;
  fields.text(proto::tensor::external_data, encode_entry("location", location));
  fields.text(proto::tensor::external_data, encode_entry("offset", concat(offset)));
  if (length) fields.text(proto::tensor::external_data, encode_entry("length", concat(*length)));
  return fields.integer(proto::tensor::data_location, 1).take();
}

}  // namespace onnxlens::edit
