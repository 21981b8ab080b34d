#include <algorithm>
#include <onnxlens/export/model_json.hpp>
#include <onnxlens/schema/elements.hpp>

namespace onnxlens::exporter {
namespace {

void write_bounds(JsonWriter& json, std::span<const schema::Dimension> shape) {
  json.key("bounds").array([&] {
    for (const schema::Dimension& dimension : shape) {
      json.array([&] {
        json.value(dimension.size.value_or(dimension.least));
        json.value(dimension.has_upper_bound() ? dimension.most : dimension.size);
      });
    }
  });
}

}  // namespace

void write_properties(JsonWriter& json, std::span<const schema::Property> properties) {
  write_keyed(
      json, properties, [](const schema::Property& each) { return each.key; },
      [&](const schema::Property& each) { json.value(each.value); });
}

void write_opsets(JsonWriter& json, std::span<const schema::Opset> opsets) {
  write_keyed(
      json, opsets, [](const schema::Opset& each) { return domain_name(each.domain); },
      [&](const schema::Opset& each) { json.value(each.version); });
}

void write_remarks(JsonWriter& json, std::string_view doc, std::span<const schema::Property> metadata) {
  if (!doc.empty()) json.field("doc_string", doc);
  if (!metadata.empty()) write_properties(json.key("metadata"), metadata);
}

void write_type_members(JsonWriter& json, const schema::Type& type) {
  const auto write_dimensions = [&] {
    for (const schema::Dimension& dimension : *type.shape) {
      if (dimension.is_fixed()) {
        json.value(*dimension.size);
      } else {
        dimension.name.empty() ? json.null() : json.value(dimension.name);
      }
    }
  };
  type.shape ? json.key("shape").array(write_dimensions) : json.key("shape").null();
  json.field("type", to_string(type));
  json.field("dtype", type.is_tensor() ? std::optional{traits(type.element).dtype} : std::nullopt);
  if (type.shape && std::ranges::any_of(*type.shape, &schema::Dimension::is_bounded)) write_bounds(json, *type.shape);
}

void write_elements(JsonWriter& json, schema::ElementType type, wire::ByteSpan data, std::uint64_t count) {
  const auto write_real = [&](std::size_t at) {
    const double number = number_at(type, data, at);
    is_double_precision(type) ? json.value(number) : json.value(static_cast<float>(number));
  };
  const auto write_element = [&](std::size_t at) {
    switch (traits(type).kind) {
      case schema::ElementClass::boolean: return json.value(integer_at(type, data, at) != 0);
      case schema::ElementClass::signed_integer: return json.value(integer_at(type, data, at));
      case schema::ElementClass::unsigned_integer:
        return json.value(static_cast<std::uint64_t>(integer_at(type, data, at)));
      case schema::ElementClass::complex:
        return json.array([&] {
          write_real(2 * at);
          write_real(2 * at + 1);
        });
      default: return write_real(at);
    }
  };
  json.array([&] {
    for (std::size_t at = 0; at < count; ++at) write_element(at);
  });
}

}  // namespace onnxlens::exporter
