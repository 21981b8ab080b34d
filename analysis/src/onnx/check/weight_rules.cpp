// The shapes that the standard gives to biases, scales and the like. onnx does not check them, and a runtime may
// read past the end of one that is too short.
#include <algorithm>
#include <array>
#include <initializer_list>

#include "operator_rules.hpp"

namespace onnxlens::analysis::checks {
namespace {

/// Operators that share a rule need not have the same inputs.
bool has_known_shape(const RuleSite& site, std::size_t input) {
  return site.signature.input(input) != nullptr && site.shape(input).is_known();
}

std::string input_shape_label(const RuleSite& site, std::size_t input) {
  return concat("has the shape ", to_string(site.shape(input)), " in its input ", site.signature.input(input)->name());
}

/// The first of these inputs that does not have the `needed` shape.
std::string misfit_among(const RuleSite& site, std::initializer_list<std::size_t> inputs,
                         std::initializer_list<Dim> needed) {
  const auto fits = [](Dim a, Dim b) { return !are_other_sizes(a, b); };
  for (const std::size_t input : inputs) {
    if (has_known_shape(site, input) && !std::ranges::equal(site.shape(input), needed, fits))
      return concat(input_shape_label(site, input), ", but needs ", to_string(DimList{std::span{needed}}));
  }
  return {};
}

std::string broadcast_misfit(const RuleSite& site, std::size_t input, DimList to) {
  const DimList shape = site.shape(input);
  if (!has_known_shape(site, input) || !to.is_known()) return {};
  bool fits = shape.size() <= to.size();
  for (std::int64_t axis = -1; axis >= -std::ssize(shape); --axis)
    fits = fits && (shape.at(axis) == 1 || !are_other_sizes(shape.at(axis), to.at(axis)));
  return fits ? "" : concat(input_shape_label(site, input), ", which does not broadcast to ", to_string(to));
}

Dim output_channels(const RuleSite& site) { return site.out(0).shape.at(1); }

template <std::size_t bias>
std::string bias_misfit(const RuleSite& site) {
  return misfit_among(site, {bias}, {output_channels(site)});
}

std::string channel_norm_misfit(const RuleSite& site) {
  return site.shape(0).size() < 2 ? "" : misfit_among(site, {1, 2, 3, 4}, {output_channels(site)});
}

std::string spread_input_misfit(const RuleSite& site) {
  const std::string first = broadcast_misfit(site, 1, site.shape(0));
  return first.empty() ? broadcast_misfit(site, 2, site.shape(0)) : first;
}

std::string addend_misfit(const RuleSite& site) { return broadcast_misfit(site, 2, site.out(0).shape); }

template <std::int64_t gates>
std::string recurrent_misfit(const RuleSite& site) {
  const std::optional<schema::Attribute> direction = site.effective("direction");
  const std::int64_t hidden = site.integer("hidden_size").value_or(0);
  if (!direction || hidden <= 0 || hidden > INT32_MAX) return {};
  const Dim directions = direction->text == "bidirectional" ? 2 : 1;
  std::string fault = misfit_among(site, {1}, {directions, gates * hidden, site.shape(0).at(2)});
  if (fault.empty()) fault = misfit_among(site, {2}, {directions, gates * hidden, hidden});
  return fault.empty() ? misfit_among(site, {3}, {directions, 2 * gates * hidden}) : fault;
}

/// Exporters write the scale of a whole tensor as a list of one.
std::string axis_scale_misfit(const RuleSite& site) {
  const std::optional<std::int64_t> axis = site.integer("axis");
  const bool has_blocks = !site.lacks("block_size") && site.integer("block_size") != 0;
  if (!axis || has_blocks || site.shape(1).size() != 1 || !are_other_sizes(site.shape(1).at(0), 1)) return {};
  return misfit_among(site, {1, 2}, {site.shape(0).at(*axis)});
}

}  // namespace

std::span<const SpecialRow> weight_rows() {
  static constexpr auto rows = std::to_array<SpecialRow>({
      {"BatchNormalization", channel_norm_misfit, 9},
      {"Conv ConvTranspose", bias_misfit<2>},
      {"DeformConv", bias_misfit<3>},
      {"DequantizeLinear QuantizeLinear", axis_scale_misfit, 13},
      {"GRU", recurrent_misfit<3>},
      {"Gemm", addend_misfit, 7},
      {"GroupNormalization", channel_norm_misfit, 21},
      {"InstanceNormalization", channel_norm_misfit},
      {"LSTM", recurrent_misfit<4>},
      {"LayerNormalization PRelu RMSNormalization", spread_input_misfit, 7},
      {"QLinearConv", bias_misfit<8>},
      {"RNN", recurrent_misfit<1>},
  });
  return rows;
}

}  // namespace onnxlens::analysis::checks
