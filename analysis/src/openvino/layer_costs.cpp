// How often OpenVINO's layers multiply.
#include "parts.hpp"

namespace onnxlens::analysis::openvino {
namespace {

using cost::Amount;
using cost::Site;

DimList from_axis(DimList shape, std::size_t axis) {
  return shape.size() < axis || shape.empty() ? DimList{} : DimList{shape.subspan(axis)};
}

/// The weight is [out, in, kernel…], or [groups, out, in, kernel…] with both for one group.
template <std::size_t weight, std::size_t first_axis>
Amount convolution_macs(const Site& site) {
  return site.size(site.out()) * site.size(from_axis(site.in(weight), first_axis));
}

/// Here the weight has `in` before `out`.
template <std::size_t first_axis>
Amount backprop_macs(const Site& site) {
  return site.size(site.in(0)) * site.size(from_axis(site.in(1), first_axis));
}

Amount product_macs(const Site& site) {
  const auto inner = [&](std::size_t input, const char* flag, bool is_last) {
    const bool is_swapped = is_true(site.model.attribute(site.node, flag));
    return site.in(input).at(site.in(input).size() == 1 || is_last != is_swapped ? -1 : -2);
  };
  const Dim left = inner(0, "transpose_a", true);
  return site.size(site.out()) * site.size(left.is_constant() ? left : inner(1, "transpose_b", false));
}

/// Each step of each sequence meets W and R, which follow one another and hold all directions.
template <std::size_t weight>
Amount recurrent_macs(const Site& site) {
  const DimList x = site.in(0);
  const Amount steps = site.size(x.empty() ? DimList{} : DimList{x.first(x.size() - 1)});
  return steps * (site.size(site.in(weight)) + site.size(site.in(weight + 1)));
}

Amount attention_macs(const Site& site) {
  return (site.size(site.in(0)) + site.size(site.out())) * site.size(site.in(1).at(-2));
}

}  // namespace

cost::OperatorRules layer_cost_rules(const schema::Operator& op, Role role) {
  const bool is_grouped = op.name.starts_with("Group");
  const bool is_lstm = op.name.starts_with("LSTM");
  switch (role) {
    case Role::convolution:
      return {is_grouped                          ? convolution_macs<1, 2>
              : op.name.starts_with("Deformable") ? convolution_macs<2, 1>
                                                  : convolution_macs<1, 1>};
    case Role::transposed_convolution: return {is_grouped ? backprop_macs<2> : backprop_macs<1>};
    case Role::matrix_product:
      return op.name == "Einsum" ? cost::onnx_rules(op, role) : cost::OperatorRules{product_macs};
    case Role::recurrent:
      if (op.name.ends_with("Cell")) return {is_lstm ? recurrent_macs<3> : recurrent_macs<2>};
      return {is_lstm ? recurrent_macs<4> : recurrent_macs<3>};
    case Role::attention: return {op.name == "ScaledDotProductAttention" ? attention_macs : cost::no_rule};
    case Role::fake_quantize: return {nullptr, 0b11110};
    case Role::signal:
    case Role::other: return {cost::no_rule};
    default: return {};
  }
}

}  // namespace onnxlens::analysis::openvino
