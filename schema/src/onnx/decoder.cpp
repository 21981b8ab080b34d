#include "decoder.hpp"

#include <cstring>

#include "messages.hpp"

namespace onnxlens::schema::onnx {
namespace {

/// A function declares its inputs and outputs by name alone.
bool is_bare_name(wire::Tag tag) { return tag == proto::function::input || tag == proto::function::output; }

void append_numbers(const wire::Reader& reader, SmallVector<float, 4>& list) {
  if (reader.tag() == proto::attribute::floats) return list.push_back(reader.float32());
  const std::size_t count = reader.bytes().size() / sizeof(float);
  list.resize(list.size() + count);
  std::memcpy(list.end() - count, reader.bytes().data(), count * sizeof(float));
}

}  // namespace

Node Decoder::node(NodeId id) const {
  namespace field = proto::node;
  Node node;
  for (wire::Reader reader{field_at(locations_.nodes[id]).bytes()}; reader.next();) {
    switch (reader.tag()) {
      case field::input: node.inputs.push_back(reader.text()); break;
      case field::output: node.outputs.push_back(reader.text()); break;
      case field::name: node.name = reader.text(); break;
      case field::domain: node.domain = reader.text(); break;
      case field::doc_string: node.doc = reader.text(); break;
      case field::metadata_props: node.metadata.push_back(read_property(reader.bytes())); break;
      case field::device_configurations:
        node.configurations.push_back(read_text(reader.bytes(), proto::node_configuration::configuration_id));
        break;
      default: break;
    }
  }
  return node;
}

std::string_view Decoder::attribute_name(AttributeId id) const {
  return read_text(field_at(locations_.attributes[id].tag).bytes(), proto::attribute::name);
}

Attribute read_attribute(wire::ByteSpan message) {
  namespace field = proto::attribute;
  Attribute attribute;
  KindFinder finder;
  for (wire::Reader reader{message}; reader.next();) {
    finder.see(reader);
    switch (reader.tag()) {
      case field::name: attribute.name = reader.text(); break;
      case field::ref_attr_name: attribute.reference = reader.text(); break;
      case field::doc_string: attribute.doc = reader.text(); break;
      case field::f: attribute.number = reader.float32(); break;
      case field::i: attribute.integer = reader.int64(); break;
      case field::s: attribute.text = reader.text(); break;
      case field::floats:
      case wire::packed(field::floats): append_numbers(reader, attribute.numbers); break;
      case field::ints:
      case wire::packed(field::ints): append_integers(reader, attribute.integers); break;
      case field::strings: attribute.texts.push_back(reader.text()); break;
      case field::type_protos: merge_type(reader.bytes(), attribute.types.emplace_back()); break;
      case field::tp:
        if (attribute.types.empty()) attribute.types.emplace_back();
        merge_type(reader.bytes(), attribute.types.front());
        break;
      default: break;
    }
  }
  attribute.kind = finder.kind();
  attribute.kind_is_declared = finder.declared != AttributeKind::unknown;
  attribute.kinds_present = finder.present;
  return attribute;
}

Attribute Decoder::attribute(AttributeId id) const {
  const AttributeLocation& location = locations_.attributes[id];
  Attribute attribute = read_attribute(field_at(location.tag).bytes());
  if (attribute.kind == AttributeKind::graph || attribute.kind == AttributeKind::graphs) {
    attribute.graphs = {location.first, location.end};
    return attribute;
  }
  for (const TensorId tensor : IdRange<TensorId>{location.first, location.end}) {
    const TensorForm form = locations_.tensors[tensor].form;
    if (form == TensorForm::dense || form == TensorForm::sparse) attribute.tensors.push_back(tensor);
  }
  return attribute;
}

std::string_view Decoder::declaration_name(DeclarationId id) const {
  const wire::Reader reader = field_at(locations_.declarations[id]);
  return is_bare_name(reader.tag()) ? reader.text() : read_text(reader.bytes(), proto::value_info::name);
}

Declaration Decoder::declaration(DeclarationId id) const {
  const wire::Reader reader = field_at(locations_.declarations[id]);
  if (!is_bare_name(reader.tag())) return read_declaration(reader.bytes());
  Declaration bare;
  bare.name = reader.text();
  return bare;
}

}  // namespace onnxlens::schema::onnx
