// Uses what operators require of their inputs to simplify expressions, earlier ones too.
#include <algorithm>

#include "algebra.hpp"

namespace onnxlens::analysis::shapes {
namespace {

// Each thing learnt makes expressions be rebuilt, so their number is bounded.
constexpr std::uint32_t max_epochs = 20'000;
constexpr unsigned max_rewrite_depth = 200;

bool contains(Dim dim, Dim part) {
  return dim == part || std::ranges::any_of(dim.operands(), [&](Dim operand) { return contains(operand, part); });
}

/// Whether writing `by` for the atom tells a person more.
bool improves(Dim atom, Dim by) {
  if (atom.kind() == DimKind::product || !by.is_known() || contains(by, atom)) return false;
  if (atom.kind() == DimKind::symbol && by.is_symbolic() && atom.symbol()->kind != SymbolKind::input)
    return by.expression().symbol_kinds < atom.expression().symbol_kinds || simpler(atom, by) == by ||
           (by.expression().symbol_kinds < 2 * atom.expression().symbol_kinds &&
            by.expression().newest_symbol < atom.expression().id);
  return simpler(atom, by) == by;
}

}  // namespace

void Algebra::replace(Dim atom, Dim by) {
  // A minimum that equals one of its operands bounds that operand.
  if (atom.kind() == DimKind::min) assume_within(by, {.high = atom.bounds().high});
  assume_within(by, {.low = atom.bounds().low});
  atom.expression().replacement = by;
  ++epoch_;
}

void Algebra::assume_equal(Dim a, Dim b) {
  const Dim difference = current(a) - current(b);
  if (!difference.is_symbolic() || epoch_ >= max_epochs) return;
  Terms terms = terms_of(difference);
  std::ranges::reverse(terms);  // The newest atom is the one to lose.
  for (const Term& term : terms) {
    if (!term.monomial.is_symbolic()) continue;
    const Dim rest = term.monomial * term.coefficient - difference;
    if (floor_mod(rest, term.coefficient) != 0) continue;
    if (const Dim by = floor_div(rest, term.coefficient); improves(term.monomial, by))
      return replace(term.monomial, by);
  }
}

void Algebra::assume_within(Dim dim, Bounds bounds) {
  if (!dim.is_symbolic() || epoch_ >= max_epochs) return;
  Bounds& known = dim.expression().bounds;
  bounds = {std::max(known.low, bounds.low), std::min(known.high, bounds.high)};
  if ((bounds.low == known.low && bounds.high == known.high) || bounds.low > bounds.high) return;
  known = bounds;
  ++epoch_;

  const Dim low = bounds.low == no_low ? Dim{} : bounds.low;
  const Dim high = bounds.high == no_high ? Dim{} : bounds.high;
  const auto narrow = [&](Dim operand, Dim least, Dim most) {
    assume_within(operand, {least.constant_or(no_low), most.constant_or(no_high)});
  };
  const std::span<const Dim> operands = dim.operands();
  for (std::size_t at = 0; at < operands.size(); ++at) {
    const Dim operand = operands[at];
    Dims others{operands};
    others.erase(others.begin() + at);
    const Bounds rest = bounds_of(dim.kind(), others);
    const bool by_positive_constant = others[0].constant_or(0) > 0;
    if (dim.kind() == DimKind::sum) {
      narrow(operand, rest.high == no_high ? Dim{} : low - rest.high, rest.low == no_low ? Dim{} : high - rest.low);
    } else if (dim.kind() == DimKind::product && by_positive_constant) {
      narrow(operand, ceil_div(low, others[0]), floor_div(high, others[0]));
    } else if (dim.kind() == DimKind::product && bounds.low > 0 && operand.bounds().low >= 0) {
      narrow(operand, 1, {});
    } else if (dim.kind() == DimKind::quotient && at == 0 && by_positive_constant) {
      narrow(operand, low * others[0], (high + 1) * others[0] - 1);
    } else if (dim.kind() == DimKind::min) {
      narrow(operand, low, {});
    } else if (dim.kind() == DimKind::max) {
      narrow(operand, rest.high < bounds.low ? low : Dim{}, high);
    } else if (dim.kind() == DimKind::broadcast && bounds.low > 0) {
      narrow(operand, 1, high);
    }
  }
}

Dim Algebra::current(Dim dim, unsigned depth) {
  if (!dim.is_symbolic() || depth > max_rewrite_depth) return dim;
  Expression& expression = dim.expression();
  if (expression.epoch == epoch_) return epoch_ == 0 ? dim : expression.current;
  expression.epoch = epoch_;
  expression.current = dim;  // Ends a rewrite that comes back here.
  Dim result = dim;
  if (expression.replacement.is_known()) {
    result = current(expression.replacement, depth + 1);
  } else if (dim.kind() != DimKind::symbol && spend()) {
    Dims operands;
    for (const Dim operand : expression.operands) operands.push_back(current(operand, depth + 1));
    result = combine(dim.kind(), operands);
    if (result != dim) result = current(result, depth + 1);
  }
  if (result.is_known()) expression.current = result;
  return expression.current;
}

}  // namespace onnxlens::analysis::shapes
