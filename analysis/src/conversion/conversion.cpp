#include <algorithm>

#include "parts.hpp"

namespace onnxlens::analysis {
namespace {

/// Files leave sizes of outputs open that follow from the inputs, and declare some that do not hold.
void correct_outputs(const schema::Model& model, const Shapes& shapes, std::span<Port> outputs) {
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    const DimList inferred = shapes[model.wiring().outputs(main_graph)[at]].shape;
    std::optional<std::vector<schema::Dimension>>& declared = outputs[at].declared.type.shape;
    if (!declared || declared->size() != inferred.size()) continue;
    for (std::size_t axis = 0; axis < inferred.size(); ++axis) {
      schema::Dimension& dimension = (*declared)[axis];
      if (inferred[axis].is_constant() || (inferred[axis].is_symbolic() && dimension.is_fixed()))
        dimension = {inferred[axis].constant()};
    }
  }
}

Result<Conversion::Side> describe_side(const schema::Model& model) {
  const Result<Shapes> shapes = infer_shapes(model, {.external_values = !is_source_format(model)});
  if (!shapes) return shapes.error();
  const Costs costs = count_costs(model, *shapes);
  Conversion::Side side{summarise(model), costs.total, costs.gaps.empty() && costs.assumed.empty()};
  if (is_source_format(model)) correct_outputs(model, *shapes, side.summary.outputs);
  return side;
}

}  // namespace

bool Conversion::is_faithful() const {
  const auto is_kept = [](const PortPair& pair) { return pair.changes.empty(); };
  return std::ranges::all_of(inputs, is_kept) && std::ranges::all_of(outputs, is_kept) &&
         std::ranges::count(fates, Fate::missing) == 0;
}

Result<Conversion> compare_conversion(const schema::Model& source, const schema::Model& converted) {
  Result<Conversion::Side> before = describe_side(source);
  if (!before) return before.error();
  Result<Conversion::Side> after = describe_side(converted);
  if (!after) return after.error();
  Conversion result{*std::move(before), *std::move(after)};
  result.inputs = pair_ports(result.source.summary.inputs, result.converted.summary.inputs, conversion::End::input);
  result.outputs = pair_ports(result.source.summary.outputs, result.converted.summary.outputs, conversion::End::output);
  conversion::trace_nodes(source, converted, result);
  return result;
}

}  // namespace onnxlens::analysis
