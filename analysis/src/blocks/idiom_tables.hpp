#pragma once

#include <array>
#include <cstdint>
#include <onnxlens/analysis/blocks.hpp>
#include <string_view>

// To teach onnxlens an idiom, add it to `Idiom`, and give it a name and a formula or sequence here.
namespace onnxlens::analysis::blocks {

struct IdiomRow {
  std::string_view name;  ///< A block without one is named by its module or its operators.
  bool is_listed = true;  ///< A summary of the block around it says this name, and not what is inside.
};

constexpr IdiomRow idiom_row(Idiom idiom) {
  switch (idiom) {
    case Idiom::linear: return {"Linear"};
    case Idiom::embedding: return {"Embedding"};
    case Idiom::layer_norm: return {"LayerNorm"};
    case Idiom::rms_norm: return {"RMSNorm"};
    case Idiom::group_norm: return {"GroupNorm"};
    case Idiom::adaptive_norm: return {"Adaptive LayerNorm"};
    case Idiom::normalize: return {"Normalise"};
    case Idiom::affine: return {"Scale and shift"};
    case Idiom::magnitude: return {"Magnitude"};
    case Idiom::softmax: return {"Softmax"};
    case Idiom::mean_pooling: return {"Mean pooling"};
    case Idiom::selective_scan: return {"Selective scan"};
    case Idiom::positions: return {"Token positions"};
    case Idiom::position_bias: return {"Position bias"};
    case Idiom::gelu: return {"GELU"};
    case Idiom::silu: return {"SiLU"};
    case Idiom::hard_swish: return {"Hard swish"};
    case Idiom::mish: return {"Mish"};
    case Idiom::rotary: return {"Rotary embedding"};
    case Idiom::dot_product_attention: return {"Dot-product attention"};
    case Idiom::gate: return {"Gate"};
    case Idiom::attention: return {"Attention"};
    case Idiom::mlp: return {"MLP"};
    case Idiom::gated_mlp: return {"Gated MLP"};
    case Idiom::mixture_of_experts: return {"Mixture of experts"};
    case Idiom::squeeze_excitation: return {"Squeeze-excitation"};
    case Idiom::residual: return {"Residual block", false};
    case Idiom::transformer_layer: return {"Transformer layer"};
    case Idiom::conformer_layer: return {"Conformer layer"};
    case Idiom::stem: return {"Stem", false};
    case Idiom::attention_mask: return {"Attention mask"};
    case Idiom::rotary_table: return {"Rotary table"};
    case Idiom::pre_processing: return {"Pre-processing", false};
    case Idiom::post_processing: return {"Post-processing", false};
    case Idiom::head: return {"Head", false};
    case Idiom::feature_pyramid: return {"Feature pyramid"};
    case Idiom::inverted_bottleneck: return {"Inverted bottleneck", false};
    case Idiom::router: return {"Router"};
    case Idiom::dispatch: return {"Pick tokens", false};
    case Idiom::combine: return {"Combine", false};
    case Idiom::none:
    case Idiom::branches:
    case Idiom::stage: break;
  }
  return {"", false};
}

/// Operators that become one fused block. pattern.hpp explains the notation. The first match wins.
struct Formula {
  Idiom idiom;
  Role role;  ///< Of the single operator that would do the same.
  std::string_view text;
};

inline constexpr std::array formulas{
    // The first has a step of its own that turns the mask into numbers.
    Formula{Idiom::dot_product_attention, Role::attention,
            "matmul(~(where(test(s:softmax(add(~matmul(q, k), where(m, _, _)))), *, s) |"
            "         softmax(add(~matmul(q, k), where(m, _, _)))), v)"},
    Formula{Idiom::dot_product_attention, Role::attention,
            "matmul(~(where(test(s:softmax(~matmul(*, k))), *, s) | softmax(~matmul(*, k))), v)"},
    // A part of each head, or of the tokens, may pass unturned.
    Formula{Idiom::rotary, Role::rotary,
            "concat(turned(x:slice(y)), slice(y)) | concat(slice(y), turned(x:slice(y))) | turned(x)"},
    Formula{
        Idiom::rotary, Role::rotary,
        "add(mul(concat(neg(slice(x) | split(x)) | mul(slice(x) | split(x), _), slice(x) | split(x)), *), mul(x, *))"},
    Formula{Idiom::layer_norm, Role::layer_norm,
            "add?(mul?(div(d:sub(x, mean(x)), sqrt(add(mean(square(d)), _))) |"
            "          mul(d:sub(x, mean(x)), rsqrt(add(mean(square(d)), _))), _), _)"},
    // The mean goes into the shift.
    Formula{Idiom::layer_norm, Role::layer_norm,
            "add(sub(_, mul(m:mean(x), r:mul?(rsqrt(add(mean(square(d:sub(x, m))), _)), _))) |"
            "    add?(mul(neg(m:mean(x)), r:mul?(rsqrt(add(mean(square(d:sub(x, m))), _)), _)), _), mul(x, r))"},
    // The variance is the mean square less the square of the mean.
    Formula{Idiom::layer_norm, Role::layer_norm,
            "add?(mul(sub(x, ~m:mean(x)), mul?(rsqrt(add(~sub(mean(square(x)), square(m)), _)), _)), _)"},
    // A batch norm that is given each row's own mean and variance.
    Formula{Idiom::layer_norm, Role::layer_norm,
            "add(mul(reshape(batchnorm(y:reshape(x), *, *, ~m:mean(y), ~reduce(sub(y, m)))), _), _)"},
    Formula{Idiom::rms_norm, Role::rms_norm,
            "mul?(div(x, sqrt(add(mean(square(x)), _))) | mul(rsqrt(add(mean(square(x)), _)), x), _)"},
    // An operator that only standardises leaves the scale and the shift to others.
    Formula{Idiom::group_norm, Role::group_norm,
            "add(mul(reshape(layernorm(reshape(x)) | groupnorm(reshape(x))), _), _)"},
    Formula{Idiom::layer_norm, Role::layer_norm, "add(mul(layernorm(x), _), _)"},
    Formula{Idiom::adaptive_norm, Role::layer_norm, "add(mul(layernorm(x), ~add(s, 1)), t)"},
    Formula{Idiom::softmax, Role::softmax, "div(e:exp(sub(x, ~max(x))), ^sum(e)) | div(e:exp(x), ^sum(e))"},
    Formula{Idiom::mean_pooling, Role::mean, "div(sum(mul(x, m)), ~sum(m)) | div(sum(mul(m, x)), ~sum(m))"},
    // The count of the tokens so far that are not padding.
    Formula{Idiom::positions, Role::arithmetic, "add?(mul(add?(cumsum(m:(test(test(x)) | test(x))), _), m), _)"},
    Formula{Idiom::normalize, Role::other_norm, "div(x, ~reduce(x | square(x)))"},
    Formula{Idiom::gelu, Role::gelu,
            "mul(add(erf(div(x, 1.41421) | mul(x, 0.70711)) |"
            "        tanh(mul(add(mul(pow(x, 3), 0.044715) | mul(square(x), x, 0.044715) |"
            "                     mul(mul(mul(x, 0.044715), x), x), x), 0.79788) |"
            "             mul(add(mul(x, x, 0.044715), 1), x, 0.79788)), 1), x, 0.5) |"
            "mul(sigmoid(mul(x, 1.702)), x)"},
    Formula{Idiom::silu, Role::activation, "mul(sigmoid(x), x)"},
    Formula{Idiom::mish, Role::activation, "mul(tanh(softplus(x)), x)"},
    Formula{Idiom::hard_swish, Role::activation,
            "mul(hardsigmoid(x) | div(clip(add(x, 3)), 6) | mul(clip(add(x, 3)), 0.16667), x) |"
            "div(mul(clip(add(x, 3)), x), 6) | mul(mul(clip(add(x, 3)), x), 0.16667)"},
    // The second form rescales the product of quantized numbers.
    Formula{Idiom::linear, Role::matrix_product,
            "add?(matmul(x, _) | matmul(_, x) | mul(matmul(x, _), mul(@quantize, _)), _)"},
    // An expert's weights are picked for each token.
    Formula{Idiom::none, Role::matrix_product, "matmul(~gather(_, i), x) | matmul(x, ~gather(_, i))"},
    Formula{Idiom::none, Role::convolution, "add(conv(x, _), _) | add?(mul(conv(x, _), mul(@quantize, _)), _)"},
    Formula{Idiom::none, Role::transposed_convolution, "add(deconv(x, _), _)"},
    Formula{Idiom::affine, Role::other_norm, "add(mul(x, _), _) | div(sub(x, _), _)"},
    Formula{Idiom::magnitude, Role::arithmetic, "sqrt(add(square(x), square(y)))"},
};

/// What a block can be in a sequence.
enum class Part : std::uint8_t {
  other,
  convolution,
  linear,
  norm,
  activation,
  gate,
  experts,
  reduction,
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
    Sequence{
        Idiom::conformer_layer,
        BlockKind::group,
        {{{Part::mlp_residual}, {Part::attention_residual}, {Part::residual}, {Part::mlp_residual}, {Part::norm}}}},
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
    Sequence{Idiom::mixture_of_experts, BlockKind::group, {{{Part::experts}, {Part::reduction}}}},
    Sequence{
        Idiom::mlp, BlockKind::group, {{{Part::linear}, maybe(Part::convolution), {Part::activation}, {Part::linear}}}},
    Sequence{Idiom::none, BlockKind::fused, {{{Part::convolution}, maybe(Part::norm), maybe(Part::activation)}}},
    Sequence{Idiom::none, BlockKind::fused, {{{Part::linear}, maybe(Part::norm), {Part::activation}}}},
    Sequence{Idiom::none, BlockKind::fused, {{{Part::norm}, {Part::activation}}}},
};

}  // namespace onnxlens::analysis::blocks
