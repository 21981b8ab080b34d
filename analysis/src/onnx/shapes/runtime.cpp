// The fused and quantized operators of com.microsoft, apart from attention.
#include <algorithm>
#include <array>

#include "rules.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

/// Applies a rule to a first input whose channels come last.
template <class Apply>
void with_channels_last(Op& op, bool are_last, Apply apply) {
  if (!are_last) return apply(op);
  if (op.shape(0).size() < 3) return;
  op.stand_in(0, with_new_axis(op, without_axis(op, op.shape(0), -1), 1, op.dim(0, -1)));
  apply(op);
  const DimList result = op.out().shape;
  op.set(0, with_new_axis(op, without_axis(op, result, 1), -1, result.at(1)));
}

void quantized_convolution(Op& op) {
  op.out().type = op.type(7);
  with_channels_last(op, op.flag("channels_last"), [](Op& inner) { convolution(inner, 3); });
}

void channels_last_convolution(Op& op) {
  // The fused form keeps its weight in the order of Conv.
  if (op.name() == "NhwcConv") op.stand_in(1, with_new_axis(op, without_axis(op, op.shape(1), -1), 1, op.dim(1, -1)));
  with_channels_last(op, true, [](Op& inner) { convolution(inner, 1); });
}

void skip_norm(Op& op) {
  same_shape(op);
  for (const std::size_t at : {1, 2}) {
    op.out(at).type = ElementType::float32;
    op.set(at, with_size(op, op.shape(0), -1, 1));
  }
}

void embed_norm(Op& op) {
  if (op.name() == "EmbedLayerNormalization") op.out(0).type = op.out(2).type = op.type(2);
  if (op.name() == "QEmbedLayerNormalization") op.out(0).type = ElementType::float32;
  op.out(1).type = ElementType::int32;
  op.set(0, {op.dim(0, 0), op.dim(0, 1), op.dim(2, 1)});
  op.set(1, {op.dim(0, 0)});
  op.set(2, op.out(0).shape);
}

void packed_product(Op& op) {
  if (!op.flag("transB", true)) {
    op.agree(op.dim(0, -1), op.size("N"), "the last size of {} is not N");
    return op.set(0, with_size(op, op.shape(0), -1, op.size("K")));
  }
  op.agree(op.dim(0, -1), op.size("K"), "the last size of {} is not K");
  op.set(0, with_size(op, op.shape(0), -1, op.size("N")));
}

void plain_product(Op& op) { matrix_product(op, op.shape(0), op.shape(1)); }

void fused_product(Op& op) {
  const auto arranged = [&](std::size_t at, std::string_view transposed, std::string_view batch_transposed) {
    Dims dims{op.shape(at)};
    if (dims.size() < 2) return op.shape(at);
    if (op.flag(batch_transposed)) std::rotate(dims.begin(), dims.begin() + 1, dims.end() - 1);
    if (op.flag(transposed)) std::swap(dims[dims.size() - 2], dims.back());
    return op.intern(dims);
  };
  matrix_product(op, arranged(0, "transA", "transBatchA"), arranged(1, "transB", "transBatchB"));
}

void scaled_integer_product(Op& op) {
  op.out().type = op.type(2);
  plain_product(op);
}

void quantized_general_product(Op& op) {
  op.out().type = op.has(8) ? op.type(8) : ElementType::float32;
  general_product(op, 3);
}

void float8_product(Op& op) {
  op.out().type = op.element_type("dtype", ElementType::float32);
  general_product(op, 1);
}

void wide_integer_product(Op& op) {
  const bool is_unsigned = op.type(0) == ElementType::uint16 && op.type(1) == ElementType::uint16;
  op.out().type = is_unsigned ? ElementType::uint32 : ElementType::int32;
  plain_product(op);
}

void quantized_concat(Op& op) {
  op.out().type = op.type(1);
  concatenate(op, 2, 3);
}

void quantized_where(Op& op) {
  op.out().type = op.type(1);
  op.set(0, broadcast_shapes(op, broadcast_shapes(op, op.shape(0), op.shape(1)), op.shape(4), 1, 4));
}

void gather_blocks(Op& op) {
  op.out().type = op.type(2);
  // Bytes hold several narrow elements, along the last axis.
  if (op.type(0) == ElementType::uint8)
    op.stand_in(0, with_size(op, op.shape(0), -1, op.dim(0, -1) * floor_div(8, op.integer("bits", 4))));
  gather_shape(op, op.integer("gather_axis", 0));
}

void bias_dropout(Op& op) {
  same_shape(op);
  op.out(1).type = ElementType::boolean;
}

void murmur_hash(Op& op) {
  op.out().type = op.flag("positive", true) ? ElementType::uint32 : ElementType::int32;
  same_shape(op);
}

}  // namespace

std::span<const Rule> runtime_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"BiasAdd BiasGelu BiasSoftmax FastGelu Gelu GroupNorm Inverse MoE QLinearLeakyRelu QLinearSigmoid "
       "QLinearSoftmax QMoE QuickGelu RotaryEmbedding SkipGroupNorm Trilu",
       same_shape, 1, microsoft},
      {"BiasDropout", bias_dropout, 1, microsoft},
      {"BiasSplitGelu", [](Op& op) { op.set(0, with_size(op, op.shape(0), -1, floor_div(op.dim(0, -1), 2))); }, 1,
       microsoft},
      {"SkipLayerNormalization SkipSimplifiedLayerNormalization", skip_norm, 1, microsoft},
      {"EmbedLayerNormalization QEmbedLayerNormalization", embed_norm, 1, microsoft},
      {"MatMulNBits MatMulBnb4", packed_product, 1, microsoft},
      {"DynamicQuantizeMatMul GemmFastGelu", plain_product, 1, microsoft},
      {"FusedMatMul FusedMatMulActivation TransposeMatMul", fused_product, 1, microsoft},
      {"MatMulIntegerToFloat", scaled_integer_product, 1, microsoft},
      {"FusedGemm", [](Op& op) { general_product(op, 1); }, 1, microsoft},
      {"GemmFloat8", float8_product, 1, microsoft},
      {"MatMulInteger16", wide_integer_product, 1, microsoft},
      {"QGemm", quantized_general_product, 1, microsoft},
      {"CDist",
       [](Op& op) {
         op.set(0, {op.dim(0, 0), op.dim(1, 0)});
       },
       1, microsoft},
      {"FusedConv", [](Op& op) { convolution(op, 1); }, 1, microsoft},
      {"NhwcConv NhwcFusedConv", channels_last_convolution, 1, microsoft},
      {"QLinearConv", quantized_convolution, 1, microsoft},
      {"NhwcMaxPool", [](Op& op) { with_channels_last(op, true, pool); }, 1, microsoft},
      {"QLinearAveragePool", [](Op& op) { with_channels_last(op, op.flag("channels_last"), pool); }, 1, microsoft},
      {"QLinearGlobalAveragePool", [](Op& op) { with_channels_last(op, op.flag("channels_last"), global_pool); }, 1,
       microsoft},
      {"QLinearAdd QLinearMul", [](Op& op) { op.set(0, broadcast_shapes(op, op.shape(0), op.shape(3), 0, 3)); }, 1,
       microsoft},
      {"QLinearConcat", quantized_concat, 1, microsoft},
      {"QLinearWhere", quantized_where, 1, microsoft},
      {"GatherBlockQuantized", gather_blocks, 1, microsoft},
      {"AttnLSTM DynamicQuantizeLSTM", recurrent, 1, microsoft},
      {"MurmurHash3", murmur_hash, 1, microsoft},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
