// Finds runs of nodes that one operator could do. Each test is given the last node of its run.
#include <algorithm>
#include <array>
#include <onnxlens/analysis/blocks.hpp>
#include <onnxlens/analysis/onnx/signatures.hpp>

#include "../../distinct.hpp"
#include "rules.hpp"

namespace onnxlens::analysis::lints {
namespace {

bool has_constant_parameters(const Context& context, NodeId node) {
  const std::span<const ValueId> inputs = context.wiring.inputs(node);
  return inputs.size() > 1 && std::ranges::all_of(inputs.subspan(1), [&](ValueId value) {
           const NodeId producer = exists(value) ? context.wiring.value(value).producer : no<NodeId>;
           // Folding into dequantized weights would undo the quantization.
           return !exists(value) || (context.is_constant(value) && !context.is(producer, "DequantizeLinear"));
         });
}

bool is_plain_convolution(const Context& context, NodeId node) {
  return context.is(node, "Conv") && has_constant_parameters(context, node);
}

bool is_batch_norm_after_conv(const Context& context, NodeId node) {
  if (!context.is(node, "BatchNormalization") || !has_constant_parameters(context, node)) return false;
  const bool is_training = std::ranges::count_if(context.wiring.outputs(node), exists<ValueId>) > 1;
  const NodeId before = context.private_source(node);
  return !is_training && (context.is(before, "Conv") || context.is(before, "ConvTranspose")) &&
         has_constant_parameters(context, before);
}

bool is_conv_after_zero_pad(const Context& context, NodeId node) {
  const NodeId pad = context.is(node, "Conv") ? context.private_source(node) : no<NodeId>;
  if (!context.is(pad, "Pad") || context.wiring.inputs(pad).size() > 3) return false;
  const auto attribute = [&](NodeId of, std::string_view name) {
    return context.model.attribute(of, name).value_or(schema::Attribute{});
  };
  const auto is_default = [](std::string_view text, std::string_view usual) { return text.empty() || text == usual; };
  if (!is_default(attribute(pad, "mode").text, "constant") || !is_default(attribute(node, "auto_pad").text, "NOTSET"))
    return false;
  const ValueId filler = context.wiring.input(pad, 2);
  if (exists(filler) ? scalar_constant(context.model, context.roles, filler) != 0.0
                     : attribute(pad, "value").number != 0)
    return false;

  auto pads = attribute(pad, "pads").integers;
  for (const Dim size : context.fact(context.wiring.input(pad, 1)).integers()) pads.push_back(size.constant_or(-1));
  const std::size_t rank = pads.size() / 2;
  return rank > 2 && std::ranges::min(pads) == 0 && pads[0] == 0 && pads[1] == 0 && pads[rank] == 0 &&
         pads[rank + 1] == 0;
}

/// For an Add of a constant to the output of a node that nothing else reads: that node and the constant's shape.
std::pair<NodeId, DimList> bias_after(const Context& context, NodeId node) {
  for (std::size_t side = 0; side < 2 && context.is(node, "Add"); ++side) {
    const ValueId bias = context.wiring.input(node, 1 - side);
    if (context.is_constant(bias)) return {context.private_source(node, side), context.fact(bias).shape};
  }
  return {no<NodeId>, {}};
}

bool is_bias_after_conv(const Context& context, NodeId node) {
  const auto [conv, bias] = bias_after(context, node);
  if (!is_plain_convolution(context, conv) || !bias.is_known()) return false;
  const DimList weights = context.fact(context.wiring.input(conv, 1)).shape;
  // Shapes broadcast from their ends, and the channels are the second axis.
  const Dim channels = bias.at(1 - std::ssize(weights));
  return weights.size() > 2 && bias.size() <= weights.size() && channels.is_constant() && channels == weights[0] &&
         bias.product() == channels;
}

bool is_bias_after_matmul(const Context& context, NodeId node) {
  const auto [product, bias] = bias_after(context, node);
  if (!context.is(product, "MatMul") || !has_constant_parameters(context, product)) return false;
  const Fact& left = context.fact(context.wiring.input(product, 0));
  const DimList right = context.fact(context.wiring.input(product, 1)).shape;
  return is_floating(left.type) && left.shape.size() == 2 && right.size() == 2 && bias.size() == 1 &&
         bias[0] == right[1];
}

bool is_reshape_after_reshape(const Context& context, NodeId node) {
  if (!context.is(node, "Reshape") || !context.is(context.private_source(node), "Reshape")) return false;
  // A zero copies a size of the input, which the first Reshape may have changed.
  const DimList sizes = context.fact(context.wiring.input(node, 1)).integers();
  return sizes.is_constant() && std::ranges::find(sizes, Dim{0}) == sizes.end();
}

struct Fusion {
  const FindingKind& kind;
  bool (*ends_at)(const Context&, NodeId);
  std::string_view noun;
  std::string_view predicate;
  const char* passes;  // Of `simplify`.
};

constexpr std::array fusions{
    Fusion{kinds::unfused_batch_norm, is_batch_norm_after_conv, "BatchNormalization node",
           "that can fold into the convolution before", "fuse_bn_into_conv"},
    Fusion{kinds::missed_fusion, is_conv_after_zero_pad, "Conv node", "that can take over the Pad before",
           "fuse_pad_into_conv"},
    Fusion{kinds::missed_fusion, is_bias_after_conv, "Add node", "that can be the bias of the Conv before",
           "fuse_add_bias_into_conv"},
    Fusion{kinds::missed_fusion, is_bias_after_matmul, "Add node", "that can be a Gemm with the MatMul before",
           "fuse_matmul_add_into_gemm"},
    Fusion{kinds::missed_fusion, is_reshape_after_reshape, "Reshape node", "directly after another",
           "fuse_consecutive_reshapes"},
};

/// A formula that the standard has an operator for. It takes a new export to use that.
struct Replacement {
  Idiom idiom;
  std::string_view noun;
  std::string_view op;
};

constexpr std::array replacements{
    Replacement{Idiom::layer_norm, "layer norm", "LayerNormalization"},
    Replacement{Idiom::rms_norm, "RMS norm", "RMSNormalization"},
    Replacement{Idiom::gelu, "GELU", "Gelu"},
    Replacement{Idiom::hard_swish, "hard swish activation", "HardSwish"},
    Replacement{Idiom::mish, "Mish activation", "Mish"},
};

/// Finding blocks takes longer than all other advice, and each of the formulas has one of these.
bool may_have_formulas(const Context& context) {
  return std::ranges::any_of(context.live_nodes(), [&](NodeId node) {
    const Role role = context.roles[node];
    return role == Role::square_root || role == Role::erf || role == Role::tanh || role == Role::hard_sigmoid ||
           role == Role::clip;
  });
}

void lint_formulas(Context& context) {
  const Network network{context.model, context.shapes};
  const Blocks blocks{network};
  std::array<std::vector<NodeId>, replacements.size()> ends;
  blocks.for_each_block(blocks.root(), [&](BlockId id) {
    const auto* const replacement = std::ranges::find(replacements, blocks[id].idiom, &Replacement::idiom);
    if (blocks[id].kind != BlockKind::fused || blocks[id].is_unconfirmed || replacement == replacements.end()) return;
    bool has_sigmoid = false;  // Gelu does not offer that approximation.
    blocks.for_each_vertex(id, [&](VertexId vertex) { has_sigmoid |= network.graph()[vertex].role == Role::sigmoid; });
    if (!has_sigmoid)
      ends[static_cast<std::size_t>(replacement - replacements.begin())].push_back(
          network.graph()[blocks[id].last].node);
  });
  for (std::size_t at = 0; at < replacements.size(); ++at) {
    const Replacement& replacement = replacements[at];
    const unsigned opset = onnx::signatures_of("", replacement.op).front().since;
    make_distinct(ends[at]);
    context.report_nodes(kinds::missed_fusion, Group::of(ends[at]), replacement.noun,
                         concat("written out, where opset ", opset, " has ", replacement.op));
  }
}

}  // namespace

void lint_fusions(Context& context) {
  for (const Fusion& fusion : fusions) {
    Group group;
    for (const NodeId node : context.live_nodes()) {
      if (fusion.ends_at(context, node)) group.add({node});
    }
    context.report_nodes(fusion.kind, group, fusion.noun, fusion.predicate, simplify_with(fusion.passes));
  }
  if (context.wants(kinds::missed_fusion) && may_have_formulas(context)) lint_formulas(context);
}

}  // namespace onnxlens::analysis::lints
