#include "op.hpp"

#include <algorithm>
#include <onnxlens/wire/concat.hpp>

#include "engine.hpp"

namespace onnxlens::analysis::shapes {

using schema::Attribute;
using schema::AttributeKind;

Op::Op(Engine& engine, NodeId node, std::int64_t opset)
    : engine_(engine),
      node_(node),
      opset_(opset),
      ids_(engine.wiring().inputs(node)),
      unknown_(facts().unknown()),
      absent_(facts().absent()) {
  for (const ValueId id : ids_) {
    const Fact* const input = engine.fact(id);
    inputs_.push_back(input);
    from_data_ |= input->from_data;
    value_from_external_ |= input->value_from_external;
    shape_from_external_ |= input->shape_from_external;
  }
  outputs_.resize(engine.wiring().outputs(node).size());
}

std::string_view Op::name() const { return engine_.model().op(node_).name; }

DimList Op::operand(std::size_t at) {
  const Fact& input = in(at);
  shape_from_external_ |= input.value_from_external;
  if (input.value.is_known() && std::ranges::all_of(input.value, &Dim::is_known)) return input.value;
  if (input.from_data) unknowns_are(SymbolKind::data);
  if (input.value.is_known()) return input.value;
  const auto count = static_cast<std::size_t>(input.shape.product().constant_or(-1));
  return count <= max_value_size ? intern(Dims(count, Dim{})) : DimList{};
}

std::optional<Integers> Op::constants(std::size_t at) {
  const DimList elements = operand(at);
  if (!elements.is_constant()) return std::nullopt;
  Integers numbers;
  for (const Dim element : elements) numbers.push_back(element.constant_or(0));
  return numbers;
}

std::optional<Attribute> Op::attribute(std::string_view name) const {
  const auto restated = std::ranges::find(restated_, name, &Attribute::name);
  return restated != restated_.end() ? *restated : engine_.attribute(node_, name);
}

std::optional<std::int64_t> Op::integer(std::string_view name) const { return size(name).constant(); }

Dim Op::size(std::string_view name) const {
  const std::optional<Attribute> found = attribute(name);
  return found && found->kind == AttributeKind::integer ? found->integer : Dim{};
}

DimList Op::list(std::string_view name) const {
  const std::optional<Attribute> found = attribute(name);
  if (!found || (found->kind != AttributeKind::integers && found->kind != AttributeKind::numbers)) return {};
  Dims dims;
  for (const std::int64_t number : found->integers) dims.push_back(number);
  for (const float number : found->numbers) dims.push_back(Dim::from_real(number));
  return intern(dims);
}

std::string_view Op::text(std::string_view name, std::string_view other) const {
  const std::optional<Attribute> found = attribute(name);
  return found && found->kind == AttributeKind::text ? found->text : other;
}

std::int64_t Op::count(std::string_view name) const {
  const std::optional<Attribute> found = attribute(name);
  return found ? std::ssize(found->integers) + std::ssize(found->numbers) + std::ssize(found->texts) : 0;
}

ElementType Op::element_type(std::string_view name, ElementType other) const {
  const std::int64_t number = integer(name, 0);
  if (number == 0) return other;
  return number > 0 && number < 256 ? static_cast<ElementType>(number) : ElementType::undefined;
}

void Op::set_unknown_sizes(std::size_t at, std::size_t rank) { set(at, Dims(rank, Dim{})); }

void Op::set_value(std::span<const Dim> elements) {
  if (elements.size() <= max_value_size && out().shape.product() == std::ssize(elements))
    out().value = intern(elements);
}

Dim Op::data_size(Dim most) {
  if (most == 0) return 0;
  return engine_.algebra().symbol({.kind = SymbolKind::data, .name = {}, .node = node_},
                                  std::max<std::int64_t>(most.bounds().high, 1));
}

Dim Op::agree(Dim a, Dim b, std::string_view message, std::size_t first, std::size_t second) {
  if (a == b || !b.is_known()) return a;
  if (!a.is_known()) return b;
  if (differ(a, b)) {
    fail(message, &in(first), &in(second));
    return {};
  }
  require_equal(a, b);
  return simpler(a, b);
}

void Op::require_equal(Dim a, Dim b) {
  if (a != b && !failed_ && engine_.reach() == Reach::always) engine_.algebra().assume_equal(a, b);
}

void Op::require_at_least(Dim dim, std::int64_t least) {
  if (!failed_ && engine_.reach() == Reach::always) engine_.algebra().assume_within(dim, {.low = least});
}

void Op::fail(std::string_view message, const Fact* first, const Fact* second) {
  if (std::exchange(failed_, true)) return;
  engine_.record({.node = node_, .message = std::string{message}, .first = first, .second = second});
}

std::optional<std::size_t> Op::axis(std::int64_t axis, std::size_t rank) {
  const auto place = static_cast<std::size_t>(axis) + (axis < 0 ? rank : 0);
  if (place < rank) return place;
  fail(concat("axis ", axis, " is out of range for {}"));
  return std::nullopt;
}

FactPool& Op::facts() const { return engine_.facts(); }

DimList Op::intern(std::span<const Dim> dims) const { return engine_.algebra().list(dims); }

const Fact* Op::tensor(ElementType type, DimList shape, DimList value) const {
  return facts().intern({TypeKind::tensor, type, shape, value});
}

}  // namespace onnxlens::analysis::shapes
