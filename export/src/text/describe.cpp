#include <algorithm>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/schema/elements.hpp>

namespace onnxlens::exporter {
namespace {

std::string declared_dimension_text(const schema::Dimension& dimension) {
  if (dimension.is_fixed()) return concat(*dimension.size);
  if (dimension.is_bounded())
    return concat('(', dimension.least, "..", dimension.has_upper_bound() ? concat(dimension.most) : "", ')');
  if (dimension.name.empty()) return "?";
  std::string name = shortened(dimension.name, 48);
  // A name made of digits would pass for a size.
  if (name.find_first_not_of("-0123456789") == std::string::npos) return concat('"', name, '"');
  return name.find_first_of(" +-*/") == std::string::npos ? name : concat('(', name, ')');
}

template <class Item>
std::string bounded_list(std::size_t count, std::size_t width, Item item) {
  std::string text = "[";
  for (std::size_t at = 0; at < count; ++at) {
    // Saying "… 1 more" would take as much room as the item does.
    if (at > 0 && text.size() + 12 > width && count - at > 3)
      return concat(text, ", … ", with_commas(count - at), " more]");
    append(text, at == 0 ? "" : ", ", item(at));
  }
  return text + "]";
}

template <class List, class Show>
std::string bounded_list_of(const List& items, std::size_t width, Show show) {
  return bounded_list(items.size(), width, [&](std::size_t at) { return show(items[at]); });
}

std::string quoted_text(std::string_view text, std::size_t width) { return concat('"', shortened(text, width), '"'); }

std::string stored_tensor_text(const schema::Model& model, TensorId id, std::size_t width) {
  constexpr std::uint64_t few = 8;
  const schema::Tensor tensor = model.tensor(id);
  const std::string_view type = element_name(tensor.type);
  if (tensor.storage == schema::Storage::sparse) return concat("sparse ", type, ' ', sizes_text(tensor.dims));
  const std::uint64_t count = tensor.elements().value_or(few + 1);
  const auto with_values = [&](auto element) {
    return concat(type, ' ', tensor.dims.empty() ? element(0) : bounded_list(count, width, element));
  };
  if (tensor.dims.size() <= 1 && count <= few && tensor.storage != schema::Storage::external) {
    if (tensor.type == schema::ElementType::string) {
      const std::vector<std::string_view> texts = model.strings(id);
      if (texts.size() == count) return with_values([&](std::size_t at) { return quoted_text(texts[at], width); });
    } else if (const Result<wire::Bytes> data = model.data(id)) {
      return with_values([&](std::size_t at) { return element_text(tensor.type, data->span(), at); });
    }
  }
  return concat(type, ' ', sizes_text(tensor.dims));
}

}  // namespace

std::string_view element_name(schema::ElementType type) {
  return type == schema::ElementType::string ? "string" : traits(type).dtype;
}

std::string sizes_text(std::span<const std::int64_t> sizes) { return sizes.empty() ? "scalar" : join(sizes, "×"); }

std::string declared_shape_text(const schema::Type& type) {
  if (!type.is_tensor()) return {};
  if (!type.shape) return "any shape";
  return type.shape->empty() ? "scalar" : join(*type.shape, "×", declared_dimension_text);
}

std::string type_name(const schema::Type& type) {
  return type.kind == schema::TypeKind::tensor ? std::string{element_name(type.element)} : printable(to_string(type));
}

std::string element_text(schema::ElementType type, wire::ByteSpan data, std::size_t at) {
  const auto real = [&](std::size_t position) {
    const double number = number_at(type, data, position);
    return schema::is_double_precision(type) ? concat(number) : concat(static_cast<float>(number));
  };
  switch (traits(type).kind) {
    case schema::ElementClass::boolean: return integer_at(type, data, at) != 0 ? "true" : "false";
    case schema::ElementClass::signed_integer: return concat(integer_at(type, data, at));
    case schema::ElementClass::unsigned_integer: return concat(static_cast<std::uint64_t>(integer_at(type, data, at)));
    case schema::ElementClass::complex: {
      const std::string imaginary = real(2 * at + 1);
      return concat(real(2 * at), imaginary.starts_with('-') ? "" : "+", imaginary, 'i');
    }
    default: return real(at);
  }
}

std::string attribute_text(const schema::Model& model, const schema::Attribute& attribute, std::size_t width) {
  using Kind = schema::AttributeKind;
  if (!attribute.reference.empty()) return "@" + shortened(attribute.reference, width);
  const auto itself = [](auto number) { return number; };
  const auto text = [&](std::string_view each) { return quoted_text(each, width); };
  const auto tensor = [&](TensorId id) { return stored_tensor_text(model, id, width); };
  const auto graph = [&](GraphId id) { return "graph of " + counted(model.graph(id).nodes.size(), "node"); };
  const auto type = [](const schema::Type& each) {
    return concat(type_name(each), each.is_tensor() ? " " : "", declared_shape_text(each));
  };
  const auto only = [](const auto& items, auto show) { return items.empty() ? "none" : show(items[0]); };
  switch (attribute.kind) {
    case Kind::number: return concat(attribute.number);
    case Kind::integer: return concat(attribute.integer);
    case Kind::text: return text(attribute.text);
    case Kind::tensor:
    case Kind::sparse_tensor: return only(attribute.tensors, tensor);
    case Kind::graph: return only(attribute.graphs, graph);
    case Kind::type: return only(attribute.types, type);
    case Kind::numbers: return bounded_list_of(attribute.numbers, width, itself);
    case Kind::integers: return bounded_list_of(attribute.integers, width, itself);
    case Kind::texts: return bounded_list_of(attribute.texts, width, text);
    case Kind::tensors:
    case Kind::sparse_tensors: return bounded_list_of(attribute.tensors, width, tensor);
    case Kind::graphs: return bounded_list_of(attribute.graphs, width, graph);
    case Kind::types: return bounded_list_of(attribute.types, width, type);
    case Kind::unknown: break;
  }
  return "unknown";
}

std::string node_place(const schema::Model& model, NodeId node) {
  if (model.graph().nodes.contains(node)) return concat(to_index(node));
  const FunctionId owner = model.graph(model.graph_of(node)).function;
  std::string place = exists(owner) ? shortened(model.function(owner).name_in_path(), 80) + "/" : "";
  const std::vector<schema::PathStep> path = model.path_to(node);
  for (const schema::PathStep& step : path) {
    append(place, step.index);
    if (&step != &path.back()) append(place, '/', shortened(step.attribute, 40), '/');
  }
  return place;
}

}  // namespace onnxlens::exporter
