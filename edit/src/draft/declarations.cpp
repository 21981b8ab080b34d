#include "declarations.hpp"

#include <onnxlens/schema/onnx_encoding.hpp>

#include "../write/fields.hpp"
#include "lookup.hpp"

namespace onnxlens::edit {
namespace {

std::string dimension_with(std::string_view dimension, const Dim& dim) {
  namespace field = proto::dimension;
  const auto* const size = std::get_if<std::int64_t>(&dim);
  const auto* const name = std::get_if<std::string>(&dim);
  return patched(dimension, {size != nullptr ? with_integer(field::dim_value, *size) : Replacement{field::dim_value},
                             with_any(field::dim_param, name != nullptr ? *name : std::string{})});
}

/// Changes the message in one field, which must be there.
template <class Change>
std::string inside(std::string_view message, wire::Tag tag, Change change) {
  return patched(message, {with(tag, change(merged_field(message, tag).text()))});
}

std::string type_with_dims(std::string_view message, const schema::Type& type, const DimChange& change) {
  using schema::TypeKind;
  if ((type.kind == TypeKind::sequence || type.kind == TypeKind::optional) && !type.inner.empty()) {
    const wire::Tag member = type.kind == TypeKind::sequence ? proto::type::sequence_type : proto::type::optional_type;
    return inside(message, member, [&](std::string_view holder) {
      return inside(holder, proto::holder_type::elem_type,
                    [&](std::string_view inner) { return type_with_dims(inner, type.inner.front(), change); });
    });
  }
  if (!type.is_tensor() || !type.shape) return std::string{message};
  std::size_t next = 0;
  const auto change_dimension = [&](std::string_view dimension) {
    const std::size_t axis = next++;
    const std::optional<Dim> dim = axis < type.shape->size() ? change(axis, (*type.shape)[axis]) : std::nullopt;
    return dim ? dimension_with(dimension, *dim) : std::string{dimension};
  };
  const wire::Tag member = type.kind == TypeKind::tensor ? proto::type::tensor_type : proto::type::sparse_tensor_type;
  return inside(message, member, [&](std::string_view tensor) {
    return inside(tensor, proto::tensor_type::shape, [&](std::string_view shape) {
      return patched(shape, {each_changed(shape, proto::shape::dim, change_dimension)});
    });
  });
}

}  // namespace

Dim declared_dim(analysis::Dim dim) {
  if (dim.constant_or(-1) >= 0) return *dim.constant();
  if (!dim.is_symbolic() || dim.depends_on_data()) return {};
  return to_string(dim);
}

std::optional<TypeSpec> declared_type(const analysis::Fact& fact) {
  using schema::TypeKind;
  if (fact.kind == TypeKind::tensor && schema::is_known(fact.type)) {
    if (!fact.shape.is_known()) return unranked_tensor_type(fact.type);
    Dims dims;
    for (const analysis::Dim dim : fact.shape) dims.push_back(declared_dim(dim));
    return tensor_type(fact.type, dims);
  }
  const std::optional<TypeSpec> inner = fact.inner == nullptr ? std::nullopt : declared_type(*fact.inner);
  if (inner && fact.kind == TypeKind::sequence) return sequence_type(*inner);
  if (inner && fact.kind == TypeKind::optional) return optional_type(*inner);
  if (inner && fact.kind == TypeKind::map) return map_type(fact.type, *inner);
  return std::nullopt;
}

Result<TypeSpec> parse_type(std::string_view text) {
  const std::size_t bracket = text.find('[');
  const std::optional<ElementType> element = schema::element_type_named(trimmed(text.substr(0, bracket)));
  if (!element || bracket == std::string_view::npos || !trimmed(text).ends_with(']'))
    return wrong_usage("a type is written like float32[batch,3], not ", text);
  Dims dims;
  for (const std::string_view item : list_items(text.substr(bracket))) {
    const std::optional<std::int64_t> size = number_in<std::int64_t>(item);
    dims.push_back(item == "?" || size.value_or(0) < 0 ? Dim{} : size ? Dim{*size} : Dim{std::string{item}});
  }
  return tensor_type(*element, dims);
}

std::string with_type(std::string_view declaration, const TypeSpec& type) {
  const wire::Bytes old = merged_field(declaration, proto::value_info::type);
  const std::string marked = patched(
      type.message.encoded(), {with_any(proto::type::denotation, text_field(old.text(), proto::type::denotation))});
  return patched(declaration, {with(proto::value_info::type, marked)});
}

std::string with_dims(std::string_view declaration, const DimChange& change) {
  const schema::Type type = type_in(declaration);
  if (type.kind == schema::TypeKind::unknown) return std::string{declaration};
  return inside(declaration, proto::value_info::type,
                [&](std::string_view message) { return type_with_dims(message, type, change); });
}

schema::Type type_in(std::string_view declaration) {
  return schema::onnx::read_declaration(wire::as_bytes(declaration)).type;
}

}  // namespace onnxlens::edit
