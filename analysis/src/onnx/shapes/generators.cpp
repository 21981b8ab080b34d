// Operators that make a tensor from attributes or from sizes.
#include <array>

#include "../../shapes/engine.hpp"
#include "values.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

using schema::AttributeKind;

void constant(Op& op) {
  for (const std::string_view name : {"value", "sparse_value", "value_int", "value_ints", "value_float", "value_floats",
                                      "value_string", "value_strings"}) {
    const std::optional<schema::Attribute> given = op.attribute(name);
    if (!given) continue;
    const auto fill = [&](ElementType type, bool is_list, DimList value) {
      op.out().type = type;
      is_list ? op.set(0, {op.count(name)}) : op.set_unknown_sizes(0, 0);
      if (value.is_known()) op.set_value(value);
    };
    switch (given->kind) {
      case AttributeKind::integer: return fill(ElementType::int64, false, op.intern(Dims{given->integer}));
      case AttributeKind::number:
        return fill(ElementType::float32, false, op.intern(Dims{Dim::from_real(given->number)}));
      case AttributeKind::text: return fill(ElementType::string, false, {});
      case AttributeKind::integers: return fill(ElementType::int64, true, op.list(name));
      case AttributeKind::numbers: return fill(ElementType::float32, true, op.list(name));
      case AttributeKind::texts: return fill(ElementType::string, true, {});
      default:
        if (!given->tensors.empty()) op.out() = op.engine().stored(given->tensors[0]);
        return;
    }
  }
}

void constant_of_shape(Op& op) {
  const std::optional<schema::Attribute> given = op.attribute("value");
  const bool has_value = given && !given->tensors.empty();
  const Fact filler = has_value ? op.engine().stored(given->tensors[0]) : Fact{.type = ElementType::float32};
  op.out().type = filler.type;
  op.set(0, op.operand(0));
  op.out().value_from_external = filler.value_from_external;
  fill_value(op, [&](const Integers&) { return has_value ? filler.value.at(0) : 0; });
}

void shape_of(Op& op) {
  op.ignore_data();
  const DimList dims = op.shape(0);
  if (!dims.is_known()) return op.set_unknown_sizes(0, 1);
  const std::int64_t rank = std::ssize(dims);
  const auto place = [&](std::int64_t at) { return std::clamp<std::int64_t>(at < 0 ? at + rank : at, 0, rank); };
  const std::int64_t start = place(op.integer("start", 0));
  const std::int64_t count = std::max(place(op.integer("end", rank)), start) - start;
  op.set(0, {count});
  op.set_value(dims.subspan(start, count));
}

void size_of(Op& op) {
  op.ignore_data();
  op.set_unknown_sizes(0, 0);
  op.set_value(Dims{op.shape(0).product()});
}

Dim range_length(ElementType type, Dim start, Dim limit, Dim step) {
  if (is_whole(start) && is_whole(limit) && is_whole(step)) {
    if (at_most(0, step)) return max(ceil_div(limit - start, step), 0);
    return at_most(step, 0) ? max(ceil_div(start - limit, -step), 0) : Dim{};
  }
  // Runtimes divide in either precision, so the count is known only where both agree.
  const auto count_in = [&](ElementType precision) {
    return max(round_up(divide_elements(precision, subtract_elements(precision, limit, start), step)), 0);
  };
  const Dim count = count_in(ElementType::float64);
  return type != ElementType::float32 || count == count_in(type) ? count : Dim{};
}

void range(Op& op) {
  const Dim start = op.scalar(0);
  const Dim step = op.has(2) ? op.scalar(2) : 1;
  op.set(0, {range_length(op.type(0), start, op.scalar(1), step)});
  if (schema::is_integer(op.type(0))) fill_value(op, [&](const Integers& index) { return start + step * index[0]; });
}

void random(Op& op) {
  op.out().type = op.element_type("dtype", ElementType::float32);
  op.depend_on_chance();
  op.set(0, op.list("shape"));
}

void multinomial(Op& op) {
  op.out().type = op.element_type("dtype", ElementType::int32);
  op.depend_on_chance();
  op.set(0, {op.dim(0, 0), op.integer("sample_size", 1)});
}

void eye_like(Op& op) {
  op.out().type = op.element_type("dtype", op.type(0));
  op.ignore_data();
  op.set(0, {op.dim(0, 0), op.dim(0, 1)});
}

void one_hot(Op& op) {
  op.set(0, with_new_axis(op, op.shape(0), op.integer("axis", -1), stored_as(ElementType::int64, op.scalar(1))));
}

}  // namespace

std::span<const Rule> generator_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"Constant", constant},
      {"ConstantOfShape", constant_of_shape},
      {"Shape", shape_of},
      {"Size", size_of},
      {"Range", range},
      {"Range", range, 1, microsoft},
      {"RandomNormal RandomUniform", random},
      {"Multinomial", multinomial},
      {"EyeLike", eye_like},
      {"OneHot", one_hot},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
