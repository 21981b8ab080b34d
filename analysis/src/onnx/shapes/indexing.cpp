// Operators that pick elements out of a tensor.
#include <array>

#include "../../shapes/engine.hpp"
#include "values.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

/// Exporters write this or more for "to the end".
constexpr std::int64_t endless = 1'000'000'000;

/// A place that counts from the end if negative, clamped to the range from `least` to `most`.
Dim clamped_place(Dim place, Dim size, Dim least, Dim most) {
  if (size.is_symbolic() && place.constant_or(0) >= endless) return most;
  if (size.is_symbolic() && place.constant_or(0) <= -endless) return least;
  const Dim from_front = at_most(0, place) ? place : place + size * less_than(place, 0);
  return min(max(from_front, least), most);
}

struct Stride {
  Dim first = 0;
  Dim step = 1;
  Dim count{};
};

Stride slice_axis(Dim size, Dim start, Dim end, Dim step) {
  if (!differ(step, 0)) return {};
  if (at_most(0, step)) {
    const Dim last = clamped_place(end, size, 0, size);
    // A start past the end gives nothing whether or not it is clamped; the shorter formula wins.
    const Dim first = clamped_place(start, size, 0, size);
    Dim span = max(last - first, 0);
    if (span.is_symbolic() && at_most(0, start)) span = simpler(max(last - start, 0), span);
    return {first, step, step.constant_or(0) >= endless ? min(span, 1) : ceil_div(span, step)};
  }
  if (!at_most(step, 0)) return {};
  // ONNX Runtime reads the largest integers as "to the front" here, against the standard.
  if (end == INT32_MAX || end == INT64_MAX) return {};
  const Dim first = clamped_place(start, size, 0, size - 1);
  const Dim span = max(min(first, size - 1) - clamped_place(end, size, -1, size - 1), 0);
  return {first, step, step.constant_or(0) <= -endless ? min(span, 1) : ceil_div(span, -step)};
}

void slice(Op& op) {
  if (!op.shape(0).is_known()) return;
  Dims dims{op.shape(0)};
  const DimList starts = attribute_or_operand(op, "starts", 1);
  const DimList ends = attribute_or_operand(op, "ends", 2);
  const DimList axes = attribute_or_operand(op, "axes", 3);
  const DimList steps = op.has(4) ? op.operand(4) : DimList{};
  const bool has_axes = op.has(3) || axes.is_known();
  if (has_axes ? !axes.is_constant() : !starts.is_known()) return op.set_unknown_sizes(0, dims.size());
  SmallVector<Stride, 4> strides(dims.size(), Stride{});
  for (std::int64_t at = 0; at < std::ssize(has_axes ? axes : starts); ++at) {
    const std::optional<std::size_t> axis = op.axis(has_axes ? axes[at].constant_or(0) : at, dims.size());
    if (!axis) return;
    strides[*axis] = slice_axis(dims[*axis], starts.at(at), ends.at(at), op.has(4) ? steps.at(at) : 1);
    dims[*axis] = strides[*axis].count;
  }
  op.set(0, dims);
  if (!op.in(0).value.is_known()) return;
  fill_value(op, [&](Integers index) {
    for (std::size_t at = 0; at < index.size(); ++at)
      index[at] = (strides[at].first + strides[at].step * index[at]).constant_or(-1);
    return element_of(op.in(0), index);
  });
}

void split(Op& op) {
  const DimList input = op.shape(0);
  const auto parts = static_cast<std::int64_t>(op.output_count());
  if (!input.is_known()) return;
  const std::optional<std::size_t> axis = op.axis(op.integer("axis", 0), input.size());
  if (!axis) return;
  const Dim whole = input[*axis];
  const DimList given = attribute_or_operand(op, "split", 1);
  const bool is_even = given.empty() && (!op.has(1) || given.is_known());
  if (!given.empty() && std::ssize(given) != parts) return op.fail("needs one size for each part of {}");
  // From opset 18 the last part may be smaller.
  const Dim part = op.opset() >= 18 ? ceil_div(whole, parts) : floor_div(whole, parts);
  Dim used = 0;
  for (std::int64_t at = 0; at < parts; ++at) {
    const Dim size = !is_even ? given.at(at) : at + 1 == parts && op.opset() >= 18 ? whole - used : part;
    op.set(at, with_size(op, input, static_cast<std::int64_t>(*axis), size));
    const Dim end = used + size;
    if (input.size() == 1 && used.is_constant() && at_most(0, used) && at_most(0, size) && size.is_constant() &&
        op.in(0).value.is_known() && at_most(end, std::ssize(op.in(0).value)))
      op.out(at).value = op.intern(op.in(0).value.subspan(used.bits(), size.bits()));
    used = end;
  }
  if (differ(used, whole)) return op.fail("the parts do not add up to the axis of {}");
  if (!is_even) op.require_equal(used, whole);
}

/// The node that gives the first input, if it is this operator of the standard.
NodeId producer_called(const Op& op, std::string_view name) {
  const schema::Wiring& wiring = op.engine().wiring();
  const ValueId input = wiring.input(op.node(), 0);
  const NodeId source = exists(input) ? wiring.value(input).producer : no<NodeId>;
  if (!exists(source)) return source;
  const schema::Operator& found = op.engine().model().op(source);
  return found.name == name && found.domain.empty() && !exists(found.function) ? source : no<NodeId>;
}

/// A range of any length has known elements. Decoders take the last position from one.
void gather_from_range(Op& op) {
  const NodeId range = producer_called(op, "Range");
  if (!exists(range) || !schema::is_integer(op.type(0))) return;
  const Fact& start = *op.engine().fact(op.engine().wiring().input(range, 0));
  const Fact& step = *op.engine().fact(op.engine().wiring().input(range, 2));
  Dims elements{op.in(1).value};
  for (Dim& index : elements)
    index = start.value.at(0) + step.value.at(0) * (index + op.dim(0, 0) * less_than(index, 0));
  op.set_value(elements);
}

void gather(Op& op) {
  const std::int64_t wanted = op.integer("axis", 0);
  gather_shape(op, wanted);
  const Dim size = op.dim(0, wanted);
  const DimList indices = op.in(1).value;
  for (const Dim index : indices) {
    if (!index.is_constant() || op.in(1).value_from_external) continue;
    const Dim needed = index.constant_or(0) < 0 ? -index : index + 1;
    if (at_most(size + 1, needed)) return op.fail("index " + to_string(index) + " is out of range for {}");
    op.require_at_least(size, needed.constant_or(0));
  }
  if (!indices.is_known() || op.failed() || op.shape(0).empty()) return;
  if (!op.in(0).value.is_known()) return gather_from_range(op);
  const std::size_t axis = op.axis(wanted, op.shape(0).size()).value_or(0);
  const std::size_t index_rank = op.shape(1).size();
  fill_value(op, [&](const Integers& index) {
    const std::span<const std::int64_t> all{index};
    const Dim picked = element_of(op.in(1), all.subspan(axis, index_rank));
    Integers from{all.first(axis)};
    from.push_back((picked.constant_or(0) < 0 ? picked + size : picked).constant_or(-1));
    from.append(all.subspan(axis + index_rank));
    return element_of(op.in(0), from);
  });
}

void gather_nd(Op& op) {
  const DimList data = op.shape(0);
  const DimList indices = op.shape(1);
  const std::int64_t taken = (indices.at(-1) + op.integer("batch_dims", 0)).constant_or(-1);
  if (!data.is_known() || taken < 0) return;
  if (taken > std::ssize(data)) return op.fail("cannot index {} with {}", &op.in(0), &op.in(1));
  Dims dims{indices.first(indices.size() - 1)};
  dims.append(data.subspan(taken));
  op.set(0, dims);
}

/// Exporters for opsets without Range count by taking the places of a tensor of ones.
bool is_filled_with_nonzero(const Op& op) {
  Engine& engine = op.engine();
  const NodeId source = producer_called(op, "ConstantOfShape");
  if (!exists(source)) return false;
  const std::optional<schema::Attribute> filler = engine.attribute(source, "value");
  return filler && !filler->tensors.empty() && differ(engine.stored(filler->tensors[0]).value.at(0), 0);
}

void non_zero(Op& op) {
  const DimList input = op.shape(0);
  const DimList elements = op.in(0).value.is_known() ? op.operand(0) : DimList{};
  const Dim count = elements.is_constant()       ? std::ssize(elements) - std::ranges::count(elements, Dim{0})
                    : is_filled_with_nonzero(op) ? input.product()
                                                 : op.data_size(input.product());
  // For a scalar, the standard gives 0 rows and ONNX Runtime 1.
  op.set(0, {input.empty() ? Dim{} : std::ssize(input), count});
  if (input.size() != 1 || !elements.is_constant()) return;
  Dims places;
  for (std::int64_t at = 0; at < std::ssize(elements); ++at) {
    if (elements[at] != 0) places.push_back(at);
  }
  op.set_value(places);
}

void compress(Op& op) {
  const DimList kept = op.operand(1);
  const Dim count =
      kept.is_constant() ? std::ssize(kept) - std::ranges::count(kept, Dim{0}) : op.data_size(op.dim(1, 0));
  const std::optional<std::int64_t> axis = op.integer("axis");
  axis ? op.set(0, with_size(op, op.shape(0), *axis, count)) : op.set(0, {count});
}

void unique(Op& op) {
  const std::optional<std::int64_t> axis = op.integer("axis");
  const Dim all = axis ? op.dim(0, *axis) : op.shape(0).product();
  Dim count;
  if (op.in(0).value.is_constant() && (!axis || op.shape(0).size() == 1)) {
    Dims sorted{op.operand(0)};
    std::ranges::sort(sorted, {}, &Dim::bits);
    count = std::unique(sorted.begin(), sorted.end()) - sorted.begin();
  } else {
    count = op.data_size(all);
  }
  axis ? op.set(0, with_size(op, op.shape(0), *axis, count)) : op.set(0, {count});
  op.set(1, {count});
  op.set(2, {all});
  op.set(3, {count});
}

/// Gives the distinct elements, the place of each element among those, and their counts.
void unique_in_order(Op& op) {
  const Dim count = op.data_size(op.dim(0, 0));
  op.out(1).type = op.out(2).type = ElementType::int64;
  op.set(0, {count});
  op.set(1, op.shape(0));
  op.set(2, {count});
}

void unfold(Op& op) {
  const std::int64_t axis = op.integer("dim", -1);
  const Dim count = floor_div(op.dim(0, axis) - op.size("size"), op.integer("step", 1)) + 1;
  op.set(0, with_new_axis(op, with_size(op, op.shape(0), axis, count), -1, op.size("size")));
}

void top_k(Op& op) {
  Dim count = op.has(1) ? op.scalar(1) : op.size("k");
  const std::int64_t axis = op.integer("axis", -1);
  if (!count.is_known() && op.in(1).from_data) count = op.data_size(op.dim(0, axis));
  op.set(0, with_size(op, op.shape(0), axis, count));
  op.set(1, op.out(0).shape);
}

}  // namespace

void gather_shape(Op& op, std::int64_t axis) {
  const DimList data = op.shape(0);
  if (!data.is_known() || !op.shape(1).is_known()) return;
  const std::optional<std::size_t> place = op.axis(axis, data.size());
  if (!place) return;
  Dims dims{data.first(*place)};
  dims.append(op.shape(1));
  dims.append(data.subspan(*place + 1));
  op.set(0, dims);
}

std::span<const Rule> indexing_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"Slice DynamicSlice", slice},
      {"Split", split},
      {"Gather", gather},
      {"GatherElements", [](Op& op) { op.set(0, op.shape(1)); }},
      {"GatherND", gather_nd},
      {"GatherND", gather_nd, 1, microsoft},
      {"Scatter ScatterElements ScatterND TensorScatter", same_shape},
      {"NonZero", non_zero},
      {"Compress", compress},
      {"Unique", unique},
      {"Unique", unique_in_order, 1, microsoft},
      {"UnfoldTensor", unfold, 1, microsoft},
      {"TorchEmbedding", [](Op& op) { gather_shape(op, 0); }, 1, microsoft},
      {"TopK", top_k},
      {"NonMaxSuppression",
       [](Op& op) {
         op.set(0, {op.data_size(), 3});
       }},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
