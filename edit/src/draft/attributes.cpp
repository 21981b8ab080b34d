#include "attributes.hpp"

#include <algorithm>
#include <onnxlens/schema/onnx_encoding.hpp>

namespace onnxlens::edit {

const DraftAttribute* Attributes::find(std::string_view name) const {
  const auto found = std::ranges::find(*this, name, &DraftAttribute::name);
  return found == end() ? nullptr : &*found;
}

std::optional<schema::Attribute> Attributes::decode(std::string_view name, schema::AttributeKind kind) const {
  const DraftAttribute* const found = find(name);
  if (found == nullptr) return std::nullopt;
  schema::Attribute attribute = schema::onnx::read_attribute(wire::as_bytes(found->encoded));
  if (attribute.kind != kind) return std::nullopt;
  return attribute;
}

std::int64_t Attributes::integer(std::string_view name, std::int64_t otherwise) const {
  const std::optional<schema::Attribute> found = decode(name, schema::AttributeKind::integer);
  return found ? found->integer : otherwise;
}

float Attributes::number(std::string_view name, float otherwise) const {
  const std::optional<schema::Attribute> found = decode(name, schema::AttributeKind::number);
  return found ? found->number : otherwise;
}

std::string_view Attributes::text(std::string_view name, std::string_view otherwise) const {
  const std::optional<schema::Attribute> found = decode(name, schema::AttributeKind::text);
  return found ? found->text : otherwise;
}

std::optional<schema::Sizes> Attributes::integers(std::string_view name) const {
  const std::optional<schema::Attribute> found = decode(name, schema::AttributeKind::integers);
  if (!found) return std::nullopt;
  return schema::Sizes{std::span<const std::int64_t>{found->integers}};
}

}  // namespace onnxlens::edit
