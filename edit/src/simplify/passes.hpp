#pragma once

#include <cstddef>
#include <onnxlens/edit/simplify.hpp>
#include <span>

#include "rewriter.hpp"

namespace onnxlens::edit {

struct Pass {
  PassInfo info;
  std::size_t (*run)(Rewriter&);
  bool adds_constants = false;
};

/// In the order in which they run.
std::span<const Pass> pass_table();

}  // namespace onnxlens::edit

// A pass over one node returns whether it rewrote it; one over the whole draft, how many rewrites it made.
// A pattern is matched at its last node, which is changed in place; what that leaves unused goes away.
namespace onnxlens::edit::passes {

// no_ops.cpp
bool eliminate_identity(Rewriter& rewriter, NodeId node);
bool eliminate_nop_transpose(Rewriter& rewriter, NodeId node);
bool eliminate_nop_cast(Rewriter& rewriter, NodeId node);
bool eliminate_nop_dropout(Rewriter& rewriter, NodeId node);
bool eliminate_nop_reshape(Rewriter& rewriter, NodeId node);
bool eliminate_nop_expand(Rewriter& rewriter, NodeId node);
bool eliminate_nop_slice(Rewriter& rewriter, NodeId node);
bool eliminate_nop_pad(Rewriter& rewriter, NodeId node);
bool eliminate_nop_concat(Rewriter& rewriter, NodeId node);
bool eliminate_nop_arithmetic(Rewriter& rewriter, NodeId node);

// chains.cpp
bool fuse_consecutive_transposes(Rewriter& rewriter, NodeId node);
bool fuse_consecutive_reshapes(Rewriter& rewriter, NodeId node);
bool fuse_consecutive_unsqueezes(Rewriter& rewriter, NodeId node);
bool fuse_consecutive_slices(Rewriter& rewriter, NodeId node);
bool fuse_consecutive_concats(Rewriter& rewriter, NodeId node);
bool fuse_consecutive_casts(Rewriter& rewriter, NodeId node);

// convolutions.cpp
bool fuse_bn_into_conv(Rewriter& rewriter, NodeId node);
bool fuse_add_bias_into_conv(Rewriter& rewriter, NodeId node);
bool fuse_mul_into_conv(Rewriter& rewriter, NodeId node);
bool fuse_pad_into_conv(Rewriter& rewriter, NodeId node);

// products.cpp
bool fuse_matmul_add_into_gemm(Rewriter& rewriter, NodeId node);
bool fuse_transpose_into_gemm(Rewriter& rewriter, NodeId node);

// shape_arithmetic.cpp
std::size_t fold_shapes(Rewriter& rewriter);
/// A constant that makes a Reshape of `from` give what `node` gives, whatever the dynamic sizes.
std::optional<Sizes> constant_target(const Rewriter& rewriter, NodeId node, ValueId from);

// constants.cpp
std::size_t fold_constants(Rewriter& rewriter);

// duplicates.cpp
std::size_t eliminate_common_subexpression(Rewriter& rewriter);
std::size_t eliminate_duplicate_initializer(Rewriter& rewriter);

// structure.cpp
std::size_t eliminate_dead_nodes(Rewriter& rewriter);
bool extract_constant_to_initializer(Rewriter& rewriter, NodeId node);
std::size_t eliminate_if_with_const_cond(Rewriter& rewriter);

}  // namespace onnxlens::edit::passes
