#include "einsum_cost.hpp"

#include <algorithm>
#include <map>

namespace onnxlens::analysis::cost {
namespace {

/// The axes of an Einsum's operand by label. Those that an ellipsis stands for are -1, -2, … from its end.
using LabelledAxes = std::map<int, Dim>;

std::optional<LabelledAxes> label_axes(std::string_view term, DimList shape) {
  const std::size_t dots = std::min(term.find("..."), term.size());
  const std::size_t letters = term.size() - (dots < term.size() ? 3 : 0);
  if (!shape.is_known() || shape.size() < letters || (dots == term.size() && shape.size() != letters))
    return std::nullopt;
  const std::size_t end_of_dots = dots + shape.size() - letters;
  LabelledAxes axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const int label = axis < dots          ? static_cast<unsigned char>(term[axis])
                      : axis < end_of_dots ? -static_cast<int>(end_of_dots - axis)
                                           : static_cast<unsigned char>(term[term.size() - (shape.size() - axis)]);
    axes[label] = shape[axis];
  }
  return axes;
}

}  // namespace

Amount einsum_macs(const Site& site) {
  const std::optional<schema::Attribute> attribute = site.model.attribute(site.node, "equation");
  constexpr std::size_t longest_equation = 1024;
  if (!attribute || attribute->text.empty() || attribute->text.size() > longest_equation) return no_rule(site);
  std::string equation{attribute->text};
  std::erase(equation, ' ');
  const std::string_view operands = std::string_view{equation}.substr(0, equation.find("->"));
  Amount macs;
  LabelledAxes result;
  for (std::size_t input = 0, start = 0; start <= operands.size(); ++input) {
    const std::size_t end = std::min(operands.find(',', start), operands.size());
    const std::optional<LabelledAxes> axes = label_axes(operands.substr(start, end - start), site.in(input));
    if (!axes) return Amount::missing(GapKind::unknown_shape);
    for (const auto& [label, dim] : *axes) {
      if (const auto [known, is_new] = result.emplace(label, dim); known->second == Dim{1}) known->second = dim;
    }
    start = end + 1;
    if (input == 0) continue;
    Amount step = Amount::of(1);
    for (const auto& [label, dim] : result) step = step * site.size(dim);
    macs = macs + step;
    const bool is_implicit = operands.size() == equation.size();
    std::erase_if(result, [&](const auto& axis) {
      const auto letter = static_cast<char>(axis.first);
      const bool is_output = is_implicit && std::ranges::count(operands, letter) == 1;
      return axis.first > 0 && !is_output && equation.find(letter, end) == std::string::npos;
    });
  }
  return macs;
}

}  // namespace onnxlens::analysis::cost
