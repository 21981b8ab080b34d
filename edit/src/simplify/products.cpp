// What a matrix product can take over from its neighbours.
#include "passes.hpp"

namespace onnxlens::edit::passes {

bool fuse_matmul_add_into_gemm(Rewriter& rewriter, NodeId node) {
  Draft& draft = rewriter.draft;
  if (!rewriter.is(node, {"Add"}) || rewriter.opset(node) < 7) return false;
  for (std::size_t side = 0; side < 2; ++side) {
    const NodeId product = rewriter.sole_producer(node, side, {"MatMul"});
    const ValueId bias_id = draft.input(node, 1 - side);
    if (!exists(product) || rewriter.rank(draft.input(product)) != 2 || rewriter.rank(draft.input(product, 1)) != 2)
      continue;
    // Runtimes have Gemm for fewer types than MatMul, and it broadcasts the bias only.
    const analysis::Fact& result = rewriter.fact(draft.output(product));
    const analysis::Fact& bias = rewriter.fact(bias_id);
    if (!is_computable_float(result.type) || result.type == ElementType::bfloat16 ||
        rewriter.rank(bias_id).value_or(3) > 2)
      continue;
    const auto fits = [&](std::int64_t axis) {
      return -axis > std::ssize(bias.shape) || bias.shape.at(axis) == analysis::Dim{1} ||
             same_dim(bias.shape.at(axis), result.shape.at(axis));
    };
    if (!fits(-1) || !fits(-2)) continue;
    rewriter.become(node, product, {draft.input(product), draft.input(product, 1), bias_id});
    draft.nodes[node].op = "Gemm";
    return true;
  }
  return false;
}

bool fuse_transpose_into_gemm(Rewriter& rewriter, NodeId node) {
  for (std::size_t side = 0; side < 2 && rewriter.is(node, {"Gemm"}); ++side) {
    const NodeId transpose = rewriter.sole_producer(node, side, {"Transpose"});
    if (!exists(transpose) || rewriter.attributes(transpose).integers("perm").value_or(Sizes{1, 0}) != Sizes{1, 0})
      continue;
    const std::string_view flag = side == 0 ? "transA" : "transB";
    rewriter.draft.set_attribute(node, {flag, rewriter.attributes(node).integer(flag, 0) == 0 ? 1 : 0});
    rewriter.set_input(node, side, rewriter.draft.input(transpose));
    return true;
  }
  return false;
}

}  // namespace onnxlens::edit::passes
