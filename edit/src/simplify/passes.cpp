#include "passes.hpp"

#include <array>

namespace onnxlens::edit {
namespace {

template <bool (*rewrite)(Rewriter&, NodeId)>
std::size_t each_node(Rewriter& rewriter) {
  std::size_t count = 0;
  for (const DraftGraph& graph : rewriter.draft.graphs) {
    for (const NodeId node : graph.nodes)
      count += rewriter.draft.nodes[node].is_live && rewrite(rewriter, node) ? 1 : 0;
  }
  return count;
}

// clang-format off
constexpr auto passes_in_order = std::to_array<Pass>({
    {{"eliminate_dead_nodes", "Nodes, weights and functions that no output depends on"}, passes::eliminate_dead_nodes},
    {{"eliminate_identity", "Identity"}, each_node<passes::eliminate_identity>},
    {{"fold_shapes", "Shape arithmetic with a known result, or with the formula of an earlier one"}, passes::fold_shapes, true},
    {{"extract_constant_to_initializer", "Constant nodes become initializers"}, each_node<passes::extract_constant_to_initializer>, true},
    {{"eliminate_if_with_const_cond", "An If that always takes one branch"}, passes::eliminate_if_with_const_cond},
    {{"eliminate_nop_cast", "Cast to the same type"}, each_node<passes::eliminate_nop_cast>},
    {{"eliminate_nop_dropout", "Dropout outside training"}, each_node<passes::eliminate_nop_dropout>},
    {{"eliminate_nop_reshape", "Reshape, Flatten or Squeeze to the same shape"}, each_node<passes::eliminate_nop_reshape>},
    {{"eliminate_nop_expand", "Expand or Tile to the same shape"}, each_node<passes::eliminate_nop_expand>},
    {{"eliminate_nop_slice", "Slice that takes everything"}, each_node<passes::eliminate_nop_slice>},
    {{"eliminate_nop_pad", "Pad by nothing"}, each_node<passes::eliminate_nop_pad>},
    {{"eliminate_nop_concat", "Concat or Split of one part, and empty parts"}, each_node<passes::eliminate_nop_concat>},
    {{"eliminate_nop_arithmetic", "Plus 0, times 1, a settled Where, Relu twice and the like"}, each_node<passes::eliminate_nop_arithmetic>},
    {{"eliminate_nop_transpose", "Transpose that keeps the order"}, each_node<passes::eliminate_nop_transpose>},
    {{"eliminate_duplicate_initializer", "Initializers with the same elements"}, passes::eliminate_duplicate_initializer},
    {{"eliminate_common_subexpression", "Nodes with the same operator, inputs and attributes"}, passes::eliminate_common_subexpression},
    {{"fuse_transpose_into_gemm", "Transpose before Gemm"}, each_node<passes::fuse_transpose_into_gemm>},
    {{"fold_constants", "Operators on constants, as far as the file does not grow"}, passes::fold_constants, true},
    {{"fuse_consecutive_transposes", "Transpose after Transpose"}, each_node<passes::fuse_consecutive_transposes>},
    {{"fuse_consecutive_reshapes", "Chains of Reshape, Flatten, Squeeze and Unsqueeze"}, each_node<passes::fuse_consecutive_reshapes>, true},
    {{"fuse_consecutive_unsqueezes", "Unsqueeze after Unsqueeze"}, each_node<passes::fuse_consecutive_unsqueezes>, true},
    {{"fuse_consecutive_slices", "Slice after Slice, on other axes"}, each_node<passes::fuse_consecutive_slices>, true},
    {{"fuse_consecutive_concats", "Concat inside Concat, on the same axis"}, each_node<passes::fuse_consecutive_concats>},
    {{"fuse_consecutive_casts", "Cast after a Cast that loses nothing"}, each_node<passes::fuse_consecutive_casts>},
    {{"fuse_pad_into_conv", "Pad with zeros before Conv"}, each_node<passes::fuse_pad_into_conv>},
    {{"fuse_add_bias_into_conv", "Add of a constant for each channel after Conv"}, each_node<passes::fuse_add_bias_into_conv>, true},
    {{"fuse_bn_into_conv", "BatchNormalization after Conv or ConvTranspose"}, each_node<passes::fuse_bn_into_conv>, true},
    {{"fuse_mul_into_conv", "Mul by a constant for each channel after Conv"}, each_node<passes::fuse_mul_into_conv>, true},
    {{"fuse_matmul_add_into_gemm", "MatMul of two matrices, then Add"}, each_node<passes::fuse_matmul_add_into_gemm>},
});
// clang-format on

}  // namespace

std::span<const Pass> pass_table() { return passes_in_order; }

std::vector<PassInfo> all_passes() {
  std::vector<PassInfo> infos;
  for (const Pass& pass : passes_in_order) infos.push_back(pass.info);
  return infos;
}

}  // namespace onnxlens::edit
