// The kernels that copy elements about.
#include <algorithm>
#include <array>
#include <numeric>

#include "kernels.hpp"

namespace onnxlens::edit::fold {
namespace {

using Folded = std::optional<Array>;

/// Reads `from` at the offsets that `strides` give to the positions of `dims`.
Folded strided(const Call& call, const Array& from, const Sizes& dims, const Sizes& strides, std::int64_t start = 0) {
  ArrayWriter result{call.type, call.dims};
  if (count_of(dims) != result.count()) return std::nullopt;
  Walk walk{dims, strides, start};
  for (std::size_t at = 0, size = count_of(from.dims); at < result.count(); ++at) {
    const std::size_t offset = walk.next();
    if (offset >= size) return std::nullopt;
    result.copy(at, from, offset);
  }
  return result.finish();
}

Folded reshape(const Call& call) {
  const Array* const from = call.data();
  if (from == nullptr || count_of(from->dims) != count_of(call.dims)) return std::nullopt;
  return Array{call.type, call.dims, from->data};
}

Folded transpose(const Call& call) {
  const Array* const from = call.data();
  const std::optional<Sizes> axes = from == nullptr ? std::nullopt : permutation(call.attributes, from->dims.size());
  if (!axes || axes->size() != call.dims.size()) return std::nullopt;
  const Sizes own = strides_of(from->dims);
  Sizes strides;
  for (const std::int64_t axis : *axes) strides.push_back(own[axis]);
  return strided(call, *from, call.dims, strides);
}

Folded broadcast(const Call& call, const Array* from) {
  const std::optional<Sizes> strides = from == nullptr ? std::nullopt : broadcast_strides(from->dims, call.dims);
  return strides ? strided(call, *from, call.dims, *strides) : std::nullopt;
}

Folded expand(const Call& call) { return broadcast(call, call.data()); }

Folded constant_of_shape(const Call& call) {
  if (call.attributes.empty()) return ArrayWriter{call.type, call.dims}.finish();
  const Array* const value = call.data(1);
  if (value == nullptr || count_of(value->dims) != 1) return std::nullopt;
  return strided(call, *value, call.dims, Sizes(call.dims.size(), 0));
}

Folded tile(const Call& call) {
  const Array* const from = call.data();
  if (from == nullptr || from->dims.size() != call.dims.size() || count_of(from->dims) == 0) return std::nullopt;
  const Sizes own = strides_of(from->dims);
  Sizes dims;
  Sizes strides;
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    dims.append(std::array{call.dims[axis] / from->dims[axis], from->dims[axis]});
    strides.append(std::array{std::int64_t{0}, own[axis]});
  }
  return strided(call, *from, dims, strides);
}

Folded slice(const Call& call) {
  const Array* const from = call.data();
  const std::optional<Sizes> starts = call.list(1, "starts");
  if (from == nullptr || !starts || from->dims.size() != call.dims.size()) return std::nullopt;
  const std::optional<Sizes> axes = call.list(3, "axes");
  const Sizes steps = call.list(4, "steps").value_or(Sizes(starts->size(), 1));
  if (steps.size() != starts->size() || (axes && axes->size() != starts->size())) return std::nullopt;
  const Sizes own = strides_of(from->dims);
  Sizes strides = own;
  std::int64_t offset = 0;
  for (std::size_t at = 0; at < starts->size(); ++at) {
    const std::optional<std::size_t> axis = axis_in(axes ? (*axes)[at] : static_cast<std::int64_t>(at), own.size());
    if (!axis) return std::nullopt;
    const std::int64_t size = from->dims[*axis];
    const std::int64_t start = (*starts)[at] < 0 ? (*starts)[at] + size : (*starts)[at];
    offset += own[*axis] * std::clamp<std::int64_t>(start, 0, std::max<std::int64_t>(size - 1, 0));
    strides[*axis] = own[*axis] * std::clamp(steps[at], -size, size);
  }
  return strided(call, *from, call.dims, strides, offset);
}

Folded split(const Call& call) {
  const Array* const from = call.data();
  const std::optional<std::size_t> axis = axis_in(call.attributes.integer("axis", 0), call.dims.size());
  if (from == nullptr || !axis || from->dims.size() != call.dims.size() || call.offset > from->dims[*axis])
    return std::nullopt;
  const Sizes strides = strides_of(from->dims);
  return strided(call, *from, call.dims, strides, call.offset * strides[*axis]);
}

/// Writes `from` into `result`, whose shape is `dims`, with its first element at `corner`.
bool paste(ArrayWriter& result, const Sizes& dims, const Array& from, const Sizes& corner) {
  if (from.dims.size() != dims.size()) return false;
  if (count_of(from.dims) == 0) return true;
  const Sizes strides = strides_of(dims);
  std::int64_t start = 0;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (corner[axis] < 0 || corner[axis] > dims[axis] - from.dims[axis]) return false;
    start += corner[axis] * strides[axis];
  }
  Walk walk{from.dims, strides, start};
  for (std::size_t at = 0, count = count_of(from.dims); at < count; ++at) result.copy(walk.next(), from, at);
  return true;
}

Folded concatenate(const Call& call) {
  const std::optional<std::size_t> axis = axis_in(call.attributes.integer("axis", 1), call.dims.size());
  if (!axis || count_of(call.dims) == 0) return std::nullopt;
  ArrayWriter result{call.type, call.dims};
  Sizes corner(call.dims.size(), 0);
  std::size_t filled = 0;
  for (std::size_t at = 0; at < call.inputs.size(); ++at) {
    const Array* const part = call.data(at);
    if (part == nullptr || !paste(result, call.dims, *part, corner)) return std::nullopt;
    filled += count_of(part->dims);
    if (count_of(part->dims) > 0) corner[*axis] += part->dims[*axis];
  }
  return filled == result.count() ? Folded{result.finish()} : std::nullopt;
}

Folded pad(const Call& call) {
  const std::optional<Sizes> pads = call.list(1, "pads");
  const bool is_plain = call.attributes.text("mode", "constant") == "constant" &&
                        call.attributes.number("value", 0) == 0 && call.input(3) == nullptr;
  if (call.data() == nullptr || !pads || pads->size() != 2 * call.dims.size() || !is_plain) return std::nullopt;
  ArrayWriter result{call.type, call.dims};
  if (call.input(2) != nullptr) {
    if (call.data(2) == nullptr || count_of(call.data(2)->dims) != 1) return std::nullopt;
    for (std::size_t at = 0; at < result.count(); ++at) result.copy(at, *call.data(2), 0);
  }
  return paste(result, call.dims, *call.data(), *pads) ? Folded{result.finish()} : std::nullopt;
}

/// The index at `at`, which may count from the end of an axis of `size`.
std::optional<std::size_t> index_at(const Array& indices, std::size_t at, std::int64_t size) {
  return axis_in(schema::integer_at(indices.type, indices.data.span(), at), static_cast<std::size_t>(size));
}

const Array* indices_of(const Call& call) {
  return call.input(1) != nullptr && is_computable_integer(call.input(1)->type) ? call.input(1) : nullptr;
}

Folded gather(const Call& call) {
  const Array* const from = call.data();
  const Array* const indices = indices_of(call);
  const std::optional<std::size_t> axis =
      from == nullptr ? std::nullopt : axis_in(call.attributes.integer("axis", 0), from->dims.size());
  if (indices == nullptr || !axis || count_of(from->dims) == 0) return std::nullopt;
  const std::size_t outer = count_of(std::span{from->dims}.first(*axis));
  const std::size_t inner = count_of(std::span{from->dims}.subspan(*axis + 1));
  const std::size_t picks = count_of(indices->dims);
  ArrayWriter result{call.type, call.dims};
  if (outer * picks * inner != result.count()) return std::nullopt;
  for (std::size_t at = 0; at < outer * picks; ++at) {
    const std::optional<std::size_t> index = index_at(*indices, at % picks, from->dims[*axis]);
    if (!index) return std::nullopt;
    result.copy(at * inner, *from, (at / picks * from->dims[*axis] + *index) * inner, inner);
  }
  return result.finish();
}

Folded gather_elements(const Call& call) {
  const Array* const from = call.data();
  const Array* const indices = indices_of(call);
  const std::optional<std::size_t> axis = axis_in(call.attributes.integer("axis", 0), call.dims.size());
  if (from == nullptr || indices == nullptr || !axis || indices->dims != call.dims ||
      from->dims.size() != call.dims.size())
    return std::nullopt;
  for (std::size_t other = 0; other < call.dims.size(); ++other) {
    if (other != *axis && call.dims[other] > from->dims[other]) return std::nullopt;
  }
  Sizes strides = strides_of(from->dims);
  const std::int64_t step = std::exchange(strides[*axis], 0);
  ArrayWriter result{call.type, call.dims};
  Walk walk{call.dims, strides};
  for (std::size_t at = 0; at < result.count(); ++at) {
    const std::optional<std::size_t> index = index_at(*indices, at, from->dims[*axis]);
    if (!index) return std::nullopt;
    result.copy(at, *from, walk.next() + *index * step);
  }
  return result.finish();
}

Folded scatter_nd(const Call& call) {
  const Array* const from = call.data();
  const Array* const indices = indices_of(call);
  const Array* const updates = call.data(2);
  if (from == nullptr || indices == nullptr || updates == nullptr || from->dims != call.dims || indices->dims.empty())
    return std::nullopt;
  const auto depth = static_cast<std::size_t>(indices->dims.back());
  if (call.attributes.text("reduction", "none") != "none" || depth == 0 || depth > call.dims.size())
    return std::nullopt;
  const std::size_t inner = count_of(std::span{call.dims}.subspan(depth));
  const std::size_t places = count_of(indices->dims) / depth;
  ArrayWriter result{call.type, call.dims};
  if (result.count() == 0 || places * inner != count_of(updates->dims)) return std::nullopt;
  result.copy(0, *from, 0, result.count());
  std::vector<bool> written(result.count() / inner);
  for (std::size_t at = 0; at < places; ++at) {
    std::size_t place = 0;
    for (std::size_t axis = 0; axis < depth; ++axis) {
      const std::optional<std::size_t> index = index_at(*indices, at * depth + axis, call.dims[axis]);
      if (!index) return std::nullopt;
      place = place * call.dims[axis] + *index;
    }
    if (written[place]) return std::nullopt;  // Which of two updates wins is left open.
    written[place] = true;
    result.copy(place * inner, *updates, at * inner, inner);
  }
  return result.finish();
}

Folded where(const Call& call) {
  const Array* const condition = call.input(0);
  if (condition == nullptr || condition->type != ElementType::boolean) return std::nullopt;
  const Folded chosen = broadcast({call.op, call.opset, call.attributes, {}, condition->type, call.dims}, condition);
  const Folded if_true = broadcast(call, call.data(1));
  const Folded if_false = broadcast(call, call.data(2));
  if (!chosen || !if_true || !if_false) return std::nullopt;
  ArrayWriter result{call.type, call.dims};
  for (std::size_t at = 0; at < result.count(); ++at)
    result.copy(at, chosen->data.text()[at] != 0 ? *if_true : *if_false, at);
  return result.finish();
}

Folded triangle(const Call& call) {
  const Array* const from = call.data();
  const std::optional<Sizes> shift = call.input(1) == nullptr ? Sizes{0} : integers_of(*call.input(1));
  if (from == nullptr || from->dims != call.dims || call.dims.size() < 2 || !shift || shift->size() != 1)
    return std::nullopt;
  const bool upper = call.attributes.integer("upper", 1) != 0;
  const std::int64_t columns = call.dims.back();
  const std::int64_t rows = call.dims[call.dims.size() - 2];
  ArrayWriter result{call.type, call.dims};
  for (std::int64_t at = 0; std::cmp_less(at, result.count()); ++at) {
    const std::int64_t diagonal = at % columns - at / columns % rows;
    if (upper ? diagonal >= shift->front() : diagonal <= shift->front()) result.copy(at, *from, at);
  }
  return result.finish();
}

}  // namespace

std::optional<Sizes> permutation(const Attributes& attributes, std::size_t rank) {
  Sizes reversed(rank, 0);
  std::iota(std::reverse_iterator{reversed.end()}, std::reverse_iterator{reversed.begin()}, 0);
  Sizes axes = attributes.integers("perm").value_or(reversed);
  Sizes sorted = axes;
  std::ranges::sort(sorted, std::greater{});
  return sorted == reversed ? std::optional{axes} : std::nullopt;
}

std::span<const NamedKernel> movement_kernels() {
  static constexpr auto kernels = std::to_array<NamedKernel>({
      {"Concat", concatenate},
      {"ConstantOfShape", constant_of_shape},
      {"Expand", expand},
      {"Flatten", reshape},
      {"Gather", gather},
      {"GatherElements", gather_elements},
      {"Identity", reshape},
      {"Pad", pad},
      {"Reshape", reshape},
      {"ScatterND", scatter_nd},
      {"Slice", slice},
      {"Split", split},
      {"Squeeze", reshape},
      {"Tile", tile},
      {"Transpose", transpose},
      {"Trilu", triangle},
      {"Unsqueeze", reshape},
      {"Where", where},
  });
  return kernels;
}

Kernel find_kernel(std::string_view op) {
  for (const std::span<const NamedKernel> kernels : {movement_kernels(), arithmetic_kernels()}) {
    if (const auto found = std::ranges::find(kernels, op, &NamedKernel::op); found != kernels.end()) return found->run;
  }
  return nullptr;
}

}  // namespace onnxlens::edit::fold
