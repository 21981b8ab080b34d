#include <algorithm>
#include <onnxlens/wire/parse.hpp>

#include "../lint/context.hpp"
#include "../shapes/op.hpp"
#include "check/kinds.hpp"
#include "parts.hpp"

namespace onnxlens::analysis::openvino {
namespace {

schema::Sizes declared_sizes(const schema::Model& model, ValueId value) {
  schema::Sizes sizes;
  const DeclarationId id = exists(value) ? model.wiring().value(value).declaration : no<DeclarationId>;
  if (!exists(id)) return sizes;
  for (const schema::Dimension& dimension : model.declaration(id).type.shape.value_or(std::vector<schema::Dimension>{}))
    sizes.push_back(dimension.size.value_or(-1));
  return sizes;
}

/// The order itself lies in the .bin. The ports show it for a picture whose channels move to the front.
schema::Sizes layer_permutation(const schema::Model& model, NodeId node) {
  const schema::Sizes in = declared_sizes(model, model.wiring().input(node, 0));
  const schema::Sizes out = declared_sizes(model, model.wiring().output(node));
  const bool moves_channels = in.size() == 4 && std::ranges::count(in, in[3]) - (in[0] == in[3] ? 1 : 0) == 1 &&
                              std::ranges::equal(out, schema::Sizes{in[0], in[3], in[1], in[2]});
  return moves_channels ? schema::Sizes{0, 3, 1, 2} : schema::Sizes{};
}

/// PyTorch's layers are named as in "__module.layer1.0.conv1/aten::_convolution/Convolution".
std::string_view module_in_name(const schema::Node& node) {
  constexpr std::string_view prefix = "__module.";
  if (!node.name.starts_with(prefix)) return {};
  const std::string_view path = node.name.substr(prefix.size());
  return path.substr(0, path.find('/'));
}

/// An IR gets the advice that holds for every format.
Status lint_ir(lints::Context& context) {
  for (const Target& target : context.options.targets) {
    if (!target.is_builtin) continue;
    return Error{ErrorKind::usage, concat("the list of ", target.name,
                                          " has ONNX operators; lint the model that this one was converted from, or "
                                          "give --target a file that lists layer types")};
  }
  context.offers_fixes = false;                       // They write ONNX.
  context.ignore(lints::kinds::duplicate_node_name);  // It speaks of ONNX Runtime.
  return done;
}

}  // namespace

std::optional<std::int64_t> layer_opset(const schema::Model& model, NodeId node) {
  return model.source().layer_notes(node)->opset_number;
}

constexpr Dialect dialect{
    .format = schema::openvino_format,
    .role = layer_role,
    .semantics = layer_semantics,
    .trusts_declarations = true,
    .cost_rules = layer_cost_rules,
    .check = check_ir,
    .check_kinds = kinds::all,
    .lint = lint_ir,
    .opset_of = layer_opset,
    .permutation = layer_permutation,
    .window_terms =
        [](const schema::Operator& op) {
          return WindowTerms{"kernel", op.name.starts_with("Group") ? "" : "group"};
        },
    .body_links = [](const schema::Model& model, GraphId body) { return *model.source().body_links(body); },
    .stated_module = module_in_name,
    .split_tail = "/WithoutBiases",
};

}  // namespace onnxlens::analysis::openvino
