// Sequences and optionals.
#include <algorithm>
#include <array>

#include "../../shapes/engine.hpp"
#include "rules.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

constexpr std::int64_t max_items = 128;

Dim length_of_sequence(const Op& op) { return op.in(0).value.at(0); }

Fact holder(const Op& op, TypeKind kind, const Fact& inner, Dim count) {
  return {.kind = kind, .value = op.intern(Dims{count}), .inner = op.facts().intern(inner)};
}

/// A sequence of these numbered facts. `if_empty` gives the type of one without any.
void set_items(Op& op, std::span<const Dim> items, const Fact& if_empty) {
  Fact common = items.empty() ? if_empty : *op.facts().numbered(items[0]);
  for (const Dim item : items) common = op.facts().either(common, *op.facts().numbered(item));
  op.out() = holder(op, TypeKind::sequence, common, std::ssize(items));
  const auto is_flat = [&](Dim item) { return op.facts().numbered(item)->inner == nullptr; };
  if (std::ssize(items) <= max_items && std::ranges::all_of(items, is_flat)) op.out().items = op.intern(items);
}

/// A place among the first input's items, of which there are `places`.
std::optional<std::size_t> item_place(Op& op, Dim position, std::size_t places) {
  const DimList items = op.in(0).items;
  const auto place =
      static_cast<std::size_t>((position.constant_or(0) < 0 ? position + std::ssize(items) : position).constant_or(-1));
  return items.is_known() && place < places ? std::optional{place} : std::nullopt;
}

void empty_sequence(Op& op) { set_items(op, {}, {TypeKind::tensor, op.element_type("dtype", ElementType::float32)}); }

void construct(Op& op) {
  Dims items;
  for (std::size_t at = 0; at < op.input_count(); ++at) items.push_back(FactPool::number_of(&op.in(at)));
  set_items(op, items, {});
}

void insert(Op& op) {
  Dims items{op.in(0).items};
  if (const auto place = item_place(op, op.has(2) ? op.scalar(2) : std::ssize(items), items.size() + 1)) {
    items.insert(items.begin() + *place, FactPool::number_of(&op.in(1)));
    return set_items(op, items, {});
  }
  const Dim length = length_of_sequence(op);
  op.out() = holder(op, TypeKind::sequence, length == 0 ? op.in(1) : op.facts().either(held_by(op.in(0)), op.in(1)),
                    length + 1);
}

void erase(Op& op) {
  Dims items{op.in(0).items};
  if (const auto place = item_place(op, op.has(1) ? op.scalar(1) : -1, items.size())) {
    items.erase(items.begin() + *place);
    return set_items(op, items, held_by(op.in(0)));
  }
  op.out() = holder(op, TypeKind::sequence, held_by(op.in(0)), length_of_sequence(op) - 1);
}

void item_at(Op& op) {
  const auto place = item_place(op, op.scalar(1), op.in(0).items.size());
  op.out() = place ? *op.facts().numbered(op.in(0).items[*place]) : held_by(op.in(0));
  if (op.in(0).from_data) op.unknowns_are(SymbolKind::data);
}

void sequence_length(Op& op) {
  op.set_unknown_sizes(0, 0);
  op.set_value(Dims{length_of_sequence(op)});
}

void split_to_sequence(Op& op) {
  const std::int64_t axis = op.integer("axis", 0);
  const Dim whole = op.dim(0, axis);
  const auto part_of = [&](Dim size) {
    return Fact{TypeKind::tensor, op.type(0), with_size(op, op.shape(0), axis, size)};
  };
  Dims sizes;
  if (op.has(1) && !op.shape(1).empty()) {
    sizes.append(op.operand(1));
    if (sizes.empty()) return void(op.out() = holder(op, TypeKind::sequence, part_of({}), op.dim(1, 0)));
  } else {
    const Dim size = !op.has(1) ? 1 : op.shape(1).is_known() ? op.scalar(1) : Dim{};
    const Dim count = ceil_div(whole, size);
    const bool is_even = floor_mod(whole, size) == 0;
    if (is_even || count.constant_or(0) < 1 || count.constant_or(0) > max_items) {
      Fact part = part_of(is_even ? size : Dim{});
      if (!op.has(1) && !op.flag("keepdims", true)) part.shape = without_axis(op, part.shape, axis);
      return void(op.out() = holder(op, TypeKind::sequence, part, count));
    }
    sizes.resize(count.bits(), size);
    sizes.back() = whole - size * (count - 1);
  }
  for (Dim& size : sizes) size = FactPool::number_of(op.facts().intern(part_of(size)));
  set_items(op, sizes, {});
}

void concat_from_sequence(Op& op) {
  const Fact common = held_by(op.in(0));
  const std::int64_t axis = op.integer("axis", 0);
  op.out().type = common.type;
  if (op.in(0).from_data) op.unknowns_are(SymbolKind::data);
  if (op.flag("new_axis")) return op.set(0, with_new_axis(op, common.shape, axis, length_of_sequence(op)));
  Dim total = op.in(0).items.is_known() ? 0 : common.shape.at(axis) * length_of_sequence(op);
  for (const Dim item : op.in(0).items) total = total + op.facts().numbered(item)->shape.at(axis);
  op.set(0, with_size(op, common.shape, axis, total));
  if (common.shape.size() != 1 || !op.in(0).items.is_known() || !at_most(total, max_items)) return;
  Dims elements;
  for (const Dim item : op.in(0).items) elements.append(op.facts().numbered(item)->value);
  op.out().value_from_external = common.value_from_external;
  op.set_value(elements);
}

void make_optional(Op& op) {
  const std::optional<schema::Attribute> type = op.attribute("type");
  const Fact declared = type && !type->types.empty() ? op.engine().declared(type->types[0]) : Fact{};
  op.out() = holder(op, TypeKind::optional, op.has(0) ? op.in(0) : declared, op.has(0) ? 1 : 0);
}

void has_element(Op& op) {
  const TypeKind kind = op.in(0).kind;
  op.set_unknown_sizes(0, 0);
  if (!op.has(0) || kind != TypeKind::unknown)
    op.set_value(Dims{!op.has(0) ? 0 : kind == TypeKind::optional ? op.in(0).value.at(0) : 1});
}

void get_element(Op& op) { op.out() = op.in(0).kind == TypeKind::optional ? held_by(op.in(0)) : op.in(0); }

}  // namespace

Fact held_by(const Fact& holder) {
  Fact held = holder.inner != nullptr ? *holder.inner : Fact{};
  held.from_data |= holder.from_data;
  return held;
}

std::span<const Rule> sequence_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"SequenceEmpty", empty_sequence},
      {"SequenceConstruct", construct},
      {"SequenceInsert", insert},
      {"SequenceErase", erase},
      {"SequenceAt", item_at},
      {"SequenceLength", sequence_length},
      {"SplitToSequence", split_to_sequence},
      {"ConcatFromSequence", concat_from_sequence},
      {"Optional", make_optional},
      {"OptionalHasElement", has_element},
      {"OptionalGetElement", get_element},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
