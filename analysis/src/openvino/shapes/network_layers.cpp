// Convolutions, pools, products and recurrent layers.
#include <array>

#include "layers.hpp"

namespace onnxlens::analysis::shapes::layers {
namespace {

/// With `rounds_up`, the end is padded so that a last, partial window counts.
Restated padded(Op& op, bool rounds_up = false) {
  const std::string automatic = choice(op, "auto_pad");
  const DimList strides = op.list("strides");
  const auto given = [&](std::string_view name, std::int64_t axis) {
    return automatic == "valid" ? 0 : op.list(name).at(axis);
  };
  Dims pads(2 * strides.size(), 0);
  for (std::int64_t axis = 0; axis < std::min<std::int64_t>(std::ssize(strides), 8); ++axis) {
    pads[axis] = given("pads_begin", axis).constant_or(0);
    pads[axis + strides.size()] = Dim{given("pads_end", axis).constant_or(0)} + (rounds_up ? strides[axis] - 1 : 0);
  }
  Restated restated{op};
  restated.list("pads", pads).text("auto_pad", automatic.starts_with("same") ? "SAME_UPPER" : "NOTSET");
  return restated;
}

/// ONNX joins the axis of the groups with the next.
std::int64_t ungroup_weight(Op& op) {
  const DimList weight = op.shape(1);
  if (!op.name().starts_with("Group")) return 1;
  if (weight.size() < 4 || !weight[0].is_constant()) return 0;
  Dims dims{weight.subspan(1)};
  dims[0] = dims[0] * weight[0];
  op.stand_in(1, op.intern(dims));
  return weight[0].constant_or(0);
}

void convolution_layer(Op& op, Infer onnx) {
  if (const std::int64_t groups = ungroup_weight(op); groups > 0) padded(op).number("group", groups).apply(onnx);
}

void backprop_layer(Op& op, Infer onnx) {
  const std::int64_t groups = ungroup_weight(op);
  if (groups <= 0) return;
  if (op.has(2)) {
    Dims dims{op.dim(0, 0), op.dim(1, 1) * groups};
    dims.append(op.operand(2));
    if (op.operand(2).is_known()) op.set(0, dims);
  } else {
    // With no output shape to pad to, "same" pads nothing.
    Restated restated =
        choice(op, "auto_pad").starts_with("same") ? Restated{op}.text("auto_pad", "VALID") : padded(op);
    restated.number("group", groups).apply(onnx);
  }
}

void pool_layer(Op& op, Infer onnx) {
  const std::string rounding = choice(op, "rounding_type");
  Restated restated = padded(op, rounding == "ceil");
  // ONNX's runtimes differ on a dilated window that keeps the size; here the dilation does not matter.
  const bool keeps_size = choice(op, "auto_pad").starts_with("same");
  if (keeps_size) restated.list("dilations", {});
  restated.list("kernel_shape", op.list("kernel")).number("ceil_mode", rounding == "ceil_torch" ? 1 : 0).apply(onnx);
  if (!keeps_size || rounding != "ceil" || op.out().shape.size() != op.list("kernel").size() + 2) return;
  // A window that is shorter than its stride leaves a rest, which is rounded up too.
  Dims dims{op.out().shape};
  for (std::int64_t axis = 0; axis + 2 < std::ssize(dims); ++axis) {
    const Dim stride = op.list("strides").at(axis);
    const Dim extent = (op.list("kernel").at(axis) - 1) * op.list("dilations").at(axis).constant_or(1) + 1;
    if (at_most(1, extent) && !at_most(stride, extent))
      dims[axis + 2] = ceil_div(op.dim(0, axis + 2) - extent, stride) + 1;
  }
  for (std::size_t at = 0; at < op.output_count(); ++at) op.set(at, dims);
}

void adaptive_pool(Op& op, Infer /*onnx*/) {
  if (!op.operand(1).is_known()) return;
  Dims dims{op.dim(0, 0), op.dim(0, 1)};
  dims.append(op.operand(1));
  op.set(0, dims);
  op.set(1, dims);
}

/// OpenVINO adds a little before it rounds down, so that 0.1 × 10 is 1.
Dim scaled_size(Dim size, Dim scale) {
  if (scale.is_constant()) return size * scale;
  if (!size.is_constant() || !scale.real()) return {};
  const float exact = static_cast<float>(size.constant_or(0)) * static_cast<float>(*scale.real()) + 1e-6F;
  return onnx::round_down(Dim::from_real(exact));
}

void interpolate(Op& op, Infer /*onnx*/) {
  const std::int64_t opset = opset_of(op);
  const bool by_scales = choice(op, "shape_calculation_mode") == "scales";
  const std::size_t axes_input = opset >= 11 ? 2 : 3;
  const DimList axes = opset < 4 ? op.list("axes") : op.has(axes_input) ? op.operand(axes_input) : op.intern({});
  const DimList given = op.operand(by_scales && opset < 11 ? 2 : 1);
  if (!op.shape(0).is_known()) return;
  const DimList before = op.list("pads_begin");
  const DimList after = op.list("pads_end");
  Dims dims{op.shape(0)};
  for (std::int64_t at = 0; at < std::ssize(dims); ++at)
    dims[at] = dims[at] + before.at(at).constant_or(0) + after.at(at).constant_or(0);
  if (!axes.is_constant()) return op.set_unknown_sizes(0, dims.size());
  for (std::int64_t at = 0; at < std::ssize(axes.empty() ? op.shape(0) : axes); ++at) {
    const std::optional<std::size_t> axis = op.axis(axes.at(at).constant_or(at), dims.size());
    if (axis) dims[*axis] = by_scales ? scaled_size(dims[*axis], given.at(at)) : given.at(at);
  }
  op.set(0, dims);
}

void product_layer(Op& op, Infer /*onnx*/) {
  const auto operand = [&](std::size_t at, std::string_view flag) {
    if (op.shape(at).size() < 2 || !is_set(op, flag)) return op.shape(at);
    Dims dims{op.shape(at)};
    std::swap(dims[dims.size() - 2], dims.back());
    return op.intern(dims);
  };
  onnx::matrix_product(op, operand(0, "transpose_a"), operand(1, "transpose_b"));
}

void attention_layer(Op& op, Infer /*onnx*/) {
  if (op.shape(0).size() != op.shape(2).size() || op.shape(0).size() < 2) return;
  Dims dims{op.shape(0)};
  // A query that is shared by a batch or by heads takes their number from the values.
  for (std::size_t at = 0; at + 2 < dims.size(); ++at) dims[at] = dims[at] == 1 ? op.shape(2)[at] : dims[at];
  dims.back() = op.dim(2, -1);
  op.set(0, dims);
}

void recurrent_cell(Op& op, Infer /*onnx*/) {
  for (std::size_t at = 0; at < op.output_count(); ++at) op.set(at, {op.dim(0, 0), op.size("hidden_size")});
}

void recurrent_sequence(Op& op, Infer /*onnx*/) {
  const Dim directions = choice(op, "direction") == "bidirectional" ? 2 : 1;
  op.set(0, {op.dim(0, 0), directions, op.dim(0, 1), op.size("hidden_size")});
  for (std::size_t at = 1; at < op.output_count(); ++at) op.set(at, {op.dim(0, 0), directions, op.size("hidden_size")});
}

void grid_sample(Op& op, Infer /*onnx*/) { op.set(0, {op.dim(0, 0), op.dim(0, 1), op.dim(1, 1), op.dim(1, 2)}); }

void region_align(Op& op, Infer /*onnx*/) {
  op.set(0, {op.dim(1, 0), op.dim(0, 1), op.size("pooled_h"), op.size("pooled_w")});
}

}  // namespace

std::span<const LayerRule> network_layers() {
  static constexpr auto rules = std::to_array<LayerRule>({
      {"Convolution GroupConvolution BinaryConvolution", convolution_layer, "Conv"},
      {"ConvolutionBackpropData GroupConvolutionBackpropData", backprop_layer, "ConvTranspose"},
      {"MaxPool AvgPool", pool_layer, "MaxPool"},
      {"AdaptiveAvgPool AdaptiveMaxPool", adaptive_pool},
      {"Interpolate", interpolate},
      {"MatMul", product_layer},
      {"Einsum", nullptr, "Einsum"},
      {"ScaledDotProductAttention", attention_layer},
      {"LSTMCell GRUCell RNNCell", recurrent_cell},
      {"LSTMSequence GRUSequence RNNSequence", recurrent_sequence},
      {"GridSample", grid_sample},
      {"ROIAlign", region_align},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::layers
