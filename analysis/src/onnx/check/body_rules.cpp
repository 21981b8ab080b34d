// The rules of the operators that hold graphs.
#include <algorithm>
#include <array>
#include <onnxlens/wire/words.hpp>

#include "operator_rules.hpp"

namespace onnxlens::analysis::checks {
namespace {

/// `extra` is the number of a body's outputs that the node does not pass on.
template <std::size_t extra>
std::string body_outputs_fault(const RuleSite& site) {
  const std::size_t needed = site.output_count() + extra;
  for (const GraphId body : site.model.bodies(site.node)) {
    const std::size_t outputs = site.model.graph(body).outputs.size();
    if (outputs != needed) return concat("has a body with ", counted(outputs, "output"), ", but needs ", needed);
  }
  return {};
}

/// Scan has the lengths as a first input at opset 8 only.
std::size_t first_fed_input(const RuleSite& site) {
  return site.signature.name() == "Scan" && site.signature.since < 9 ? 1 : 0;
}

std::string body_inputs_fault(const RuleSite& site) {
  const schema::Wiring& wiring = site.model.wiring();
  const std::string_view op = site.signature.name();
  const std::size_t fed = op == "If" ? 0 : op == "FlexAttention" ? 1 : site.input_count() - first_fed_input(site);
  for (const GraphId body : site.model.bodies(site.node)) {
    // Before IR version 4, a body lists its initializers after its inputs.
    const auto is_open = [&](ValueId input) { return !exists(wiring.value(input).initializer); };
    const std::span<const ValueId> inputs = wiring.inputs(body);
    const auto open = static_cast<std::size_t>(std::ranges::count_if(inputs, is_open));
    if (open != inputs.size() && site.model.header().ir_version >= 4)
      return "has a body with an input that is also an initializer";
    if (open != fed) return concat("has a body with ", counted(open, "input"), ", but gives it ", fed);
  }
  return {};
}

std::string branch_types_fault(const RuleSite& site) {
  const auto bodies = site.model.bodies(site.node);
  if (bodies.size() != 2) return {};
  for (std::size_t at = 0; at < site.output_count(); ++at) {
    const Fact& first = site.scope[site.model.wiring().outputs(bodies[0])[at]];
    const Fact& second = site.scope[site.model.wiring().outputs(bodies[1])[at]];
    if (are_other_types(first, second))
      return concat("has branches that give ", type_text(first), " and ", type_text(second), " as output ", at);
  }
  return {};
}

std::string condition_fault(const RuleSite& site) {
  for (const GraphId body : site.model.bodies(site.node)) {
    const std::vector<DeclarationId>& inputs = site.model.graph(body).inputs;
    if (inputs.size() < 2 || !site.shape(1).is_known()) continue;
    const schema::Type declared = site.model.declaration(inputs[1]).type;
    if (declared.shape && declared.shape->size() != site.shape(1).size())
      return concat("has a condition of rank ", site.shape(1).size(), ", but a body that takes one of rank ",
                    declared.shape->size());
  }
  return {};
}

std::string scan_lists_fault(const RuleSite& site) {
  const std::optional<std::int64_t> scanned = site.integer("num_scan_inputs");
  if (!scanned) return {};
  const auto given = static_cast<std::int64_t>(site.input_count() - first_fed_input(site));
  if (*scanned > given) return concat("has ", *scanned, " in num_scan_inputs, but only ", given, " to scan");
  const std::int64_t stacked = static_cast<std::int64_t>(site.output_count()) - (given - *scanned);
  if (stacked < 0) return "has fewer outputs than states";
  for (const auto& [name, needed] : {std::pair{"scan_input_axes", *scanned}, std::pair{"scan_output_axes", stacked}}) {
    const std::optional<schema::Attribute> axes = site.attribute(name);
    if (axes && std::ssize(axes->integers) != needed)
      return concat("has ", counted(axes->integers.size(), "number"), " in ", name, ", but needs ", needed);
  }
  return {};
}

/// All scanned inputs have their axis, and one size on it.
std::string scan_axes_fault(const RuleSite& site) {
  const auto scanned = static_cast<std::size_t>(site.integer("num_scan_inputs").value_or(0));
  const std::optional<schema::Attribute> axes = site.attribute("scan_input_axes");
  if (!axes && !site.lacks("scan_input_axes")) return {};
  Dim rounds;
  for (std::size_t at = 0; at < scanned; ++at) {
    const DimList shape = site.shape(site.input_count() - scanned + at);
    const std::int64_t axis = axes ? axes->integers[at] : 0;
    if (!shape.is_known()) continue;
    if (std::string fault = axis_range_fault(axis, std::ssize(shape)); !fault.empty()) return fault;
    if (are_other_sizes(rounds, shape.at(axis)))
      return concat("scans inputs of the lengths ", to_string(rounds), " and ", to_string(shape.at(axis)));
    if (shape.at(axis).is_constant()) rounds = shape.at(axis);
  }
  return {};
}

}  // namespace

std::span<const SpecialRow> body_rows() {
  // A rule relies on the counts that those before it have checked.
  static constexpr auto rows = std::to_array<SpecialRow>({
      {"FlexAttention If Scan SequenceMap", body_outputs_fault<0>},
      {"Loop", body_outputs_fault<1>},
      {"FlexAttention If Loop Scan SequenceMap", body_inputs_fault},
      {"If", branch_types_fault},
      {"Loop", condition_fault},
      {"Scan", scan_lists_fault},
      {"Scan", scan_axes_fault, 9},
  });
  return rows;
}

}  // namespace onnxlens::analysis::checks
