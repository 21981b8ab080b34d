// Facts from what the file stores and declares.
#include <algorithm>
#include <onnxlens/schema/elements.hpp>
#include <onnxlens/wire/concat.hpp>

#include "../dialect.hpp"
#include "engine.hpp"

namespace onnxlens::analysis::shapes {
namespace {

// Floats steer shapes only as scales, limits and steps; longer lists are weights.
constexpr std::uint64_t max_float_value_size = 8;

bool is_worth_reading(const schema::Tensor& tensor) {
  const std::uint64_t count = tensor.elements().value_or(UINT64_MAX);
  if (schema::is_floating(tensor.type)) return count <= max_float_value_size && tensor.dims.size() <= 1;
  if (tensor.type == ElementType::int64 || tensor.type == ElementType::int32) return count <= max_value_size;
  return (schema::is_integer(tensor.type) || tensor.type == ElementType::boolean) && count <= max_float_value_size;
}

Dim element_at(ElementType type, wire::ByteSpan data, std::size_t at) {
  if (schema::is_floating(type)) return Dim::from_real(schema::number_at(type, data, at));
  const std::int64_t number = schema::integer_at(type, data, at);
  return type == ElementType::uint64 && number < 0 ? Dim{} : number;
}

bool types_conflict(const Fact& a, const Fact& b) {
  if (a.kind == TypeKind::unknown || b.kind == TypeKind::unknown) return false;
  if (a.kind != b.kind && !(a.is_tensor() && b.is_tensor())) return true;
  if (a.type != ElementType::undefined && b.type != ElementType::undefined && a.type != b.type) return true;
  return a.inner != nullptr && b.inner != nullptr && types_conflict(*a.inner, *b.inner);
}

bool shapes_conflict(DimList a, DimList b) {
  if (!a.is_known() || !b.is_known()) return false;
  return !std::ranges::equal(a, b, [](Dim x, Dim y) { return !x.is_constant() || !y.is_constant() || x == y; });
}

}  // namespace

void Engine::check_rank(std::size_t rank, std::string_view name) {
  if (rank > model_.limits().max_rank) [[unlikely]]
    refuse(concat("tensor ", name, " has rank ", rank, ", past the limit of ", model_.limits().max_rank,
                  "; raise it with --max-rank"));
}

Fact Engine::stored(TensorId id) {
  const schema::Tensor tensor = model_.tensor(id);
  Dims dims;
  for (const std::int64_t size : tensor.dims) dims.push_back(size < 0 ? Dim{} : size);
  Fact fact{TypeKind::tensor, tensor.type, algebra().list(dims)};
  const bool is_external = tensor.storage == schema::Storage::external;
  if (!is_worth_reading(tensor) || (is_external && !options_.external_values)) return fact;
  const std::uint64_t count = tensor.elements().value_or(0);
  if (tensor.stored_bytes > 10 * count) return fact;  // More than any encoding needs.

  const Result<wire::Bytes> data = model_.data_to_read(id, tensor);
  if (!data) return fact;
  dims.clear();
  for (std::size_t at = 0; at < count; ++at) dims.push_back(element_at(tensor.type, data->span(), at));
  fact.value = algebra().list(dims);
  fact.value_from_external = is_external;
  return fact;
}

Fact Engine::declared(const schema::Type& type) {
  Fact fact{type.kind, type.element};
  if (!type.inner.empty()) fact.inner = facts().intern(declared(type.inner.front()));
  if (!type.shape || !type.is_tensor()) return fact;
  Dims dims;
  for (const schema::Dimension& dimension : *type.shape) {
    const std::optional<std::uint32_t> named =
        dimension.name.empty() ? std::nullopt : input_names_.find(dimension.name);
    const std::int64_t size = dimension.size.value_or(-1);
    dims.push_back(named ? named_dims_[*named] : size >= 0 ? Dim{size} : Dim{});
  }
  spend(dims.size());
  fact.shape = algebra().list(dims);
  return fact;
}

Fact Engine::filled(Fact fact, const Fact& declared) {
  if (fact.kind == TypeKind::unknown) fact.kind = declared.kind;
  if (fact.kind != declared.kind) return fact;
  if (fact.type == ElementType::undefined) fact.type = declared.type;
  if (declared.inner != nullptr)
    fact.inner = fact.inner == nullptr ? declared.inner : facts().intern(filled(*fact.inner, *declared.inner));
  if (!fact.shape.is_known()) fact.shape = declared.shape;
  const bool trusts = dialect_of(model_).trusts_declarations;
  const auto is_gap = [trusts](Dim dim) {
    return trusts ? !dim.is_constant() : !dim.is_known() || dim.has_symbol(SymbolKind::unknown);
  };
  if (!declared.shape.is_known() || std::ranges::none_of(fact.shape, is_gap)) return fact;
  if (shapes_conflict(fact.shape, declared.shape)) return fact;
  Dims dims{fact.shape};
  for (std::size_t at = 0; at < dims.size(); ++at) {
    if (is_gap(dims[at]) && declared.shape[at].is_known()) dims[at] = declared.shape[at];
  }
  fact.shape = algebra().list(dims);
  return fact;
}

void Engine::merge_declaration(ValueId id, Fact& fact) {
  const schema::Value& value = wiring_.value(id);
  const Fact said = declared(model_.declaration(value.declaration).type);
  check_rank(said.shape.size(), value.name);
  const auto report = [&](ContradictionKind kind, std::string message) {
    record({kind, value.producer, id, std::move(message), facts().intern(fact), facts().intern(said)});
  };
  if (types_conflict(fact, said)) {
    report(ContradictionKind::declared_type, concat("is ", type_text(fact), ", but is declared as ", type_text(said)));
    return;
  }
  if (shapes_conflict(fact.shape, said.shape))
    report(ContradictionKind::declared_shape, "has the shape {}, but is declared as {}");
  if (fact.inner != nullptr && said.inner != nullptr && shapes_conflict(fact.inner->shape, said.inner->shape))
    record({ContradictionKind::declared_shape, value.producer, id, "holds the shape {}, but is declared to hold {}",
            fact.inner, said.inner});
  fact = filled(fact, said);
}

}  // namespace onnxlens::analysis::shapes
