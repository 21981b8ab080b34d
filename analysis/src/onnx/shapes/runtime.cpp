// The fused and quantized operators of com.microsoft, apart from attention and matrix products.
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

void bitmask_dropout(Op& op) {
  op.set(0, op.shape(0));
  op.out(1).type = ElementType::uint32;
}

/// Every output is like the second input.
void like_second(Op& op) {
  for (std::size_t at = 0; at < op.output_count(); ++at) {
    op.out(at).type = op.type(1);
    op.set(at, op.shape(1));
  }
}

void rotate_query_and_key(Op& op) {
  like_second(op);
  op.set(1, op.shape(3));
}

void multiply_integers(Op& op) {
  op.out().type = ElementType::int32;
  op.set(0, broadcast_shapes(op, op.shape(0), op.shape(2), 0, 2));
}

void change_order(Op& op) {
  op.out().type = op.name() == "QuantizeWithOrder" ? ElementType::int8 : op.element_type("to");
  same_shape(op);
}

/// Gives the bytes, and the input's shape and strides.
void to_block_floats(Op& op) {
  op.out(0).type = ElementType::uint8;
  op.set_unknown_sizes(0, 1);
  for (const std::size_t at : {1, 2}) {
    op.out(at).type = ElementType::int64;
    op.set(at, {op.shape(0).is_known() ? std::ssize(op.shape(0)) : Dim{}});
  }
}

void from_block_floats(Op& op) {
  op.out().type = op.element_type("dtype", ElementType::float32);
  op.set(0, op.operand(1));
}

void all_finite(Op& op) {
  op.out().type = ElementType::boolean;
  op.set_unknown_sizes(0, 0);
}

void murmur_hash(Op& op) {
  op.out().type = op.flag("positive", true) ? ElementType::uint32 : ElementType::int32;
  same_shape(op);
}

}  // namespace

std::span<const Rule> runtime_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"BiasAdd BiasGelu BiasSoftmax EngramGate FastGelu GatedAdd GatedRMSNorm Gelu GroupNorm Inverse "
       "LinearAttentionGate MoE MRotaryEmbedding QLinearLeakyRelu QLinearSigmoid QLinearSoftmax QMoE QOrderedGelu "
       "QOrderedLayerNormalization QuickGelu RotaryEmbedding SampleOp SkipGroupNorm Trilu",
       same_shape, 1, microsoft},
      {"BiasDropout", bias_dropout, 1, microsoft},
      {"BitmaskDropout BitmaskBiasDropout", bitmask_dropout, 1, microsoft},
      {"NGramRepeatBlock", like_second, 1, microsoft},
      {"GemmaRotaryEmbedding", rotate_query_and_key, 1, microsoft},
      {"ComplexMul ComplexMulConj", [](Op& op) { op.set(0, broadcast_shapes(op, op.shape(0), op.shape(1))); }, 1,
       microsoft},
      {"MulInteger", multiply_integers, 1, microsoft},
      {"QuantizeWithOrder DequantizeWithOrder", change_order, 1, microsoft},
      {"QuantizeBFP", to_block_floats, 1, microsoft},
      {"DequantizeBFP", from_block_floats, 1, microsoft},
      {"IsAllFinite", all_finite, 1, microsoft},
      {"BiasSplitGelu", [](Op& op) { op.set(0, with_size(op, op.shape(0), -1, floor_div(op.dim(0, -1), 2))); }, 1,
       microsoft},
      {"SkipLayerNormalization SkipSimplifiedLayerNormalization", skip_norm, 1, microsoft},
      {"EmbedLayerNormalization QEmbedLayerNormalization", embed_norm, 1, microsoft},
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
