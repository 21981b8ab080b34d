// Nodes whose output is their input.
#include <algorithm>
#include <limits>

#include "../fold/kernels.hpp"
#include "passes.hpp"

namespace onnxlens::edit::passes {
namespace {

bool bypass_if(Rewriter& rewriter, NodeId node, bool is_no_op) {
  return is_no_op && rewriter.bypass(node, rewriter.draft.input(node));
}

bool keeps_shape(const Rewriter& rewriter, NodeId node) {
  return rewriter.same_shape(rewriter.draft.input(node), rewriter.draft.output(node));
}

bool all_are(const std::optional<Sizes>& list, std::int64_t number) {
  return list && std::ranges::all_of(*list, [&](std::int64_t each) { return each == number; });
}

/// Whether broadcasting against the constant `other` leaves `kept` as it is.
bool is_not_widened(const Rewriter& rewriter, NodeId node, ValueId kept, ValueId other) {
  const PayloadPtr constant = rewriter.constant(other);
  if (constant && count_of(constant->dims) == 1 && constant->dims.size() <= rewriter.rank(kept).value_or(0))
    return true;
  return rewriter.same_shape(kept, rewriter.draft.output(node));
}

bool eliminate_neutral_operand(Rewriter& rewriter, NodeId node) {
  const bool by_zero = rewriter.is(node, {"Add", "Sub", "Or", "Xor"});
  if (!by_zero && !rewriter.is(node, {"Mul", "Div", "Pow", "And"})) return false;
  const bool commutes = !rewriter.is(node, {"Sub", "Div", "Pow"});
  for (std::size_t side = 0; side < (commutes ? 2 : 1); ++side) {
    const ValueId kept = rewriter.draft.input(node, side);
    const ValueId other = rewriter.draft.input(node, 1 - side);
    if (rewriter.constant(other) && is_not_widened(rewriter, node, kept, other) &&
        rewriter.is_filled_with(other, by_zero ? 0 : 1))
      return rewriter.bypass(node, kept);
  }
  return false;
}

bool eliminate_settled_choice(Rewriter& rewriter, NodeId node) {
  const Draft& draft = rewriter.draft;
  if (!rewriter.is(node, {"Where"})) return false;
  const bool always = rewriter.is_filled_with(draft.input(node), 1);
  const ValueId chosen = draft.input(node, always ? 1 : 2);
  return (always || rewriter.is_filled_with(draft.input(node), 0)) && rewriter.same_shape(chosen, draft.output(node)) &&
         rewriter.bypass(node, chosen);
}

bool eliminate_repetition(Rewriter& rewriter, NodeId node) {
  const bool undoes = rewriter.is(node, {"Not", "Neg"});
  if (!undoes && !rewriter.is(node, {"Relu", "Abs", "Ceil", "Floor", "Round"})) return false;
  const NodeId first = rewriter.producer(node, 0, {rewriter.draft.nodes[node].op});
  return exists(first) && rewriter.bypass(node, rewriter.draft.input(undoes ? first : node));
}

}  // namespace

bool eliminate_identity(Rewriter& rewriter, NodeId node) {
  return bypass_if(rewriter, node, rewriter.is(node, {"Identity"}));
}

bool eliminate_nop_transpose(Rewriter& rewriter, NodeId node) {
  if (!rewriter.is(node, {"Transpose"})) return false;
  const std::optional<Sizes> given = rewriter.attributes(node).integers("perm");
  const std::optional<std::size_t> rank = given ? given->size() : rewriter.rank(rewriter.draft.input(node));
  const std::optional<Sizes> axes = rank ? fold::permutation(rewriter.attributes(node), *rank) : std::nullopt;
  return bypass_if(rewriter, node, axes && std::ranges::is_sorted(*axes));
}

bool eliminate_nop_cast(Rewriter& rewriter, NodeId node) {
  if (!rewriter.is(node, {"Cast", "CastLike"})) return false;
  const ElementType type = rewriter.fact(rewriter.draft.input(node)).type;
  // A cast to a float of 8 bits saturates, also from the same type.
  const bool is_exact = schema::is_known(type) && (!schema::is_floating(type) || is_computable_float(type));
  return bypass_if(rewriter, node, is_exact && type == rewriter.fact(rewriter.draft.output(node)).type);
}

bool eliminate_nop_dropout(Rewriter& rewriter, NodeId node) {
  if (!rewriter.is(node, {"Dropout"}) || rewriter.draft.is_used(rewriter.draft.output(node, 1))) return false;
  if (rewriter.opset(node) < 7) return bypass_if(rewriter, node, rewriter.attributes(node).integer("is_test", 0) != 0);
  const ValueId training = rewriter.draft.input(node, 2);
  return bypass_if(rewriter, node, !exists(training) || rewriter.is_filled_with(training, 0));
}

bool eliminate_nop_reshape(Rewriter& rewriter, NodeId node) {
  return bypass_if(rewriter, node,
                   rewriter.is(node, {"Reshape", "Flatten", "Squeeze", "Unsqueeze"}) && keeps_shape(rewriter, node));
}

bool eliminate_nop_expand(Rewriter& rewriter, NodeId node) {
  return bypass_if(rewriter, node, rewriter.is(node, {"Expand", "Tile"}) && keeps_shape(rewriter, node));
}

bool eliminate_nop_slice(Rewriter& rewriter, NodeId node) {
  if (!rewriter.is(node, {"Slice"})) return false;
  if (exists(rewriter.draft.input(node, 4)) && !all_are(rewriter.list(node, 4, "steps"), 1)) return false;
  const bool takes_all = all_are(rewriter.list(node, 1, "starts"), 0) &&
                         all_are(rewriter.list(node, 2, "ends"), std::numeric_limits<std::int64_t>::max());
  return bypass_if(rewriter, node, takes_all || keeps_shape(rewriter, node));
}

bool eliminate_nop_pad(Rewriter& rewriter, NodeId node) {
  return bypass_if(rewriter, node, rewriter.is(node, {"Pad"}) && all_are(rewriter.list(node, 1, "pads"), 0));
}

bool eliminate_nop_concat(Rewriter& rewriter, NodeId node) {
  Draft& draft = rewriter.draft;
  if (rewriter.is(node, {"Split"})) return bypass_if(rewriter, node, draft.nodes[node].outputs.size() == 1);
  if (!rewriter.is(node, {"Concat"})) return false;
  if (draft.nodes[node].inputs.size() == 1) return bypass_if(rewriter, node, true);
  const std::int64_t axis = rewriter.attributes(node).integer("axis", 1);
  ValueList parts;
  for (const ValueId part : draft.nodes[node].inputs) {
    if (rewriter.fact(draft.resolve(part)).shape.at(axis) != analysis::Dim{0}) parts.push_back(part);
  }
  if (parts.empty() || parts.size() == draft.nodes[node].inputs.size()) return false;
  draft.set_inputs(node, parts);
  return true;
}

bool eliminate_nop_arithmetic(Rewriter& rewriter, NodeId node) {
  if (rewriter.opset(node) < 7) return false;  // Attributes said how to broadcast.
  if (rewriter.is(node, {"Sum", "Mean", "Min", "Max"}))
    return bypass_if(rewriter, node, rewriter.draft.nodes[node].inputs.size() == 1);
  return eliminate_neutral_operand(rewriter, node) || eliminate_settled_choice(rewriter, node) ||
         eliminate_repetition(rewriter, node);
}

}  // namespace onnxlens::edit::passes
