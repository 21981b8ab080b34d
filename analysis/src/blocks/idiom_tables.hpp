#pragma once

#include <array>
#include <cstdint>
#include <onnxlens/analysis/blocks.hpp>
#include <string_view>

// To teach onnxlens an idiom, add a row here, and its name to `Idiom` and to block_names.cpp.
namespace onnxlens::analysis::blocks {

/// Operators that become one fused block. pattern.hpp explains the notation. The first match wins.
struct Formula {
  Idiom idiom;
  Role role;  ///< Of the single operator that would do the same.
  std::string_view text;
};

inline constexpr std::array formulas{
    Formula{Idiom::dot_product_attention, Role::attention,
            "matmul(~(where(test(s:softmax(~matmul(q, k))), *, s) | softmax(~matmul(q, k))), v)"},
    Formula{
        Idiom::rotary, Role::rotary,
        "add(mul(concat(neg(slice(x) | split(x)) | mul(slice(x) | split(x), _), slice(x) | split(x)), *), mul(x, *))"},
    Formula{Idiom::layer_norm, Role::layer_norm,
            "add?(mul?(div(d:sub(x, mean(x)), sqrt(add(mean(pow(d, 2) | mul(d, d)), _))) |"
            "          mul(d:sub(x, mean(x)), reciprocal(r:sqrt(add(mean(pow(d, 2) | mul(d, d)), _)))), _), _)"},
    Formula{Idiom::layer_norm, Role::layer_norm,
            "add(sub(_, mul(m:mean(x), r:mul?(reciprocal(sqrt(add(mean(mul(d:sub(x, m), d)), _))), _))), mul(x, r))"},
    Formula{Idiom::rms_norm, Role::rms_norm,
            "mul?(div(x, sqrt(add(mean(pow(x, 2) | mul(x, x)), _))) |"
            "     mul(div(1, sqrt(add(mean(pow(x, 2) | mul(x, x)), _))) |"
            "         pow(sqrt(add(mean(pow(x, 2) | mul(x, x)), _)), _) |"
            "         reciprocal(sqrt(add(mean(pow(x, 2) | mul(x, x)), _))), x), _)"},
    // An operator that only standardises leaves the scale and the shift to others.
    Formula{Idiom::group_norm, Role::group_norm,
            "add(mul(reshape(layernorm(reshape(x)) | groupnorm(reshape(x))), _), _)"},
    Formula{Idiom::layer_norm, Role::layer_norm, "add(mul(layernorm(x), _), _)"},
    Formula{Idiom::gelu, Role::gelu,
            "mul(mul(add(erf(div(x, 1.41421) | mul(x, 0.70711)), 1), x), 0.5) |"
            "mul(mul(add(erf(div(x, 1.41421) | mul(x, 0.70711)), 1), 0.5), x) |"
            "mul(add(erf(div(x, 1.41421) | mul(x, 0.70711)), 1), mul(x, 0.5))"},
    Formula{Idiom::gelu, Role::gelu,
            "mul(add(tanh(mul(add(mul(pow(x, 3) | mul(mul(x, x), x), 0.044715), x), 0.79788)), 1), mul(x, 0.5)) |"
            "mul(mul(add(tanh(mul(add(mul(pow(x, 3) | mul(mul(x, x), x), 0.044715), x), 0.79788)), 1), 0.5), x) |"
            "mul(mul(add(tanh(mul(add(mul(pow(x, 3) | mul(mul(x, x), x), 0.044715), x), 0.79788)), 1), x), 0.5) |"
            "mul(sigmoid(mul(x, 1.702)), x)"},
    Formula{Idiom::silu, Role::activation, "mul(sigmoid(x), x)"},
    Formula{Idiom::mish, Role::activation, "mul(tanh(softplus(x)), x)"},
    Formula{Idiom::hard_swish, Role::activation,
            "mul(hardsigmoid(x) | div(clip(add(x, 3)), 6) | mul(clip(add(x, 3)), 0.16667), x) |"
            "div(mul(clip(add(x, 3)), x), 6) | mul(mul(clip(add(x, 3)), x), 0.16667)"},
    // The second form rescales the product of quantized numbers.
    Formula{Idiom::linear, Role::matrix_product, "add?(matmul(x, _) | matmul(_, x) | mul(matmul(x, _), mul(s, _)), _)"},
    Formula{Idiom::none, Role::convolution, "add(conv(x, _), _) | add?(mul(conv(x, _), mul(s, _)), _)"},
    Formula{Idiom::none, Role::transposed_convolution, "add(deconv(x, _), _)"},
    Formula{Idiom::affine, Role::other_norm, "add(mul(x, _), _)"},
};

/// What a block can be in a sequence.
enum class Part : std::uint8_t {
  other,
  convolution,
  linear,
  norm,
  activation,
  gate,
  attention,
  projected_attention,
  residual,
  attention_residual,
  mlp_residual,
};

struct Slot {
  Part part = Part::other;  ///< `other` ends the sequence.
  bool is_optional = false;
};
constexpr Slot maybe(Part part) { return {part, true}; }

/// Blocks that follow one another in a chain, with any plumbing between. The first match wins.
struct Sequence {
  Idiom idiom;
  BlockKind kind;
  std::array<Slot, 6> slots;
};

inline constexpr std::array sequences{
    Sequence{Idiom::transformer_layer,
             BlockKind::group,
             {{{Part::attention_residual},
               {Part::norm},
               maybe(Part::attention_residual),
               maybe(Part::norm),
               {Part::mlp_residual},
               {Part::norm}}}},
    Sequence{Idiom::transformer_layer,
             BlockKind::group,
             {{{Part::attention_residual}, maybe(Part::attention_residual), {Part::mlp_residual}}}},
    Sequence{Idiom::residual, BlockKind::group, {{{Part::residual}, {Part::activation}}}},
    Sequence{Idiom::attention, BlockKind::group, {{{Part::projected_attention}, maybe(Part::linear)}}},
    Sequence{Idiom::attention, BlockKind::group, {{{Part::linear}, {Part::attention}, maybe(Part::linear)}}},
    Sequence{Idiom::attention, BlockKind::group, {{{Part::attention}, {Part::linear}}}},
    Sequence{Idiom::gated_mlp, BlockKind::group, {{maybe(Part::linear), {Part::gate}, {Part::linear}}}},
    Sequence{Idiom::mlp, BlockKind::group, {{{Part::linear}, {Part::activation}, {Part::linear}}}},
    Sequence{Idiom::none, BlockKind::fused, {{{Part::convolution}, maybe(Part::norm), maybe(Part::activation)}}},
    Sequence{Idiom::none, BlockKind::fused, {{{Part::linear}, maybe(Part::norm), {Part::activation}}}},
    Sequence{Idiom::none, BlockKind::fused, {{{Part::norm}, {Part::activation}}}},
};

}  // namespace onnxlens::analysis::blocks
