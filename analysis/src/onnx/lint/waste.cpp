// Finds nodes that do nothing, or that undo each other.
#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "rules.hpp"

namespace onnxlens::analysis::lints {
namespace {

using Permutation = SmallVector<std::int64_t, 8>;

/// Nothing if it is not known, or is no permutation.
std::optional<Permutation> permutation_of(const Context& context, NodeId node) {
  const std::optional<schema::Attribute> stated = context.model.attribute(node, "perm");
  const DimList shape = context.fact(context.wiring.input(node, 0)).shape;
  if (stated ? stated->integers.empty() : !shape.is_known()) return std::nullopt;
  Permutation reversed(stated ? stated->integers.size() : shape.size(), 0);
  if (reversed.size() > context.model.limits().max_rank) return std::nullopt;
  std::iota(reversed.begin(), reversed.end(), 0);
  std::ranges::reverse(reversed);
  if (!stated) return reversed;
  return std::ranges::is_permutation(stated->integers, reversed) ? std::optional{stated->integers} : std::nullopt;
}

bool undoes(const Permutation& second, const Permutation& first) {
  for (std::size_t axis = 0; axis < second.size() && second.size() == first.size(); ++axis) {
    if (first[static_cast<std::size_t>(second[axis])] != static_cast<std::int64_t>(axis)) return false;
  }
  return second.size() == first.size();
}

/// Whether it maps each element by itself, so that the layout does not matter to it.
bool ignores_layout(const Context& context, NodeId node) {
  const Role role = context.roles[node];
  if (role == Role::clip || role == Role::cast || role == Role::identity) return true;
  if (role == Role::softmax || context.is(node, "Hardmax") || context.is(node, "Det")) return false;
  const Family family = family_of(role);
  return (family == Family::activation || family == Family::arithmetic) && role != Role::select &&
         context.model.op(node).domain.empty() && context.wiring.inputs(node).size() == 1;
}

void lint_transposes(Context& context) {
  Group idle;
  Group cancelling;
  Group merging;
  Group apart;
  // A Transpose may feed any number of others, so each is decoded once.
  std::unordered_map<NodeId, Permutation> known;
  for (const NodeId node : context.live_nodes()) {
    if (!context.is(node, "Transpose")) continue;
    if (std::optional<Permutation> order = permutation_of(context, node)) known.emplace(node, *std::move(order));
  }
  for (const NodeId node : context.live_nodes()) {
    const auto own = context.is(node, "Transpose") ? known.find(node) : known.end();
    if (own == known.end()) continue;
    if (std::ranges::is_sorted(own->second)) {
      idle.add({node});
    } else if (const auto before = known.find(context.source(node)); before != known.end()) {
      if (undoes(own->second, before->second)) {
        cancelling.add({node});
      } else if (exists(context.private_source(node)) && !std::ranges::is_sorted(before->second)) {
        merging.add({node});
      }
    } else {
      NodeId at = context.private_source(node);
      for (int steps = 0; steps < 8 && exists(at) && ignores_layout(context, at); ++steps)
        at = context.private_source(at);
      if (known.contains(at) && undoes(own->second, known.at(at))) apart.add({node});
    }
  }
  const Fix fuse = simplify_with("fuse_consecutive_transposes,eliminate_nop_transpose");
  context.report_nodes(kinds::nop_transpose, idle, "Transpose node", "keeping every axis in its place",
                       simplify_with("eliminate_nop_transpose"));
  context.report_nodes(kinds::consecutive_transposes, cancelling, "Transpose node", "cancelling the one before", fuse);
  context.report_nodes(kinds::consecutive_transposes, merging, "Transpose node", "directly after another", fuse);
  context.report_nodes(kinds::consecutive_transposes, apart, "Transpose node",
                       "cancelling an earlier one, with only element-wise operators between");
}

/// Whether the node is all that stands between an output and a value that must keep its own name.
bool names_an_output(const Context& context, NodeId node) {
  const ValueId input = context.wiring.input(node, 0);
  const ValueId output = context.wiring.output(node);
  if (!exists(input) || !exists(output)) return true;
  const schema::Value& from = context.wiring.value(input);
  const schema::Value& to = context.wiring.value(output);
  return to.is_output && (!exists(from.producer) || from.is_output || from.graph != to.graph);
}

void lint_identities(Context& context) {
  Group identities;
  for (const NodeId node : context.live_nodes()) {
    if (context.is(node, "Identity") && !names_an_output(context, node)) identities.add({node});
  }
  context.report_nodes(kinds::identity, identities, "Identity node", "", simplify_with("eliminate_identity"));
}

void lint_casts(Context& context) {
  Group idle;
  Group chained;
  const auto changes_nothing = [&](NodeId node) {
    const schema::ElementType from = context.fact(context.wiring.input(node, 0)).type;
    // Another call of a function may bring another type.
    return is_known(from) && from == context.fact(context.wiring.output(node)).type &&
           !exists(context.model.graph(context.model.graph_of(node)).function);
  };
  for (const NodeId node : context.live_nodes()) {
    if (!context.is(node, "Cast")) continue;
    if (changes_nothing(node)) {
      if (!names_an_output(context, node)) idle.add({node});
    } else if (const NodeId before = context.private_source(node);
               context.is(before, "Cast") && !changes_nothing(before)) {
      chained.add({node});
    }
  }
  context.report_nodes(kinds::redundant_cast, idle, "Cast node", "to the type that the input has",
                       simplify_with("eliminate_nop_cast"));
  context.report_nodes(kinds::redundant_cast, chained, "Cast node",
                       "directly after another, which is needed only if that one rounds");
}

/// Expanding a constant keeps a file small, and so does storing it in a narrower type.
bool is_worth_folding(const Context& context, NodeId node) {
  const Role role = context.roles[node];
  const Family family = family_of(role);
  const bool has_a_purpose = role == Role::other || role == Role::expand || role == Role::cast ||
                             role == Role::identity || family == Family::quantization || family == Family::constant ||
                             family == Family::control;
  if (has_a_purpose || !context.is_constant(context.wiring.output(node))) return false;
  return std::ranges::all_of(context.wiring.inputs(node), [&](ValueId input) {
    if (!exists(input)) return true;
    const schema::Value& value = context.wiring.value(input);
    return exists(value.producer) ? context.roles[value.producer] == Role::constant : !value.is_input;
  });
}

void lint_constants(Context& context) {
  std::vector<NodeId> nodes;
  for (const NodeId node : context.live_nodes()) {
    if (is_worth_folding(context, node)) nodes.push_back(node);
  }
  if (nodes.empty()) return;
  context.report_nodes(kinds::foldable_constants, Group::of(nodes), "node",
                       concat("computing on stored constants alone (", operator_counts(context.model, nodes), ')'),
                       simplify_with("fold_constants,eliminate_dead_nodes"));
}

}  // namespace

void lint_waste(Context& context) {
  lint_transposes(context);
  lint_identities(context);
  lint_casts(context);
  lint_constants(context);
}

}  // namespace onnxlens::analysis::lints
