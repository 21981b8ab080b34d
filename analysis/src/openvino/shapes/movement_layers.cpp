// Layers that rearrange, join or pick elements.
#include <array>

#include "layers.hpp"

namespace onnxlens::analysis::shapes::layers {
namespace {

/// Without the .bin the port still gives the fixed sizes, and a single other one is what is left.
void reshape_layer(Op& op, Infer onnx) {
  if (!op.operand(1).is_known()) return;
  Dims target{op.operand(1)};
  const DimList port = port_of(op, 0).shape;
  for (std::size_t at = 0; at < target.size() && port.size() == target.size(); ++at) {
    if (!target[at].is_known() && port[at].constant_or(0) > 0) target[at] = port[at];
  }
  if (std::ranges::count(target, Dim{}) == 1 && std::ranges::count(target, Dim{-1}) == 0)
    *std::ranges::find(target, Dim{}) = -1;
  Restated{op}
      .number("allowzero", is_set(op, "special_zero") ? 0 : 1)
      .inputs({&op.in(0), integer_list(op, target)})
      .apply(onnx);
}

void transpose_layer(Op& op, Infer onnx) {
  if (const DimList order = op.operand(1); order.is_constant()) Restated{op}.list("perm", order).apply(onnx);
}

void broadcast_layer(Op& op, Infer onnx) {
  const bool is_by_place = choice(op, "mode") == "explicit" || choice(op, "mode") == "pdpd";
  is_by_place ? op.set(0, op.operand(1)) : onnx(op);
}

/// The shorter of the shape and the repeats is filled up with ones in front.
void tile_layer(Op& op, Infer onnx) {
  if (!op.shape(0).is_known() || !op.operand(1).is_known()) return;
  const std::size_t rank = std::max(op.shape(0).size(), op.operand(1).size());
  const auto filled = [&](DimList list) {
    Dims dims(rank - list.size(), 1);
    dims.append(list);
    return dims;
  };
  const Fact* const data = op.tensor(op.type(0), op.intern(filled(op.shape(0))), op.in(0).value);
  Restated{op}.inputs({data, integer_list(op, filled(op.operand(1)))}).apply(onnx);
}

void pad_layer(Op& op, Infer onnx) {
  Dims pads{op.operand(1)};
  pads.append(op.operand(2));
  if (pads.size() == 2 * op.shape(0).size()) Restated{op}.inputs({&op.in(0), integer_list(op, pads)}).apply(onnx);
}

void split_layer(Op& op, Infer onnx) {
  if (const std::optional<std::int64_t> axis = op.scalar(1).constant())
    Restated{op}.number("axis", *axis).inputs({&op.in(0)}).apply(onnx);
}

void variadic_split(Op& op, Infer onnx) {
  const std::optional<std::int64_t> axis = op.scalar(1).constant();
  Dims lengths{op.operand(2)};
  if (!axis || lengths.empty()) return;
  if (Dim* const rest = std::ranges::find(lengths, Dim{-1}); rest != lengths.end()) {
    *rest = 0;
    *rest = op.dim(0, *axis) - combine(DimKind::sum, lengths);
  }
  Restated{op}.number("axis", *axis).inputs({&op.in(0), integer_list(op, lengths)}).apply(onnx);
}

/// Without the .bin: the only axis of a Gather that leaves the fixed sizes where the port has them.
std::optional<std::int64_t> axis_by_port(const Op& op) {
  const DimList data = op.shape(0);
  if (data.size() == 1) return 0;
  const DimList port = port_of(op, 0).shape;
  if (op.integer("batch_dims", 0) != 0 || port.size() + 1 != data.size() + op.shape(1).size()) return std::nullopt;
  const auto fits = [](Dim size, Dim stated) { return !size.is_constant() || size == stated; };
  std::optional<std::int64_t> found;
  for (std::size_t axis = 0; axis < data.size(); ++axis) {
    const std::size_t after = data.size() - axis - 1;
    if (!std::ranges::equal(data.first(axis), port.first(axis), fits) ||
        !std::ranges::equal(data.last(after), port.last(after), fits))
      continue;
    if (found) return std::nullopt;
    found = static_cast<std::int64_t>(axis);
  }
  return found;
}

void gather_layer(Op& op, Infer onnx) {
  const std::optional<std::int64_t> axis = op.scalar(2).is_constant() ? op.scalar(2).constant() : axis_by_port(op);
  const DimList data = op.shape(0);
  const DimList indices = op.shape(1);
  if (!axis || !data.is_known() || !indices.is_known()) return;
  const std::int64_t batch = op.integer("batch_dims", 0);
  // Unlike in ONNX, an index may be out of range, so only that of a list of sizes says anything.
  if (batch == 0 && op.in(0).value.is_known()) return Restated{op}.number("axis", *axis).apply(onnx);
  const auto shared = static_cast<std::size_t>(batch) + (batch < 0 ? indices.size() : 0);
  if (shared > indices.size()) return;
  op.stand_in(1, op.intern(indices.subspan(shared)));
  onnx::gather_shape(op, *axis);
}

/// Before opset 8 the batch axes become one.
void gather_nd_layer(Op& op, Infer onnx) {
  if (opset_of(op) >= 8 || op.integer("batch_dims", 0) <= 1) onnx(op);
}

/// The steps come before the axes.
void slice_layer(Op& op, Infer onnx) {
  Restated{op}.inputs({&op.in(0), &op.in(1), &op.in(2), op.has(4) ? &op.in(4) : nullptr, &op.in(3)}).apply(onnx);
}

/// numpy's indexing: a Slice, and then axes that are dropped or added.
void strided_slice(Op& op, Infer onnx) {
  const DimList begins = op.operand(1);
  const DimList ends = op.operand(2);
  const DimList strides = op.has(3) ? op.operand(3) : op.intern(Dims(begins.size(), 1));
  const std::array masks{op.list("begin_mask"), op.list("end_mask"), op.list("new_axis_mask"),
                         op.list("shrink_axis_mask"), op.list("ellipsis_mask")};
  const auto& [from_start, to_end, adds, drops, skips] = masks;
  const std::int64_t rank = std::ssize(op.shape(0));
  if (!op.shape(0).is_known() || !begins.is_known()) return;

  Dims starts;
  Dims stops;
  Dims axes;
  Dims steps;
  Integers kept;  // For each axis of the output, the input's; -1 for a new one.
  std::int64_t axis = 0;
  for (std::int64_t at = 0; at < std::ssize(begins); ++at) {
    if (skips.at(at) == 1) {
      std::int64_t later = 0;
      for (std::int64_t next = at + 1; next < std::ssize(begins); ++next) later += adds.at(next) == 1 ? 0 : 1;
      while (axis < rank - later) kept.push_back(axis++);
    } else if (adds.at(at) == 1) {
      kept.push_back(-1);
    } else {
      const bool is_dropped = drops.at(at) == 1;
      const Dim step = is_dropped ? 1 : strides.at(at);
      const bool is_backward = step.constant_or(1) < 0;
      const Dim start = from_start.at(at) != 1 ? begins.at(at) : is_backward ? -1 : 0;
      const Dim stop = to_end.at(at) != 1 ? ends.at(at) : is_backward ? -no_high : no_high;
      starts.push_back(start);
      stops.push_back(!is_dropped ? stop : start == -1 ? no_high : start + 1);
      steps.push_back(step);
      axes.push_back(axis);
      if (!is_dropped) kept.push_back(axis);
      ++axis;
    }
  }
  while (axis < rank) kept.push_back(axis++);
  if (axis > rank) return;
  Restated{op}
      .inputs({&op.in(0), integer_list(op, starts), integer_list(op, stops), integer_list(op, axes),
               integer_list(op, steps)})
      .apply(onnx);
  const Fact sliced = op.out();
  Dims dims;
  for (const std::int64_t from : kept) dims.push_back(from < 0 ? 1 : sliced.shape.at(from));
  op.out().value = {};
  op.set(0, dims);
  if (sliced.value.is_known()) op.set_value(sliced.value);
}

/// From opset 15, and in practice before, an axis whose size is not 1 stays.
void squeeze_layer(Op& op, Infer onnx) {
  const DimList axes = op.has(1) ? op.operand(1) : op.intern({});
  const DimList port = port_of(op, 0).shape;
  if (!port.is_known() || axes.empty() || port.size() + axes.size() == op.shape(0).size()) onnx(op);
}

/// More than there are gives all that there are.
void top_k_layer(Op& op, Infer /*onnx*/) {
  const std::int64_t axis = op.integer("axis", -1);
  op.set(0, onnx::with_size(op, op.shape(0), axis, min(op.scalar(1), op.dim(0, axis))));
  op.set(1, op.out(0).shape);
}

void by_blocks(Op& op, Infer onnx) {
  if (op.shape(0).size() == 4) Restated{op}.number("blocksize", op.integer("block_size", 1)).apply(onnx);
}

}  // namespace

std::span<const LayerRule> movement_layers() {
  static constexpr auto rules = std::to_array<LayerRule>({
      {"Reshape", reshape_layer, "Reshape"},
      {"Squeeze", squeeze_layer, "Squeeze"},
      {"Unsqueeze", nullptr, "Unsqueeze"},
      {"Transpose", transpose_layer, "Transpose"},
      {"Concat", nullptr, "Concat"},
      {"Broadcast", broadcast_layer, "Expand"},
      {"Tile", tile_layer, "Tile"},
      {"Pad", pad_layer, "Pad"},
      {"Split", split_layer, "Split"},
      {"VariadicSplit", variadic_split, "Split"},
      {"Gather", gather_layer, "Gather"},
      {"GatherND", gather_nd_layer, "GatherND"},
      {"GatherElements", nullptr, "GatherElements"},
      {"OneHot", nullptr, "OneHot"},
      {"Slice", slice_layer, "Slice"},
      {"StridedSlice", strided_slice, "Slice"},
      {"TopK", top_k_layer},
      {"DepthToSpace", by_blocks, "DepthToSpace"},
      {"SpaceToDepth", by_blocks, "SpaceToDepth"},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::layers
