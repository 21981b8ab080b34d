// Operators that rearrange, join, repeat or pad a tensor.
#include <array>

#include "values.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

void set_with_same_elements(Op& op, std::span<const Dim> dims) {
  op.set(0, dims);
  if (op.in(0).value.is_known()) op.set_value(op.in(0).value);
}

/// The elements of both shapes, without the sizes that they share.
struct Counts {
  Dim before;
  Dim after;
  bool shared_may_be_zero = false;
};

Counts cancelled_counts(DimList input, std::span<const Dim> target) {
  Dims before{input};
  Dims after;
  bool may_be_zero = false;
  for (const Dim dim : target) {
    if (dim.is_symbolic() && remove_factors(before, {&dim, 1})) {
      may_be_zero |= dim.bounds().low < 1;
    } else {
      after.push_back(dim);
    }
  }
  return {input.is_known() ? product(before) : Dim{}, product(after), may_be_zero};
}

/// Whether `other` is 0 whenever `size` is.
bool vanishes_with(Dim size, Dim other) {
  const auto empties = [&](Dim factor) {
    return factor.is_constant() || floor_mod(other, factor) == 0 || at_most(is_positive(other), factor);
  };
  return size.kind() == DimKind::product ? std::ranges::all_of(size.operands(), empties) : empties(size);
}

/// Whether a computed size could be a 0 that copies another size from the input.
bool may_copy(DimList input, DimList target, std::size_t at) {
  const Dim size = target[at];
  if (!size.is_symbolic() || is_hidden(size) || size.bounds().low != 0 || at >= input.size() || size == input[at])
    return false;
  if (std::ranges::any_of(input, is_hidden) || vanishes_with(size, input[at])) return false;
  // The number of elements can still fit through a -1, or through another size that is 0 as well.
  for (std::size_t other = 0; other < target.size(); ++other) {
    const Dim beside = target[other] == 0 ? input.at(static_cast<std::int64_t>(other)) : target[other];
    if (beside == -1 || (other != at && beside.is_symbolic() && vanishes_with(size, beside))) return true;
  }
  // Otherwise a size that follows from the input's own leaves the wrong number of elements.
  std::vector<const Symbol*> symbols;
  for (const Dim dim : input) collect_symbols(dim, symbols);
  const std::size_t own = symbols.size();
  collect_symbols(size, symbols);
  return symbols.size() > own;
}

void reshape(Op& op) {
  const DimList target = attribute_or_operand(op, "shape", 1);
  if (!target.is_known()) return;
  const bool copies = !op.flag("allowzero");
  const bool has_open = std::ranges::find(target, Dim{-1}) != target.end();
  Dims dims{target};
  Dims given;
  Dim* open = nullptr;
  for (std::size_t at = 0; at < dims.size(); ++at) {
    Dim& dim = dims[at];
    if (copies && (dim == 0 || may_copy(op.shape(0), target, at)))
      dim = dim + op.dim(0, static_cast<std::int64_t>(at)) * (1 - is_positive(dim));
    if (dim.constant_or(0) < -1 || (dim == -1 && open != nullptr))
      return op.fail("cannot reshape {} to " + to_string(target));
    if (dim.is_symbolic() && !has_open && dim.bounds().low == -1 && !at_most(0, dim)) dim = {};  // It may be the -1.
    dim == -1 ? void(open = &dim) : given.push_back(dim);
  }
  const Counts counts = cancelled_counts(op.shape(0), given);
  const bool fits = open != nullptr ? counts.after == 0 || !differ(floor_mod(counts.before, counts.after), 0)
                                    : counts.shared_may_be_zero || !differ(counts.before, counts.after);
  if (!fits) return op.fail("cannot reshape {} to " + to_string(target));
  if (open != nullptr) {
    *open = floor_div(counts.before, counts.after);
    // The other sizes are divided by, so none is 0; but a 0 at another axis than its own would copy a size.
    for (std::size_t at = 0; at < std::min(dims.size(), op.shape(0).size()); ++at) {
      if (&dims[at] != open && dims[at] == op.shape(0)[at]) op.require_at_least(dims[at], 1);
    }
  } else if (!counts.shared_may_be_zero) {
    op.require_equal(counts.before, counts.after);
  }
  set_with_same_elements(op, dims);
}

void flatten(Op& op) {
  const DimList dims = op.shape(0);
  const std::int64_t wanted = op.integer("axis", 1);
  if (!dims.is_known()) return op.set(0, {wanted == 0 ? 1 : Dim{}, Dim{}});
  const std::optional<std::size_t> axis = wanted == std::ssize(dims) ? dims.size() : op.axis(wanted, dims.size());
  if (axis) set_with_same_elements(op, Dims{product(dims.first(*axis)), product(dims.subspan(*axis))});
}

void squeeze(Op& op) {
  const DimList input = op.shape(0);
  const DimList axes = attribute_or_operand(op, "axes", 1);
  if (!input.is_known() || (op.has(1) && !axes.is_known())) return;
  const auto flags = axis_flags(op, axes, input.size());
  if (!flags && !axes.empty()) {
    if (axes.size() <= input.size()) op.set_unknown_sizes(0, input.size() - axes.size());
    return;
  }
  Dims dims;
  for (std::size_t at = 0; at < input.size(); ++at) {
    if (flags && (*flags)[at]) {
      if (differ(input[at], 1)) return op.fail("cannot squeeze an axis of {} whose size is not 1");
      op.require_equal(input[at], 1);
    } else if (!axes.empty() || differ(input[at], 1)) {
      dims.push_back(input[at]);
    } else if (input[at] != 1) {
      return;  // The rank depends on whether this size is 1.
    }
  }
  set_with_same_elements(op, dims);
}

void unsqueeze(Op& op) {
  const DimList axes = attribute_or_operand(op, "axes", 1);
  if (!op.shape(0).is_known() || !axes.is_known()) return;
  const std::size_t rank = op.shape(0).size() + axes.size();
  const auto flags = axis_flags(op, axes, rank);
  if (!flags) return op.set_unknown_sizes(0, rank);
  Dims dims;
  std::int64_t from = 0;
  for (const bool is_new : *flags) dims.push_back(is_new ? 1 : op.dim(0, from++));
  if (from != std::ssize(op.shape(0))) return op.fail("an axis to insert into {} is given twice");
  set_with_same_elements(op, dims);
}

void transpose(Op& op) {
  const DimList input = op.shape(0);
  Dims order{op.list("perm")};
  if (order.empty() && !input.is_known()) return;
  for (std::int64_t axis = order.empty() ? std::ssize(input) : 0; axis-- > 0;) order.push_back(axis);
  Dims dims;
  SmallVector<bool, 8> used(order.size(), false);
  for (const Dim axis : order) {
    const auto place = static_cast<std::size_t>(axis.constant_or(-1));
    if (place >= used.size() || std::exchange(used[place], true) || (input.is_known() && input.size() != used.size()))
      return op.fail("perm is not an order of the axes of {}");
    dims.push_back(input.at(axis.constant_or(0)));
  }
  op.set(0, dims);
  if (!op.in(0).value.is_known()) return;
  fill_value(op, [&](const Integers& index) {
    Integers from(index.size(), 0);
    for (std::size_t at = 0; at < index.size(); ++at) from[order[at].bits()] = index[at];
    return element_of(op.in(0), from);
  });
}

void concat_values(Op& op) {
  concatenate(op, 0, 1);
  if (op.out().shape.empty() || !is_small(op)) return;
  bool any_known = false;
  for (std::size_t at = 0; at < op.input_count(); ++at) any_known |= op.in(at).value.is_known();
  if (!any_known) return;
  const std::size_t axis = op.axis(op.integer("axis", 1), op.out().shape.size()).value_or(0);
  fill_value(op, [&](Integers index) {
    for (std::size_t at = 0; at < op.input_count(); ++at) {
      const std::int64_t size = op.dim(at, static_cast<std::int64_t>(axis)).constant_or(-1);
      if (size < 0) break;
      if (index[axis] < size) return element_of(op.in(at), index);
      index[axis] -= size;
    }
    return Dim{};
  });
}

void expand(Op& op) {
  const DimList target = op.operand(1);
  op.stand_in(1, target);
  op.set(0, broadcast_shapes(op, op.shape(0), target));
  if (op.in(0).value.is_known()) fill_value(op, [&](const Integers& index) { return element_of(op.in(0), index); });
}

void tile(Op& op) {
  const DimList repeats = op.operand(1);
  if (!op.shape(0).is_known() && !repeats.is_known()) return;
  if (op.shape(0).is_known() && repeats.is_known() && repeats.size() != op.shape(0).size())
    return op.fail("needs one count of repeats for each axis of {}");
  Dims dims;
  for (std::int64_t at = 0; at < std::max(std::ssize(repeats), std::ssize(op.shape(0))); ++at)
    dims.push_back(op.dim(0, at) * repeats.at(at));
  op.set(0, dims);
  if (op.in(0).value.empty()) return;
  fill_value(op, [&](Integers index) {
    for (std::size_t at = 0; at < index.size(); ++at) index[at] = floor_mod(index[at], op.shape(0)[at]).constant_or(-1);
    return element_of(op.in(0), index);
  });
}

void tile_one_axis(Op& op) {
  const std::optional<std::int64_t> axis = op.scalar(2).constant();
  if (axis) op.set(0, with_size(op, op.shape(0), *axis, op.dim(0, *axis) * op.scalar(1)));
}

/// Sets the size of each listed axis, or of all without a list, to `size(old, place in the list)`.
template <class Size>
void change_axes(Op& op, DimList axes, bool has_axes, Size size) {
  if (!op.shape(0).is_known()) return;
  Dims dims{op.shape(0)};
  if (has_axes && !axes.is_constant()) return op.set_unknown_sizes(0, dims.size());
  for (std::int64_t at = 0; at < (has_axes ? std::ssize(axes) : std::ssize(dims)); ++at) {
    const std::optional<std::size_t> axis = op.axis(has_axes ? axes[at].constant_or(0) : at, dims.size());
    if (axis) dims[*axis] = size(dims[*axis], at);
  }
  op.set(0, dims);
}

void pad(Op& op) {
  const DimList pads = attribute_or_operand(op, op.count("paddings") > 0 ? "paddings" : "pads", 1);
  const DimList axes = op.has(3) ? op.operand(3) : DimList{};
  const std::int64_t count = op.has(3) ? std::ssize(axes) : std::ssize(op.shape(0));
  if (!op.shape(0).is_known() && pads.is_known() && !op.has(3)) return op.set_unknown_sizes(0, pads.size() / 2);
  if (pads.is_known() && count > 0 && std::ssize(pads) != 2 * count)
    return op.fail("needs two pads for each axis of {}");
  change_axes(op, axes, op.has(3), [&](Dim size, std::int64_t at) { return size + pads.at(at) + pads.at(at + count); });
}

void center_crop_pad(Op& op) {
  const DimList sizes = op.operand(1);
  const DimList axes = op.list("axes");
  change_axes(op, axes, axes.is_known(), [&](Dim, std::int64_t at) { return sizes.at(at); });
}

void depth_to_space(Op& op) {
  const Dim block = op.size("blocksize");
  op.set(0, {op.dim(0, 0), floor_div(op.dim(0, 1), block * block), op.dim(0, 2) * block, op.dim(0, 3) * block});
}

void space_to_depth(Op& op) {
  const Dim block = op.size("blocksize");
  op.set(0,
         {op.dim(0, 0), op.dim(0, 1) * block * block, floor_div(op.dim(0, 2), block), floor_div(op.dim(0, 3), block)});
}

}  // namespace

void concatenate(Op& op, std::size_t first, std::size_t step) {
  std::size_t lead = first;
  while (lead < op.input_count() && !op.shape(lead).is_known()) lead += step;
  if (!op.shape(lead).is_known()) return;
  Dims dims{op.shape(lead)};
  const std::optional<std::size_t> axis = op.axis(op.integer("axis", 1), dims.size());
  if (!axis) return;
  dims[*axis] = 0;
  for (std::size_t at = first; at < op.input_count(); at += step) {
    const DimList next = op.shape(at);
    if (next.is_known() && next.size() != dims.size())
      return op.fail("cannot join {} with {}", &op.in(lead), &op.in(at));
    for (std::size_t each = 0; each < dims.size(); ++each) {
      const Dim size = next.at(static_cast<std::int64_t>(each));
      dims[each] = each == *axis ? dims[each] + size : op.agree(dims[each], size, "cannot join {} with {}", lead, at);
    }
  }
  op.set(0, dims);
}

std::span<const Rule> layout_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"Reshape", reshape},
      {"Flatten", flatten},
      {"Squeeze", squeeze},
      {"Unsqueeze", unsqueeze},
      {"ExpandDims", unsqueeze, 1, microsoft},
      {"Transpose", transpose},
      {"Concat", concat_values},
      {"Expand", expand},
      {"Tile", tile_one_axis},
      {"Tile", tile, 6},
      {"Pad", pad},
      {"Pad", pad, 1, microsoft},
      {"CenterCropPad", center_crop_pad},
      {"DepthToSpace", depth_to_space},
      {"SpaceToDepth", space_to_depth},
      {"ReverseSequence Trilu", same_shape},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
