#include "overflows.hpp"

#include <algorithm>

namespace onnxlens::edit {
namespace {

/// With floats that gives NaN or an infinity, and the model runs on.
bool may_divide_by_zero(const Rewriter& rewriter, NodeId node) {
  if (!rewriter.is(node, {"Div", "Mod", "Reciprocal"})) return false;
  const analysis::Fact& divisor = rewriter.fact(rewriter.draft.input(node, rewriter.is(node, {"Reciprocal"}) ? 0 : 1));
  return schema::is_floating(divisor.type) && std::ranges::any_of(divisor.value, [](analysis::Dim element) {
           return element.is_symbolic() && element.bounds().low <= 0 && element.bounds().high >= 0;
         });
}

}  // namespace

void Overflows::visit(NodeId node) {
  const Draft& draft = rewriter_.draft;
  const auto is_doubtful = [&](ValueId id) { return may_change(draft.resolve(id)); };
  const auto is_safe = [&](analysis::Dim element) { return is_modest(element); };
  for (const ValueId id : draft.nodes[node].outputs) {
    const analysis::Fact& fact = rewriter_.fact(id);
    if (fact.value.empty()) continue;
    // Which types a value has passed through inside a body or function is not seen from here.
    const bool may_be_narrow = traits(fact.type).bits < 64 || draft.nodes[node].has_bodies || !rewriter_.is_plain(node);
    doubtful_[id] =
        may_divide_by_zero(rewriter_, node) || (may_be_narrow && !std::ranges::all_of(fact.value, is_safe)) ||
        (std::ranges::any_of(draft.nodes[node].inputs, is_doubtful) && !rewriter_.is(node, {"Shape", "Size"}));
  }
}

bool Overflows::is_modest(analysis::Dim element) {
  constexpr std::int64_t exact_in_float32 = 1 << 24;
  if (element.kind() == analysis::DimKind::ratio) element = element.operands()[0];
  if (!element.is_symbolic() || element.symbol() != nullptr) return true;
  if (element.bounds().low >= -exact_in_float32 && element.bounds().high <= exact_in_float32) return true;
  if (!axes_) {
    axes_.emplace();
    for (const ValueId id : rewriter_.draft.values.ids()) {
      for (const analysis::Dim size : rewriter_.fact(id).shape) {
        if (size.is_symbolic()) axes_->insert(size.bits());
      }
    }
  }
  return axes_->contains(element.bits());
}

}  // namespace onnxlens::edit
