// How often the operators of ai.onnx, ai.onnx.ml and com.microsoft multiply, and how they hold weights.
#include <array>
#include <onnxlens/wire/parse.hpp>

#include "../cost/rules.hpp"
#include "einsum_cost.hpp"
#include "operator_roles.hpp"

namespace onnxlens::analysis::cost {
namespace {

/// -1, which is no count, if the value comes from the caller of a function.
std::int64_t integer_or(const schema::Model& model, NodeId node, std::string_view name, std::int64_t otherwise) {
  const std::optional<schema::Attribute> attribute = model.attribute(node, name);
  if (!attribute) return otherwise;
  return attribute->reference.empty() ? attribute->integer : -1;
}

std::int64_t integer_or(const Site& site, std::string_view name, std::int64_t otherwise) {
  return integer_or(site.model, site.node, name, otherwise);
}

DimList without_first(DimList shape) { return shape.empty() ? DimList{} : DimList{shape.subspan(1)}; }
DimList without_last(DimList shape) { return shape.empty() ? DimList{} : DimList{shape.first(shape.size() - 1)}; }

/// Of two dimensions that must be equal, the one that says more.
Dim plainer(Dim a, Dim b) { return b.is_constant() || !a.is_known() ? b : a; }

template <std::size_t weight>
Amount convolution(const Site& site) {
  return site.size(site.out()) * site.size(without_first(site.in(weight)));
}

Amount transposed_convolution(const Site& site) { return site.size(site.in(0)) * site.size(without_first(site.in(1))); }

template <std::size_t right>
Amount matmul(const Site& site) {
  const DimList b = site.in(right);
  return site.size(site.out()) * site.size(plainer(site.in(0).at(-1), b.at(b.size() == 1 ? 0 : -2)));
}

/// For a weight whose stored shape does not show the inner size. Each of the first `results` outputs is a product.
template <std::size_t results>
Amount projections(const Site& site) {
  Amount elements;
  for (std::size_t at = 0; at < results; ++at) elements = elements + site.size(site.out(at));
  return elements * site.size(site.in(0).at(-1));
}

/// The output joins two products of its own size.
Amount gated_projections(const Site& site) { return Amount::of(2) * projections<1>(site); }

Amount gemm(const Site& site) { return site.size(site.in(0)) * site.size(site.out().at(1)); }

Amount transposing_matmul(const Site& site) {
  const std::int64_t transposed = site.in(0).size() == 1 ? 0 : integer_or(site, "transA", 0);
  const std::int64_t batch_inside = integer_or(site, "transBatchA", 0);
  if (transposed < 0 || batch_inside < 0) return no_rule(site);
  return site.size(site.out()) * site.size(site.in(0).at(transposed == 0 ? -1 : batch_inside == 0 ? -2 : 0));
}

Amount packed_matmul(const Site& site) {
  return site.size(site.out()) * Amount::of(integer_or(site, integer_or(site, "transB", 1) == 0 ? "N" : "K", -1));
}

Amount past_length(const Site& site, std::size_t past) {
  return site.has(past) ? site.size(site.in(past).at(-2)) : Amount{};
}

/// Each element of the queries and of the result takes one multiplication for each key.
Amount attention(const Site& site) {
  const Amount keys = site.size(site.in(1).at(-2)) + past_length(site, 4);
  return (site.size(site.in(0)) + site.size(site.out())) * keys;
}

Amount multi_head_attention(const Site& site) {
  const DimList key = site.in(site.has(1) ? 1 : 0);
  const Amount keys = site.size(key.at(key.size() == 4 ? 2 : 1)) + past_length(site, 6);
  return (site.size(site.has(1) ? site.in(0) : site.out()) + site.size(site.out())) * keys;
}

Amount group_query_attention(const Site& site) {
  const Amount keys = site.size(site.in(site.has(1) ? 1 : 0).at(1)) + past_length(site, 3);
  return Amount::of(2) * site.size(site.out()) * keys;
}

/// With the projections to queries, keys and values inside.
template <std::size_t past>
Amount projecting_attention(const Site& site) {
  const Dim values = site.out().at(2);
  const Dim queries = floor_div(site.in(1).at(1) - values, 2);
  const Amount keys = site.size(site.in(0).at(1)) + past_length(site, past);
  return site.size(without_last(site.in(0))) * (site.size(site.in(1)) + site.size(queries + values) * keys);
}

/// Each head's state is a matrix, from the elements of a key to those of a value. A token adds to it once and reads it
/// once for each head of the output. A delta rule reads it once more, with the key.
Amount state_products(const Site& site, Dim key_width) {
  const std::optional<schema::Attribute> rule = site.model.attribute(site.node, "update_rule");
  if (rule && !rule->reference.empty()) return no_rule(site);
  const Amount passes = Amount::of(!rule || rule->text.ends_with("delta") ? 2 : 1);
  return (site.size(site.out()) + passes * site.size(site.in(2))) * site.size(key_width);
}

Amount linear_attention(const Site& site) {
  const std::int64_t heads = integer_or(site, "q_num_heads", -1);
  return heads > 0 ? state_products(site, floor_div(site.in(0).at(-1), heads)) : no_rule(site);
}

Amount gated_delta_net(const Site& site) { return state_products(site, site.in(0).at(-1)); }

Amount recurrence(const Site& site) {
  return site.size(without_last(site.in(0))) * (site.size(site.in(1)) + site.size(site.in(2)));
}

/// The memory (11) is projected once (9). Each step projects its query (8), scores each row of the memory (10), sums
/// the rows by their scores, and may project the result (13).
Amount attending_recurrence(const Site& site) {
  if (!site.has(11)) return recurrence(site);
  const DimList memory = site.in(11);
  const Amount for_each_row = site.size(site.in(10)) + site.size(site.in(1).at(0)) * site.size(memory.at(2));
  const Amount step = site.size(site.in(8)) + site.size(memory.at(1)) * for_each_row +
                      (site.has(13) ? site.size(site.in(13)) : Amount{});
  return recurrence(site) + site.size(without_last(site.in(0))) * step +
         site.size(without_last(memory)) * site.size(site.in(9));
}

/// Weights of float8 are not packed, whatever `expert_weight_bits` says.
std::int64_t expert_bits(const schema::Model& model, NodeId node) {
  const std::optional<schema::Attribute> kind = model.attribute(node, "quant_type");
  return kind && kind->text == "fp8" ? 8 : integer_or(model, node, "expert_weight_bits", 4);
}

/// Each token passes `k` experts. Their weights are the inputs 2, 2 + `step` and 2 + 2 `step`.
template <std::size_t step, bool packed>
Amount experts(const Site& site) {
  Amount weights;
  for (const std::size_t input : {std::size_t{2}, 2 + step, 2 + 2 * step}) {
    if (site.has(input)) weights = weights + site.size(without_first(site.in(input)));
  }
  const std::int64_t bits = packed ? expert_bits(site.model, site.node) : 8;
  return site.size(without_last(site.in(0))) * Amount::of(integer_or(site, "k", 1)) * weights *
         Amount::of(bits > 0 ? 8 / bits : -1);
}

/// A linear model or support vector machine multiplies each sample with every number of these attributes.
Amount linear_model(const Site& site) {
  std::int64_t numbers = 0;
  for (const std::string_view name : {"coefficients", "support_vectors"}) {
    if (const auto attribute = site.model.attribute(site.node, name)) numbers += std::ssize(attribute->numbers);
  }
  return site.size(without_last(site.in(0))) * Amount::of(numbers);
}

/// The attribute K, times the one that gives the other size.
std::uint64_t stated_elements(const schema::Model& model, NodeId node, std::string_view other, std::uint64_t stored) {
  const Amount size = Amount::of(integer_or(model, node, "K", -1)) * Amount::of(integer_or(model, node, other, -1));
  return size.gap ? stored : size.number;
}

std::uint64_t packed_matrix(const schema::Model& model, NodeId node, std::size_t /*input*/, std::uint64_t stored) {
  return stated_elements(model, node, "N", stored);
}

std::uint64_t packed_projections(const schema::Model& model, NodeId node, std::size_t input, std::uint64_t stored) {
  return stated_elements(model, node, input == 3 ? "Nq" : "Nkv", stored);
}

std::uint64_t unpacked_by(std::int64_t bits, std::uint64_t stored) {
  return bits == 2 || bits == 4 ? wire::saturating_mul(stored, 8 / bits) : stored;
}

std::uint64_t packed_pairs(const schema::Model& /*model*/, NodeId /*node*/, std::size_t /*input*/,
                           std::uint64_t stored) {
  return unpacked_by(4, stored);
}

std::uint64_t packed_table(const schema::Model& model, NodeId node, std::size_t input, std::uint64_t stored) {
  return input == 0 ? unpacked_by(integer_or(model, node, "bits", 4), stored) : stored;
}

std::uint64_t packed_experts(const schema::Model& model, NodeId node, std::size_t /*input*/, std::uint64_t stored) {
  return unpacked_by(expert_bits(model, node), stored);
}

template <class... Inputs>
constexpr std::uint32_t scales(Inputs... inputs) {
  return ((1U << inputs) | ...);
}

constexpr std::uint32_t qlinear_scales = scales(1, 2, 4, 5, 6, 7);
/// The result's scale and zero point come first, and then each tensor before its own.
constexpr std::uint32_t concat_scales = ~scales(2, 5, 8, 11, 14, 17, 20, 23, 26, 29);

// Only for operators that their role's rule, at the end of this file, does not fit.
constexpr std::array rule_rows{
    RuleRow{"Attention FlexAttention", {attention}},
    RuleRow{"AttnLSTM", {attending_recurrence}},
    RuleRow{"BeamSearch GreedySearch Sampling WhisperBeamSearch", {no_rule}},
    RuleRow{"CDist MatMulFpQ4", {projections<1>}},
    RuleRow{"ConvInteger", {convolution<1>, scales(2, 3)}},
    RuleRow{"DynamicQuantizeLSTM", {recurrence, scales(8, 9, 10, 11)}},
    RuleRow{"DynamicQuantizeMatMul", {matmul<1>, scales(2, 3)}},
    RuleRow{"Einsum", {einsum_macs}},
    RuleRow{"FusedMatMul FusedMatMulActivation TransposeMatMul", {transposing_matmul}},
    RuleRow{"GatedDeltaNet", {gated_delta_net}},
    RuleRow{"GatedRelativePositionBias Gradient Inverse SparseToDenseMatMul WordConvEmbedding", {no_rule}},
    RuleRow{"GatherBlockQuantized", {nullptr, scales(2, 3), packed_table}},
    RuleRow{"Gemm FusedGemm", {gemm}},
    RuleRow{"GemmFloat8", {gemm, scales(3, 4, 5)}},
    RuleRow{"GroupQueryAttention", {group_query_attention, scales(12, 13)}},
    RuleRow{"LinearAttention", {linear_attention}},
    RuleRow{"MatMulBlockQuantizedFp4Weight", {projections<1>, scales(2, 3, 4), packed_pairs}},
    RuleRow{"MatMulBlockQuantizedFp8Weight", {projections<1>, scales(2, 3)}},
    RuleRow{"MatMulBnb4", {packed_matmul, scales(2), packed_matrix}},
    RuleRow{"MatMulInteger", {matmul<1>, scales(2, 3)}},
    RuleRow{"MatMulIntegerToFloat", {matmul<1>, scales(2, 3, 4, 5)}},
    RuleRow{"MatMulNBits", {packed_matmul, scales(2, 3, 4), packed_matrix}},
    RuleRow{"MatMulNBitsMlp", {gated_projections, scales(4, 7), packed_matrix}},
    RuleRow{"MatMulNBitsQkv", {projections<3>, scales(4, 7, 10), packed_projections}},
    RuleRow{"MoE", {experts<2, false>}},
    RuleRow{"MultiHeadAttention", {multi_head_attention}},
    RuleRow{"PagedAttention", {no_rule, scales(14, 15)}},
    RuleRow{"QAttention", {projecting_attention<8>, scales(3, 4, 6, 7)}},
    RuleRow{"QEmbedLayerNormalization", {nullptr, scales(8, 9, 10, 11, 12, 13, 14, 15, 16, 17)}},
    RuleRow{"QGemm", {gemm, scales(1, 2, 4, 5, 7, 8)}},
    RuleRow{"QLinearAdd QLinearMul", {nullptr, qlinear_scales}},
    RuleRow{"QLinearConcat", {nullptr, concat_scales}},
    RuleRow{"QLinearConv", {convolution<3>, qlinear_scales}},
    RuleRow{"QLinearMatMul", {matmul<3>, qlinear_scales}},
    RuleRow{"QLinearWhere", {nullptr, scales(2, 3, 5, 6, 7, 8)}},
    RuleRow{"QMoE", {experts<3, true>, scales(3, 6, 9, 11, 12, 13, 15, 16, 17, 18, 19, 20), packed_experts}},
    RuleRow{"QOrderedMatMul", {matmul<2>, scales(1, 3, 4, 7)}},
};

}  // namespace

std::span<const RuleRow> onnx_rule_table() { return rule_rows; }

OperatorRules onnx_rules(const schema::Operator& op, Role role) {
  if (role == Role::call) return {};
  if (!onnx::listed_role(op)) return {no_rule};
  if (op.name == "Attention" && !op.domain.empty()) return {projecting_attention<4>};
  for (const RuleRow& row : rule_rows) {
    if (wire::lists_word(row.operators, op.name)) return row.rules;
  }
  switch (role) {
    case Role::convolution: return {convolution<1>};
    case Role::transposed_convolution: return {transposed_convolution};
    case Role::matrix_product: return {matmul<1>};
    case Role::recurrent: return {recurrence};
    case Role::classical: return {op.name.starts_with("TreeEnsemble") ? nullptr : linear_model};
    case Role::attention:
    case Role::experts:
    case Role::signal: return {no_rule};
    case Role::quantize:
    case Role::dequantize: return {nullptr, scales(1, 2)};
    default: return {nullptr, op.name.starts_with("QLinear") ? scales(1, 2, 3, 4) : 0};
  }
}

}  // namespace onnxlens::analysis::cost
