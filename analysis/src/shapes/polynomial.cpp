// Sums and products.
#include <algorithm>
#include <array>
#include <onnxlens/wire/checked.hpp>

#include "algebra.hpp"

namespace onnxlens::analysis::shapes {
namespace {

Dim dim_of(Term term) {
  if (term.monomial.is_constant()) return term.coefficient;
  if (term.coefficient == 1) return term.monomial;
  return term.monomial.expression().algebra->make(DimKind::product, std::array{Dim{term.coefficient}, term.monomial});
}

/// Writes `x % d` as `x - d*(x // d)` where terms then cancel: `h - h % 7` is `7*(h // 7)`.
Dim without_remainder(Dim sum) {
  const Terms terms = terms_of(sum);
  for (const Term& term : terms) {
    if (term.monomial.kind() != DimKind::remainder || !term.monomial.operands()[1].is_constant()) continue;
    const Dim dividend = term.monomial.operands()[0];
    const Dim divisor = term.monomial.operands()[1];
    if (!sum.expression().algebra->spend()) break;
    const std::array parts{term.monomial * -Dim{term.coefficient}, dividend * term.coefficient,
                           floor_div(dividend, divisor) * -divisor * term.coefficient};
    if (!std::ranges::all_of(parts, &Dim::is_known)) continue;
    Terms expanded = terms;
    for (const Dim part : parts) expanded.append(terms_of(part));
    const Dim other = sum_of(expanded);
    if (other.is_known() && terms_of(other).size() < terms.size()) return other;
  }
  return sum;
}

Dim add(Dim a, Dim b) {
  if (!is_whole(a) || !is_whole(b)) return {};
  if (a == 0 || b == 0) return a == 0 ? b : a;
  Terms terms = terms_of(a);
  terms.append(terms_of(b));
  const Dim sum = sum_of(terms);
  return sum.kind() == DimKind::sum ? without_remainder(sum) : sum;
}

Dim multiply(Dim a, Dim b) {
  if (a == 0 || b == 0) return 0;
  if (!is_whole(a) || !is_whole(b)) return {};
  if (a == 1 || b == 1) return a == 1 ? b : a;
  const Terms left = terms_of(a);
  const Terms right = terms_of(b);
  if (left.size() * right.size() > 100) return {};
  Terms terms;
  for (const Term& x : left) {
    for (const Term& y : right) {
      Dims factors = factors_of(x.monomial);
      factors.append(factors_of(y.monomial));
      const Dim monomial = monomial_of(factors);
      const std::optional<std::int64_t> coefficient = wire::checked_mul(x.coefficient, y.coefficient);
      if (!coefficient || !monomial.is_known()) return {};
      terms.push_back({*coefficient, monomial});
    }
  }
  return sum_of(terms);
}

Dim or_unknown(std::optional<std::int64_t> number) { return number ? Dim{*number} : Dim{}; }

}  // namespace

bool comes_before(Dim a, Dim b) {
  return a.is_symbolic() && (!b.is_symbolic() || a.expression().id < b.expression().id);
}

Term term_of(Dim dim) {
  if (dim.is_constant()) return {dim.constant_or(0), 1};
  if (dim.kind() == DimKind::product && dim.operands()[0].is_constant())
    return {dim.operands()[0].constant_or(0), dim.operands()[1]};
  return {1, dim};
}

Terms terms_of(Dim dim) {
  Terms terms;
  if (dim.kind() != DimKind::sum) {
    if (dim != 0) terms.push_back(term_of(dim));
    return terms;
  }
  for (const Dim operand : dim.operands()) terms.push_back(term_of(operand));
  return terms;
}

Dim sum_of(Terms terms) {
  for (Term& term : terms) {  // A monomial may have been found constant.
    if (!term.monomial.is_known()) return {};
    if (term.monomial.is_symbolic() || term.monomial == 1) continue;
    const Dim number = term.monomial * term.coefficient;
    if (!number.is_known()) return {};
    term = term_of(number);
  }
  std::ranges::sort(terms, comes_before, &Term::monomial);
  Dims operands;
  Dim constant = 0;
  for (std::size_t at = 0; at < terms.size();) {
    const Dim monomial = terms[at].monomial;
    Dim coefficient = 0;
    for (; at < terms.size() && terms[at].monomial == monomial; ++at) coefficient = coefficient + terms[at].coefficient;
    if (!coefficient.is_known()) return {};
    if (coefficient == 0) continue;
    const Dim operand = dim_of({coefficient.constant_or(0), monomial});
    if (operand.is_symbolic()) {
      operands.push_back(operand);
    } else {
      constant = constant + operand;
    }
  }
  if (operands.empty() || !constant.is_known()) return constant;
  if (constant != 0) operands.push_back(constant);
  return operands.size() == 1 ? operands[0] : operands[0].expression().algebra->make(DimKind::sum, operands);
}

Dims factors_of(Dim monomial) {
  if (monomial.kind() == DimKind::product) return Dims{monomial.operands()};
  return monomial.is_symbolic() ? Dims{monomial} : Dims{};
}

Dim monomial_of(Dims factors) {
  if (factors.size() < 2) return factors.empty() ? 1 : factors[0];
  std::ranges::sort(factors, comes_before);
  return factors[0].expression().algebra->make(DimKind::product, factors);
}

bool remove_factors(Dims& from, std::span<const Dim> factors) {
  for (const Dim factor : factors) {
    const Dim* const found = std::ranges::find(from, factor);
    if (found == from.end()) return false;
    from.erase(found);
  }
  return true;
}

Dims common_factors(std::span<const Term> terms) {
  Dims common = terms.empty() ? Dims{} : factors_of(terms[0].monomial);
  for (const Term& term : terms) {
    Dims left = factors_of(term.monomial);
    Dims kept;
    for (const Dim factor : common) {
      if (remove_factors(left, {&factor, 1})) kept.push_back(factor);
    }
    common = kept;
  }
  return common;
}

}  // namespace onnxlens::analysis::shapes

namespace onnxlens::analysis {

Dim operator+(Dim a, Dim b) {
  if (!a.is_constant() || !b.is_constant()) return shapes::add(a, b);
  return shapes::or_unknown(wire::checked_add(a.constant_or(0), b.constant_or(0)));
}

Dim operator*(Dim a, Dim b) {
  if (!a.is_constant() || !b.is_constant()) return shapes::multiply(a, b);
  return shapes::or_unknown(wire::checked_mul(a.constant_or(0), b.constant_or(0)));
}

Dim operator-(Dim a) { return a * -1; }

Dim operator-(Dim a, Dim b) { return a.is_symbolic() && a == b ? 0 : a + -b; }

Dim product(std::span<const Dim> factors) {
  Dim constant = 1;
  Dim rest = 1;
  for (const Dim factor : factors) {
    Dim& part = factor.is_constant() ? constant : rest;
    part = part * factor;
  }
  return constant * rest;
}

}  // namespace onnxlens::analysis
