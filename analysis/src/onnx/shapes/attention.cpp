// Attention, in the standard's forms and in ONNX Runtime's.
#include <array>

#include "rules.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

/// A query, key or value, whose heads have an axis of their own or lie side by side in the last.
struct Heads {
  Heads(const Op& op, std::size_t at, Dim heads) {
    const DimList shape = op.shape(at);
    if (shape.size() != 3 && shape.size() != 4) return;
    count = shape.size() == 4 ? shape[1] : heads;
    length = shape.at(-2);
    width = shape.size() == 4 ? shape[3] : floor_div(shape[2], heads);
  }

  Dim count;
  Dim length;
  Dim width;
};

Dim past_length(const Op& op, std::size_t at) { return op.has(at) ? op.dim(at, -2) : 0; }

void standard_attention(Op& op) {
  const Dim batch = op.dim(0, 0);
  const Heads query{op, 0, op.size("q_num_heads")};
  const Heads key{op, 1, op.size("kv_num_heads")};
  const Heads value{op, 2, op.size("kv_num_heads")};
  const Dim total = past_length(op, 4) + key.length;
  op.set(0, with_size(op, op.shape(0), -1, op.shape(0).size() == 3 ? query.count * value.width : value.width));
  op.set(1, {batch, key.count, total, key.width});
  op.set(2, {batch, value.count, total, value.width});
  op.set(3, {batch, query.count, query.length, total});
}

void linear_attention(Op& op) {
  const Heads key{op, 1, op.size("kv_num_heads")};
  const Heads value{op, 2, op.size("kv_num_heads")};
  op.set(0, {op.dim(0, 0), op.dim(0, 1), max(op.size("q_num_heads"), value.count) * value.width});
  op.out(1).type = op.type(op.has(3) ? 3 : 0);
  op.set(1, {op.dim(0, 0), key.count, key.width, value.width});
  if (op.flag("state_window")) op.set(1, with_new_axis(op, op.out(1).shape, 0, op.size("state_window")));
}

/// The heads have an axis of their own, after one for the tokens or two for the batch and the sequence.
void gated_delta_net(Op& op) {
  const Dim heads = op.dim(2, -2);
  const Dim key_width = op.dim(1, -1);
  const Dim value_width = op.dim(2, -1);
  const Dim batch = op.has(3) ? op.dim(3, 0) - 1 : op.shape(0).size() == 4 ? op.dim(0, 0) : op.dim(6, 0);
  op.set(0, op.shape(2));
  op.out(1).type = op.out(2).type = ElementType::float32;
  op.set(1, {batch, heads, value_width, key_width});
  const Dim one_update = heads + op.dim(1, -2) * key_width + heads * value_width;
  op.set(2, {batch, one_update * op.integer("state_update_capacity", 0)});
}

/// With the projections inside; the past is at `past`.
void projected_attention(Op& op, std::size_t past) {
  const DimList sizes = op.list("qkv_hidden_sizes");
  const Dim width = sizes.empty() ? floor_div(simpler(op.dim(1, 1), op.dim(2, 0)), 3) : sizes.at(2);
  op.set(0, with_size(op, op.shape(0), -1, width));
  if (op.flag("past_present_share_buffer")) return op.set(1, op.shape(past));
  const Dim heads = op.size("num_heads");
  op.set(1, {2, op.dim(0, 0), heads, past_length(op, past) + op.dim(0, 1), floor_div(width, heads)});
}

void quantized_attention(Op& op) {
  op.out(0).type = op.out(1).type = op.type(2);
  projected_attention(op, 8);
}

void multi_head_attention(Op& op) {
  const Dim batch = op.dim(0, 0);
  const Dim heads = op.size("num_heads");
  if (op.shape(0).size() == 5) return op.set(0, {batch, op.dim(0, 1), op.dim(0, 2) * op.dim(0, 4)});
  if (op.shape(1).size() == 5) return op.set(0, op.shape(0));
  const Heads key{op, 1, heads};
  const Heads value{op, 2, heads};
  op.set(0, {batch, op.dim(0, 1), heads * value.width});
  // With its length given, the past is a buffer that the present shares.
  const Dim total = op.has(8) ? op.dim(6, 2) : past_length(op, 6) + key.length;
  op.set(1, {batch, heads, total, key.width});
  op.set(2, {batch, heads, total, value.width});
  op.out(3).type = ElementType::undefined;
  op.set(3, {batch, heads, op.dim(0, 1), op.has(8) ? Dim{} : total});
}

/// Without a key, the query holds the heads of the key and the value too.
Dim grouped_head_width(Op& op) {
  const Dim heads = op.size("num_heads");
  return floor_div(op.dim(0, -1), op.has(1) ? heads : heads + op.size("kv_num_heads") * 2);
}

/// The caches, which are the inputs 3 and 4, are written in place.
void keep_caches(Op& op) {
  for (const std::size_t at : {1, 2}) {
    op.out(at).type = op.type(2 + at);
    op.set(at, op.shape(2 + at));
  }
}

void group_query_attention(Op& op) {
  const Dim heads = op.size("num_heads");
  const Dim kv_heads = op.size("kv_num_heads");
  const Dim width = grouped_head_width(op);
  op.set(0, {op.dim(0, 0), op.dim(0, 1), heads * width});
  const Dim total = op.scalar(6);
  op.set(3, {op.dim(0, 0), heads, op.dim(0, 1), total});
  if (op.flag("sliding_window_cache")) return keep_caches(op);
  // The past may be a buffer that is longer than the total, and then the present is as long.
  Dim length = max(past_length(op, 3), total);
  if (!length.is_known() && op.in(6).from_data) length = op.data_size();
  for (const std::size_t at : {1, 2}) {
    if (op.has(2 + at)) op.out(at).type = op.type(2 + at);
    op.set(at, {op.dim(0, 0), kv_heads, length, op.has(2 + at) ? simpler(op.dim(2 + at, 3), width) : width});
    if (op.integer("kv_cache_bit_width", 8) == 4) op.set(at, with_size(op, op.out(at).shape, 3, op.dim(2 + at, 3)));
  }
}

void sparse_attention(Op& op) {
  op.set(0, {op.dim(0, 0), op.dim(0, 1), op.size("num_heads") * grouped_head_width(op)});
  keep_caches(op);
}

void paged_attention(Op& op) {
  // A cache of bytes holds two elements in each.
  const Dim key_width = op.type(3) == ElementType::uint8 ? grouped_head_width(op) : op.dim(3, -1);
  op.set(0, {op.dim(0, 0), op.size("num_heads") * (op.flag("v_head_size") ? op.size("v_head_size") : key_width)});
  keep_caches(op);
}

void packed_multi_head_attention(Op& op) {
  op.set(0, {op.dim(0, 0), op.shape(0).size() == 4 ? op.dim(0, 1) * op.dim(0, 3) : op.dim(2, 1)});
}

void masked_decoder_attention(Op& op) {
  if (op.has(1)) op.set(0, op.shape(0));
  op.out(3).type = ElementType::undefined;
  if (!op.flag("past_present_share_buffer")) return;
  op.set(1, op.shape(5));
  op.set(2, op.shape(6));
}

void remove_padding(Op& op) {
  op.set(0, {op.data_size(), op.dim(0, 2)});
  op.set(1, {op.dim(0, 0), op.dim(0, 1)});
  op.set(2, {op.dim(0, 0) + 1});
  op.set(3, {1});
  op.out(1).type = op.out(2).type = op.out(3).type = ElementType::int32;
}

}  // namespace

std::span<const Rule> attention_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"Attention", standard_attention},
      {"LinearAttention", linear_attention},
      {"LinearAttention", linear_attention, 1, microsoft},
      {"Attention DecoderMaskedSelfAttention PackedAttention", [](Op& op) { projected_attention(op, 4); }, 1,
       microsoft},
      {"GatedDeltaNet", gated_delta_net, 1, microsoft},
      {"QOrderedAttention", [](Op& op) { op.set(0, with_size(op, op.shape(0), -1, op.dim(7, 1))); }, 1, microsoft},
      {"QAttention", quantized_attention, 1, microsoft},
      {"MultiHeadAttention", multi_head_attention, 1, microsoft},
      {"GroupQueryAttention", group_query_attention, 1, microsoft},
      {"SparseAttention", sparse_attention, 1, microsoft},
      {"PagedAttention", paged_attention, 1, microsoft},
      {"PackedMultiHeadAttention", packed_multi_head_attention, 1, microsoft},
      {"DecoderMaskedMultiHeadAttention", masked_decoder_attention, 1, microsoft},
      {"DecoderAttention LongformerAttention QOrderedLongformerAttention", [](Op& op) { op.set(0, op.shape(0)); }, 1,
       microsoft},
      {"RemovePadding", remove_padding, 1, microsoft},
      {"RestorePadding",
       [](Op& op) {
         op.set(0, {op.dim(1, 0), op.dim(1, 1), op.dim(0, 1)});
       },
       1, microsoft},
      {"RelativePositionBias",
       [](Op& op) {
         op.set(0, {1, op.dim(0, 1), op.scalar(1), op.scalar(2)});
       },
       1, microsoft},
      {"GatedRelativePositionBias",
       [](Op& op) { op.set(0, with_size(op, op.shape(2), 0, op.has(6) ? op.dim(6, 0) : op.dim(0, 0))); }, 1, microsoft},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
