// Two nodes of one kind in a row.
#include <algorithm>
#include <array>
#include <numeric>

#include "../fold/kernels.hpp"
#include "passes.hpp"

namespace onnxlens::edit::passes {
namespace {

Integers as_integers(const Sizes& sizes) { return {sizes.begin(), sizes.end()}; }

/// Axes counted from the start; nothing if one is out of range, or negative while the rank is unknown.
std::optional<Sizes> from_start(std::optional<Sizes> axes, std::optional<std::size_t> rank) {
  for (std::size_t at = 0; axes && at < axes->size(); ++at) {
    const std::int64_t axis = (*axes)[at];
    if (rank ? !axis_in(axis, *rank) : axis < 0) return std::nullopt;
    if (rank) (*axes)[at] = static_cast<std::int64_t>(*axis_in(axis, *rank));
  }
  return axes;
}

/// Starts, ends, axes and steps.
using SliceLists = std::array<Sizes, 4>;

std::optional<SliceLists> slice_lists(const Rewriter& rewriter, NodeId node) {
  const Draft& draft = rewriter.draft;
  const std::optional<Sizes> starts = rewriter.integers(draft.input(node, 1));
  if (!starts) return std::nullopt;
  Sizes leading(starts->size(), 0);
  std::iota(leading.begin(), leading.end(), 0);
  const auto list_or = [&](std::size_t at, const Sizes& otherwise) {
    return exists(draft.input(node, at)) ? rewriter.integers(draft.input(node, at)) : otherwise;
  };
  const std::array lists{starts, rewriter.integers(draft.input(node, 2)),
                         from_start(list_or(3, leading), rewriter.rank(draft.input(node))),
                         list_or(4, Sizes(starts->size(), 1))};
  if (!std::ranges::all_of(lists,
                           [&](const std::optional<Sizes>& list) { return list && list->size() == starts->size(); }))
    return std::nullopt;
  return SliceLists{*lists[0], *lists[1], *lists[2], *lists[3]};
}

/// Whether every value of one type is a value of the other.
bool holds_all_of(ElementType wide, ElementType narrow) {
  if (narrow == ElementType::boolean) return is_computable_float(wide) || is_computable_integer(wide);
  if (traits(wide).bits <= traits(narrow).bits) return false;
  if (is_computable_float(narrow)) return is_computable_float(wide);
  return is_computable_integer(narrow) && traits(wide).kind == schema::ElementClass::signed_integer;
}

}  // namespace

bool fuse_consecutive_transposes(Rewriter& rewriter, NodeId node) {
  const NodeId first = rewriter.is(node, {"Transpose"}) ? rewriter.producer(node, 0, {"Transpose"}) : no<NodeId>;
  if (!exists(first)) return false;
  const ValueId source = rewriter.draft.input(first);
  std::optional<Sizes> given = rewriter.attributes(node).integers("perm");
  if (!given) given = rewriter.attributes(first).integers("perm");
  if (!given) return rewriter.bypass(node, source);  // Both reverse the axes.
  const std::optional<Sizes> inner = fold::permutation(rewriter.attributes(first), given->size());
  const std::optional<Sizes> outer = fold::permutation(rewriter.attributes(node), given->size());
  if (!inner || !outer) return false;
  Integers both;
  for (const std::int64_t axis : *outer) both.push_back((*inner)[axis]);
  if (std::ranges::is_sorted(both) && rewriter.bypass(node, source)) return true;
  rewriter.draft.set_attribute(node, {"perm", both});
  rewriter.set_input(node, 0, source);
  return true;
}

bool fuse_consecutive_reshapes(Rewriter& rewriter, NodeId node) {
  const Operators views{"Reshape", "Flatten", "Squeeze", "Unsqueeze"};
  Draft& draft = rewriter.draft;
  const NodeId first =
      rewriter.is(node, views) && rewriter.opset(node) >= 5 ? rewriter.producer(node, 0, views) : no<NodeId>;
  if (!exists(first)) return false;
  const ValueId source = draft.input(first);
  if (rewriter.same_shape(source, draft.output(node)) && rewriter.bypass(node, source)) return true;
  if (rewriter.is(node, {"Reshape"})) {
    // A zero in the target copies a size from the input, so the input matters.
    const std::optional<Sizes> target = rewriter.integers(draft.input(node, 1));
    if (rewriter.attributes(node).integer("allowzero", 0) != 0 || (target && std::ranges::count(*target, 0) == 0)) {
      rewriter.set_input(node, 0, source);
      return true;
    }
  }
  const std::optional<Sizes> target = constant_target(rewriter, node, source);
  if (!target || draft.values[draft.output(first)].uses > 1) return false;
  draft.nodes[node].op = "Reshape";
  draft.nodes[node].attributes.clear();
  draft.set_inputs(node, {source, rewriter.add_integers(node, "shape", *target)});
  return true;
}

bool fuse_consecutive_unsqueezes(Rewriter& rewriter, NodeId node) {
  Draft& draft = rewriter.draft;
  const NodeId first = rewriter.is(node, {"Unsqueeze"}) ? rewriter.sole_producer(node, 0, {"Unsqueeze"}) : no<NodeId>;
  if (!exists(first) || !rewriter.takes_constants(node)) return false;
  std::optional<Sizes> axes = from_start(rewriter.list(first, 1, "axes"), rewriter.rank(draft.output(first)));
  std::optional<Sizes> later = from_start(rewriter.list(node, 1, "axes"), rewriter.rank(draft.output(node)));
  const auto is_small = [&](std::int64_t axis) { return std::cmp_less(axis, draft.model().limits().max_rank); };
  if (!axes || !later || !is_small(std::ssize(*axes) + std::ssize(*later)) || !std::ranges::all_of(*axes, is_small))
    return false;
  std::ranges::sort(*later);
  for (const std::int64_t added : *later) {
    for (std::int64_t& axis : *axes) axis += axis >= added ? 1 : 0;
  }
  axes->append(*later);
  std::ranges::sort(*axes);
  if (rewriter.opset(node) >= 13) {
    draft.set_inputs(node, {draft.input(first), rewriter.add_integers(node, "axes", *axes)});
  } else {
    draft.set_attribute(node, {"axes", as_integers(*axes)});
    draft.set_inputs(node, {draft.input(first)});
  }
  return true;
}

bool fuse_consecutive_slices(Rewriter& rewriter, NodeId node) {
  const NodeId first =
      rewriter.is(node, {"Slice"}) && rewriter.opset(node) >= 10 ? rewriter.producer(node, 0, {"Slice"}) : no<NodeId>;
  if (!exists(first) || !rewriter.takes_constants(node)) return false;
  std::optional<SliceLists> lists = slice_lists(rewriter, first);
  const std::optional<SliceLists> later = slice_lists(rewriter, node);
  if (!lists || !later || (*lists)[2].size() > rewriter.draft.model().limits().max_rank) return false;
  if (std::ranges::find_first_of((*later)[2], (*lists)[2]) != (*later)[2].end()) return false;
  constexpr std::array names{"starts", "ends", "axes", "steps"};
  ValueList inputs{rewriter.draft.input(first)};
  for (std::size_t at = 0; at < names.size(); ++at) {
    (*lists)[at].append((*later)[at]);
    inputs.push_back(rewriter.add_integers(node, names[at], (*lists)[at]));
  }
  rewriter.draft.set_inputs(node, inputs);
  return true;
}

bool fuse_consecutive_concats(Rewriter& rewriter, NodeId node) {
  constexpr std::size_t max_parts = 256;  // Keeps the work on a long chain linear.
  Draft& draft = rewriter.draft;
  if (!rewriter.is(node, {"Concat"})) return false;
  const auto axis_of = [&](NodeId concat) {
    const std::int64_t axis = rewriter.attributes(concat).integer("axis", 1);
    return axis < 0 ? axis + static_cast<std::int64_t>(rewriter.rank(draft.output(node)).value_or(0)) : axis;
  };
  ValueList parts;
  bool fused = false;
  for (std::size_t at = 0; at < draft.nodes[node].inputs.size(); ++at) {
    const NodeId first = rewriter.sole_producer(node, at, {"Concat"});
    const bool joins = exists(first) && axis_of(first) == axis_of(node) && draft.nodes[first].inputs.size() < max_parts;
    joins ? parts.append(draft.nodes[first].inputs) : parts.push_back(draft.input(node, at));
    fused |= joins;
  }
  if (fused) draft.set_inputs(node, parts);
  return fused;
}

bool fuse_consecutive_casts(Rewriter& rewriter, NodeId node) {
  const Draft& draft = rewriter.draft;
  const NodeId first = rewriter.is(node, {"Cast"}) ? rewriter.producer(node, 0, {"Cast"}) : no<NodeId>;
  if (!exists(first)) return false;
  const ElementType last = rewriter.fact(draft.output(node)).type;
  if (!is_computable_float(last) && !is_computable_integer(last)) return false;
  if (!holds_all_of(rewriter.fact(draft.output(first)).type, rewriter.fact(draft.input(first)).type)) return false;
  rewriter.set_input(node, 0, draft.input(first));
  return true;
}

}  // namespace onnxlens::edit::passes
