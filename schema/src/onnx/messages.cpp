#include "messages.hpp"

#include <onnxlens/schema/onnx_proto.hpp>
#include <onnxlens/wire/reader.hpp>

namespace onnxlens::schema::onnx {
namespace {

Dimension read_dimension(wire::ByteSpan message) {
  Dimension dimension;
  for (wire::Reader reader{message}; reader.next();) {
    if (reader.tag() == proto::dimension::dim_value) dimension = {reader.int64(), {}, dimension.denotation};
    if (reader.tag() == proto::dimension::dim_param) dimension = {std::nullopt, reader.text(), dimension.denotation};
    if (reader.tag() == proto::dimension::denotation) dimension.denotation = reader.text();
  }
  return dimension;
}

void merge_shape(wire::ByteSpan message, Type& type) {
  if (!type.shape) type.shape.emplace().reserve(4);
  for (wire::Reader reader{message}; reader.next();) {
    if (reader.tag() == proto::shape::dim) type.shape->push_back(read_dimension(reader.bytes()));
  }
}

void merge_inner_type(wire::ByteSpan message, Type& type) {
  type.inner.resize(1);
  merge_type(message, type.inner.front());
}

void set_element(const wire::Reader& reader, Type& type) {
  type.element = ElementType{reader.int32()};
  type.states_undefined = type.element == ElementType::undefined;
}

/// Reads one member of TypeProto's `oneof`. A member of another kind is dropped.
void merge_member(wire::ByteSpan message, TypeKind kind, Type& type) {
  if (type.kind != kind) type = {.kind = kind, .denotation = type.denotation};
  for (wire::Reader reader{message}; reader.next();) {
    const wire::Tag tag = reader.tag();
    if (type.is_tensor()) {
      if (tag == proto::tensor_type::elem_type) set_element(reader, type);
      if (tag == proto::tensor_type::shape) merge_shape(reader.bytes(), type);
    } else if (kind == TypeKind::map) {
      if (tag == proto::map_type::key_type) set_element(reader, type);
      if (tag == proto::map_type::value_type) merge_inner_type(reader.bytes(), type);
    } else if (kind == TypeKind::opaque) {
      if (tag == proto::opaque_type::domain) type.opaque_domain = reader.text();
      if (tag == proto::opaque_type::name) type.opaque_name = reader.text();
    } else if (tag == proto::holder_type::elem_type) {
      merge_inner_type(reader.bytes(), type);
    }
  }
}

DeviceConfiguration read_configuration(wire::ByteSpan message) {
  DeviceConfiguration configuration;
  for (wire::Reader reader{message}; reader.next();) {
    if (reader.tag() == proto::configuration::name) configuration.name = reader.text();
    if (reader.tag() == proto::configuration::num_devices) configuration.device_count = reader.int32();
    if (reader.tag() == proto::configuration::device) configuration.devices.push_back(reader.text());
  }
  return configuration;
}

}  // namespace

void merge_type(wire::ByteSpan message, Type& type) {
  for (wire::Reader reader{message}; reader.next();) {
    const wire::Tag tag = reader.tag();
    if (tag == proto::type::tensor_type) merge_member(reader.bytes(), TypeKind::tensor, type);
    if (tag == proto::type::sparse_tensor_type) merge_member(reader.bytes(), TypeKind::sparse_tensor, type);
    if (tag == proto::type::sequence_type) merge_member(reader.bytes(), TypeKind::sequence, type);
    if (tag == proto::type::map_type) merge_member(reader.bytes(), TypeKind::map, type);
    if (tag == proto::type::optional_type) merge_member(reader.bytes(), TypeKind::optional, type);
    if (tag == proto::type::opaque_type) merge_member(reader.bytes(), TypeKind::opaque, type);
    if (tag == proto::type::denotation) type.denotation = reader.text();
  }
}

std::string_view read_text(wire::ByteSpan message, std::uint32_t tag) {
  std::string_view text;
  for (wire::Reader reader{message}; reader.next();) {
    if (reader.tag() == tag) text = reader.text();
  }
  return text;
}

Property read_property(wire::ByteSpan message) {
  Property property;
  for (wire::Reader reader{message}; reader.next();) {
    if (reader.tag() == proto::entry::key) property.key = reader.text();
    if (reader.tag() == proto::entry::value) property.value = reader.text();
  }
  return property;
}

Opset read_opset(wire::ByteSpan message) {
  Opset opset;
  for (wire::Reader reader{message}; reader.next();) {
    if (reader.tag() == proto::opset::domain) opset.domain = normal_domain(reader.text());
    if (reader.tag() == proto::opset::domain) opset.spelled_out = opset.domain != reader.text();
    if (reader.tag() == proto::opset::version) opset.version = reader.int64();
  }
  return opset;
}

void read_header_field(const wire::Reader& reader, Header& header) {
  namespace field = proto::model;
  const wire::Tag tag = reader.tag();
  if (tag == field::ir_version) header.ir_version = reader.int64();
  if (tag == field::producer_name) header.producer_name = reader.text();
  if (tag == field::producer_version) header.producer_version = reader.text();
  if (tag == field::domain) header.domain = reader.text();
  if (tag == field::model_version) header.model_version = reader.int64();
  if (tag == field::doc_string) header.doc = reader.text();
  if (tag == field::opset_import) header.opsets.push_back(read_opset(reader.bytes()));
  if (tag == field::metadata_props) header.metadata.push_back(read_property(reader.bytes()));
  if (tag == field::configuration) header.configurations.push_back(read_configuration(reader.bytes()));
  if (tag == field::training_info) ++header.training_steps;
}

QuantizationNote read_quantization_note(wire::ByteSpan message) {
  QuantizationNote note;
  for (wire::Reader reader{message}; reader.next();) {
    if (reader.tag() == proto::annotation::tensor_name) note.tensor = reader.text();
    if (reader.tag() == proto::annotation::quant_parameter_tensor_names)
      note.parameters.push_back(read_property(reader.bytes()));
  }
  return note;
}

Declaration read_declaration(wire::ByteSpan message) {
  Declaration declaration;
  for (wire::Reader reader{message}; reader.next();) {
    if (reader.tag() == proto::value_info::name) declaration.name = reader.text();
    if (reader.tag() == proto::value_info::doc_string) declaration.doc = reader.text();
    if (reader.tag() == proto::value_info::metadata_props)
      declaration.metadata.push_back(read_property(reader.bytes()));
    if (reader.tag() == proto::value_info::type) {
      declaration.has_type = true;
      merge_type(reader.bytes(), declaration.type);
    }
  }
  return declaration;
}

}  // namespace onnxlens::schema::onnx
