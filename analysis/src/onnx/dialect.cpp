#include "../dialect.hpp"

#include <algorithm>

#include "check/checks.hpp"
#include "lint/rules.hpp"
#include "modules.hpp"
#include "operator_roles.hpp"
#include "shapes/rules.hpp"

namespace onnxlens::analysis::onnx {
namespace {

std::optional<std::int64_t> opset_of(const schema::Model& model, NodeId node) {
  return model.opset_version(model.op(node).domain, model.graph_of(node));
}

schema::Sizes permutation(const schema::Model& model, NodeId node) {
  const std::optional<schema::Attribute> perm = model.attribute(node, "perm");
  return perm ? schema::Sizes{std::span{perm->integers}} : schema::Sizes{};
}

/// In a branch or loop, a body's inputs and outputs line up with the last of its holder's. Any other operator, such as
/// FlexAttention or BeamSearch, gives its body values that no edge of the graph carries.
schema::BodyLinks body_links(const schema::Model& model, GraphId id) {
  const schema::Graph& body = model.graph(id);
  schema::BodyLinks links;
  links.inputs.resize(body.inputs.size());
  const Role role = role_of(model.op(body.owner));
  if (role != Role::branch && role != Role::loop) return links;

  // Before IR version 4, a body lists its initializers after its inputs.
  const std::int64_t inputs = std::ranges::count_if(
      model.wiring().inputs(id), [&](ValueId input) { return !exists(model.wiring().value(input).initializer); });
  const std::int64_t given = std::ssize(model.wiring().inputs(body.owner));
  const std::optional<schema::Attribute> scanned = model.attribute(body.owner, "num_scan_inputs");
  const bool is_loop = model.op(body.owner).name == "Loop";
  for (std::uint32_t at = 0; at < inputs; ++at) {
    schema::BodyLinks::Input& input = links.inputs[at];
    if (at + given >= inputs) input.outer = static_cast<std::uint32_t>(at + given - inputs);
    // A Loop's body takes the turn's number and the condition first, and gives the condition first.
    if (is_loop && at >= 2) input.carried_from = at - 1;
    if (!is_loop && scanned && scanned->integer < inputs - at) input.carried_from = at;
  }
  const std::size_t results = std::min(body.outputs.size(), model.wiring().outputs(body.owner).size());
  for (std::uint32_t at = 0; at < results; ++at)
    links.outputs.push_back({static_cast<std::uint32_t>(body.outputs.size() - results + at), at});
  return links;
}

}  // namespace

constexpr Dialect dialect{
    .format = schema::onnx_format,
    .role = operator_role,
    .semantics = shapes::onnx::semantics_of,
    .trusts_declarations = false,
    .cost_rules = cost::onnx_rules,
    .check = checks::check_onnx,
    .check_kinds = checks::kinds::all,
    .lint = lints::lint_onnx,
    .opset_of = opset_of,
    .permutation = permutation,
    .window_terms =
        [](const schema::Operator& /*op*/) {
          return WindowTerms{"kernel_shape", "group"};
        },
    .body_links = body_links,
    .stated_module = module_in_metadata,
    .split_tail = {},
};

}  // namespace onnxlens::analysis::onnx
