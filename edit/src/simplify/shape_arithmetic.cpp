// Uses what inference knows of small integer tensors: their numbers, or their formulas.
#include <algorithm>
#include <unordered_map>

#include "overflows.hpp"
#include "passes.hpp"

namespace onnxlens::edit::passes {
namespace {

/// Whether inference has a number or a formula for each element.
bool is_spelled_out(const analysis::Fact& fact) {
  const bool is_index =
      fact.type == ElementType::int64 || fact.type == ElementType::int32 || fact.type == ElementType::boolean;
  const auto is_whole = [](analysis::Dim dim) {
    return dim.is_constant() || (dim.is_symbolic() && dim.kind() != analysis::DimKind::ratio);
  };
  return fact.kind == schema::TypeKind::tensor && is_index && fact.shape.is_constant() && fact.value.is_known() &&
         fact.shape.product() == analysis::Dim{std::ssize(fact.value)} && std::ranges::all_of(fact.value, is_whole);
}

bool fold_known_numbers(Rewriter& rewriter, ValueId id) {
  const analysis::Fact& fact = rewriter.fact(id);
  const std::optional<Sizes> numbers = constant_sizes(fact.value);
  if (!numbers || !rewriter.can_materialize(rewriter.draft.values[id].producer)) return false;
  ArrayWriter writer{fact.type, *constant_sizes(fact.shape)};
  for (std::size_t at = 0; at < numbers->size(); ++at) writer.set(at, (*numbers)[at]);
  rewriter.materialize(id, held_payload(writer.finish()));
  return true;
}

/// Where Expand leaves a size as it is, its target may as well say 1.
std::optional<Sizes> constant_expansion(const Rewriter& rewriter, NodeId node) {
  const analysis::DimList from = rewriter.fact(rewriter.draft.input(node)).shape;
  const analysis::DimList to = rewriter.fact(rewriter.draft.output(node)).shape;
  if (!from.is_known() || !to.is_known()) return std::nullopt;
  Sizes target;
  for (std::int64_t axis = -std::ssize(to); axis < 0; ++axis) {
    if (!same_dim(to.at(axis), from.at(axis)) && !to.at(axis).is_constant()) return std::nullopt;
    target.push_back(to.at(axis).constant_or(1));
  }
  return target;
}

bool fold_target(Rewriter& rewriter, NodeId node) {
  Draft& draft = rewriter.draft;
  if (!rewriter.is(node, {"Reshape", "Expand"}) || !exists(draft.input(node, 1))) return false;
  const DraftValue& given = draft.values[draft.input(node, 1)];
  // An input stays in use, even if the sizes that it must hold are known.
  if (!exists(given.producer) || rewriter.is(given.producer, {"Constant"})) return false;
  const std::optional<Sizes> target = rewriter.is(node, {"Expand"})
                                          ? constant_expansion(rewriter, node)
                                          : constant_target(rewriter, node, draft.input(node));
  if (!target) return false;
  draft.remove_attribute(node, "allowzero");
  rewriter.set_input(node, 1, rewriter.add_integers(node, "shape", *target));
  return true;
}

/// Whether the Reshape `node` works out this axis itself.
bool is_left_open(const Rewriter& rewriter, NodeId node, std::int64_t axis) {
  if (!rewriter.is(node, {"Reshape"})) return false;
  const ValueId target = rewriter.draft.input(node, 1);
  const std::optional<Sizes> numbers = rewriter.integers(target);
  return (numbers && axis < std::ssize(*numbers) ? analysis::Dim{(*numbers)[axis]}
                                                 : rewriter.fact(target).integers().at(axis)) == analysis::Dim{-1};
}

}  // namespace

std::optional<Sizes> constant_target(const Rewriter& rewriter, NodeId node, ValueId from) {
  const analysis::DimList source = rewriter.fact(from).shape;
  const analysis::DimList result = rewriter.fact(rewriter.draft.output(node)).shape;
  if (!result.is_known() || !rewriter.takes_constants(node)) return std::nullopt;
  Sizes target;
  std::optional<std::int64_t> open;
  bool may_copy_zero = false;
  for (std::int64_t axis = 0; axis < std::ssize(result); ++axis) {
    const analysis::Dim dim = result.at(axis);
    if (dim.constant_or(0) > 0) {
      target.push_back(*dim.constant());
    } else if (same_dim(dim, source.at(axis))) {
      target.push_back(0);
      may_copy_zero |= dim.bounds().low <= 0;
    } else {
      if (std::exchange(open, axis)) return std::nullopt;
      target.push_back(-1);
    }
  }
  // -1 cannot be worked out beside a size of zero, so it may stand there only if it did before.
  if (open && may_copy_zero && !is_left_open(rewriter, node, *open)) return std::nullopt;
  return target;
}

std::size_t fold_shapes(Rewriter& rewriter) {
  Draft& draft = rewriter.draft;
  Overflows overflows{rewriter};
  std::size_t count = 0;
  for (const DraftGraph& graph : draft.graphs) {
    // Facts are interned, so values with equal formulas share one.
    std::unordered_map<const analysis::Fact*, ValueId> first_with;
    for (const NodeId node : graph.nodes) {
      if (draft.nodes[node].is_live) overflows.visit(node);
      if (!rewriter.is_plain(node)) continue;
      count += fold_target(rewriter, node) ? 1 : 0;
      const ValueId id = draft.output(node);
      if (draft.nodes[node].outputs.size() != 1 || !draft.is_used(id) || !is_spelled_out(rewriter.fact(id))) continue;
      if (overflows.may_change(id)) continue;
      if (rewriter.fact(id).value.is_constant()) {
        count += fold_known_numbers(rewriter, id) ? 1 : 0;
        continue;
      }
      ValueId& first = first_with.try_emplace(&rewriter.fact(id), id).first->second;
      if (draft.values[first].is_removed) first = id;
      count += rewriter.bypass(node, first) ? 1 : 0;
    }
  }
  return count;
}

}  // namespace onnxlens::edit::passes
