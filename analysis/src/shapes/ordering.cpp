// Which of two expressions is larger, and the minima, maxima and broadcasts that rest on it.
#include <algorithm>

#include "algebra.hpp"

namespace onnxlens::analysis::shapes {
namespace {

bool is_extremum(Dim dim) { return dim.kind() == DimKind::min || dim.kind() == DimKind::max; }

/// Whether the term is the least of the values that it takes with each operand in place of its atom.
bool is_least_of_cases(const Term& term) {
  return is_extremum(term.monomial) && (term.monomial.kind() == DimKind::min) == (term.coefficient > 0);
}

/// Proves `dim >= 0` from bounds, by cases over a minimum or maximum, and by dropping a rounding.
bool never_negative(Dim dim, int depth) {
  if (dim.bounds().low >= 0) return true;
  if (!dim.is_symbolic() || dim.bounds().high < 0 || depth == 0 || !dim.expression().algebra->spend()) return false;
  const Terms terms = terms_of(dim);
  const auto holds_with = [&](const Term& term) {
    const Dim rest = dim - term.monomial * term.coefficient;
    return [=](Dim operand) { return never_negative(rest + operand * term.coefficient, depth - 1); };
  };
  if (const Term* term = std::ranges::find_if(terms, is_least_of_cases); term != terms.end())
    return std::ranges::all_of(term->monomial.operands(), holds_with(*term));
  for (const Term& term : terms) {
    const std::span<const Dim> operands = term.monomial.operands();
    if (is_extremum(term.monomial)) return std::ranges::any_of(operands, holds_with(term));
    if (term.monomial.kind() == DimKind::broadcast) return std::ranges::all_of(operands, holds_with(term));
  }
  for (const Term& term : terms) {
    const std::span<const Dim> operands = term.monomial.operands();
    if (term.monomial.kind() != DimKind::quotient || !operands[1].is_constant()) continue;
    // d*(x // d) lies from x - (d - 1) to x, and a whole number above -1 is not negative.
    const Dim slack = operands[1] - 1;
    const Dim rest = dim - term.monomial * term.coefficient;
    const Dim least = term.coefficient > 0 ? operands[0] - slack : operands[0];
    return never_negative(rest * operands[1] + least * term.coefficient + slack, depth - 1);
  }
  return false;
}

/// Joins the operands of two atoms of one kind, without those that `absorbs(other, operand)`.
template <class Absorbs>
Dim merge_operands(DimKind kind, Dim a, Dim b, Absorbs absorbs) {
  if (absorbs(a, b)) return a;
  if (absorbs(b, a)) return b;
  Dims kept = a.kind() == kind ? Dims{a.operands()} : Dims{a};
  for (const Dim next : b.kind() == kind ? Dims{b.operands()} : Dims{b}) {
    if (std::ranges::any_of(kept, [&](Dim other) { return absorbs(other, next); })) continue;
    kept.erase(std::remove_if(kept.begin(), kept.end(), [&](Dim other) { return absorbs(next, other); }), kept.end());
    kept.push_back(next);
  }
  if (kept.size() == 1) return kept[0];
  std::ranges::sort(kept, comes_before);
  return kept[0].expression().algebra->make(kind, kept);
}

/// Whether broadcasting gives `a`.
bool covers(Dim a, Dim b) {
  if (a == b || b == 1 || a.bounds().low > 1 || a == 0) return true;
  // Only a 1 in `a` against another size in `b` gives something else.
  return !b.is_constant() && at_most(b, a) && at_most(min(a, 1), b);
}

}  // namespace

bool at_most(Dim a, Dim b) {
  if (!is_whole(a) || !is_whole(b)) return false;
  if (a.is_constant() && b.is_constant()) return a.constant_or(0) <= b.constant_or(0);
  const bool bounded = a.bounds().high != no_high && b.bounds().low != no_low;
  return a == b || (bounded && a.bounds().high <= b.bounds().low) || never_negative(b - a, 5);
}

bool differ(Dim a, Dim b) {
  if (a == b) return false;
  if (a.is_constant() && b.is_constant()) return true;
  return at_most(a + 1, b) || at_most(b + 1, a);
}

Dim broadcast(Dim a, Dim b) {
  if (a == 1 || b == 1) return a == 1 ? b : a;
  if (a.is_constant() || b.is_constant()) return a.is_constant() ? a : b;
  if (!is_whole(a) || !is_whole(b)) return {};
  return a == b ? a : merge_operands(DimKind::broadcast, a, b, covers);
}

}  // namespace onnxlens::analysis::shapes

namespace onnxlens::analysis {

Dim min(Dim a, Dim b) {
  if (!shapes::is_whole(a) || !shapes::is_whole(b)) return {};
  return shapes::merge_operands(DimKind::min, a, b, shapes::at_most);
}

Dim max(Dim a, Dim b) {
  if (!shapes::is_whole(a) || !shapes::is_whole(b)) return {};
  return shapes::merge_operands(DimKind::max, a, b, [](Dim x, Dim y) { return shapes::at_most(y, x); });
}

}  // namespace onnxlens::analysis
