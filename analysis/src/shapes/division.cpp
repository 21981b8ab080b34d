// Quotients and remainders. A divisor is never 0, since no model runs on after dividing by it.
#include <algorithm>
#include <array>
#include <numeric>

#include "algebra.hpp"

namespace onnxlens::analysis::shapes {
namespace {

Dim make_pair(DimKind kind, Dim a, Dim b) {
  if (!a.is_symbolic() && !b.is_symbolic()) return {};
  return (a.is_symbolic() ? a : b).expression().algebra->make(kind, std::array{a, b});
}

std::int64_t coefficient_gcd(std::span<const Term> terms, std::int64_t start) {
  for (const Term& term : terms) start = term.coefficient == no_low ? 1 : std::gcd(start, term.coefficient);
  return start;
}

/// Each term must have the number and the factors.
Dim divide_terms(Terms terms, std::int64_t number, std::span<const Dim> factors = {}) {
  for (Term& term : terms) {
    Dims left = factors_of(term.monomial);
    remove_factors(left, factors);
    term = {term.coefficient / number, monomial_of(left)};
  }
  return sum_of(terms);
}

/// A dividend as `divisor*whole + rest + offset`, with the offset from 0 to below the divisor.
struct Parted {
  Terms whole;
  Terms rest;
  std::int64_t offset = 0;
};

Parted part(Dim dividend, std::int64_t divisor) {
  Parted parted;
  for (const Term& term : terms_of(dividend)) {
    if (term.monomial.is_constant()) {
      parted.offset = floor_mod(term.coefficient, divisor).constant_or(0);
      parted.whole.push_back({floor_div(term.coefficient, divisor).constant_or(0), 1});
    } else if (term.coefficient % divisor == 0) {
      parted.whole.push_back({term.coefficient / divisor, term.monomial});
    } else {
      parted.rest.push_back(term);
    }
  }
  return parted;
}

Dim with_offset(Terms terms, std::int64_t offset) {
  terms.push_back({offset, 1});
  return sum_of(terms);
}

/// `(rest + offset) // divisor`, for a parted dividend.
Dim divide_rest(const Terms& rest, std::int64_t offset, std::int64_t divisor) {
  if (rest.empty()) return 0;
  if (const std::int64_t shared = coefficient_gcd(rest, divisor); shared > 1)
    return floor_div(divide_terms(rest, shared) + offset / shared, divisor / shared);
  const Dim dividend = with_offset(rest, offset);
  if (!dividend.is_symbolic()) return floor_div(dividend, divisor);
  if (std::ranges::all_of(rest, [](const Term& term) { return term.coefficient < 0; }) &&
      dividend.expression().algebra->spend())
    return -floor_div(Dim{divisor - 1} - dividend, divisor);
  for (const Term& term : rest) {  // (x // a + y) // b is (x + a*y) // (a*b).
    if (term.coefficient != 1 || term.monomial.kind() != DimKind::quotient) continue;
    const Dim inner = term.monomial.operands()[1];
    if (!inner.is_constant() || !dividend.expression().algebra->spend()) continue;
    const Dim merged = floor_div(term.monomial.operands()[0] + inner * (dividend - term.monomial), inner * divisor);
    if (merged.is_known()) return merged;
  }
  return make_pair(DimKind::quotient, dividend, divisor);
}

/// The term of highest degree, ties broken by the atoms' age: an order that multiplying keeps.
Term leading_term(Dim polynomial) {
  return std::ranges::max(terms_of(polynomial), [](const Term& x, const Term& y) {
    const Dims a = factors_of(x.monomial);
    const Dims b = factors_of(y.monomial);
    return a.size() != b.size() ? a.size() < b.size() : std::ranges::lexicographical_compare(b, a, comes_before);
  });
}

/// Long division; unknown if it leaves a remainder.
Dim exact_quotient(Dim dividend, Dim divisor) {
  const Term lead = leading_term(divisor);
  Dim result = 0;
  for (int step = 0; step < 16 && dividend.is_known(); ++step) {
    if (dividend == 0) return result;
    const Term next = leading_term(dividend);
    Dims factors = factors_of(next.monomial);
    if (floor_mod(next.coefficient, lead.coefficient) != 0 || !remove_factors(factors, factors_of(lead.monomial)))
      break;
    const Dim part = floor_div(next.coefficient, lead.coefficient) * monomial_of(factors);
    result = result + part;
    dividend = dividend - part * divisor;
  }
  return {};
}

Dim symbolic_quotient(Dim a, Dim b) {
  if (a == b) return 1;
  if (!b.expression().algebra->spend()) return make_pair(DimKind::quotient, a, b);
  if (const Dim exact = exact_quotient(a, b); exact.is_known()) return exact;
  const Terms above = terms_of(a);
  const Terms below = terms_of(b);
  // Without its constant factor the divisor may go in evenly: 3*x*y // (2*y) is 3*x // 2.
  if (const std::int64_t content = coefficient_gcd(below, 0); content > 1) {
    const Dim primitive = divide_terms(below, content);
    const Dim exact = primitive.is_symbolic() ? exact_quotient(a, primitive) : Dim{};
    if (exact.is_known()) return floor_div(exact, content);
  }
  Terms all = above;
  all.append(below);
  const Dims factors = common_factors(all);
  const std::int64_t number = coefficient_gcd(all, 0);
  if (factors.empty() && number == 1) return make_pair(DimKind::quotient, a, b);
  return floor_div(divide_terms(above, number, factors), divide_terms(below, number, factors));
}

Dim constant_remainder(Dim a, std::int64_t divisor) {
  const Parted parted = part(a, divisor);
  for (const Term& term : parted.rest) {  // (x % (k*d) + y) % d is (x + y) % d.
    if (term.monomial.kind() != DimKind::remainder || !term.monomial.operands()[1].is_constant()) continue;
    if (floor_mod(term.monomial.operands()[1], divisor) != 0 || !a.expression().algebra->spend()) continue;
    return floor_mod(a - term.monomial * term.coefficient + term.monomial.operands()[0] * term.coefficient, divisor);
  }
  const Dim rest = with_offset(parted.rest, parted.offset);
  if (!rest.is_symbolic()) return floor_mod(rest, divisor);
  return rest.bounds().low >= 0 && rest.bounds().high < divisor ? rest : make_pair(DimKind::remainder, rest, divisor);
}

}  // namespace

Dim ratio(Dim a, Dim b) {
  if (!is_whole(a) || !is_whole(b) || b == 0) return {};
  if (a.is_constant() && b.is_constant()) return Dim::from_real(a.real().value_or(0) / b.real().value_or(1));
  return floor_mod(a, b) == 0 ? floor_div(a, b) : make_pair(DimKind::ratio, a, b);
}

}  // namespace onnxlens::analysis::shapes

namespace onnxlens::analysis {

Dim floor_div(Dim a, Dim b) {
  if (!shapes::is_whole(a) || !shapes::is_whole(b) || b == 0) return {};
  if (b == 1 || a == 0) return a;
  if (b.is_symbolic()) return shapes::symbolic_quotient(a, b);
  const std::int64_t divisor = b.constant_or(1);
  if (divisor < 0) return floor_div(-a, -b);
  if (a.is_constant()) return a.constant_or(0) / divisor - (a.constant_or(0) % divisor < 0 ? 1 : 0);
  const shapes::Parted parted = shapes::part(a, divisor);
  return shapes::sum_of(parted.whole) + shapes::divide_rest(parted.rest, parted.offset, divisor);
}

Dim ceil_div(Dim a, Dim b) { return floor_div(a + (b - 1), b); }

Dim floor_mod(Dim a, Dim b) {
  if (!shapes::is_whole(a) || !shapes::is_whole(b) || b == 0) return {};
  if (b.is_symbolic()) return shapes::exact_quotient(a, b).is_known() ? 0 : shapes::make_pair(DimKind::remainder, a, b);
  const std::int64_t divisor = b.constant_or(1);
  if (divisor < 0) return -floor_mod(-a, -b);
  if (a.is_symbolic()) return shapes::constant_remainder(a, divisor);
  const std::int64_t rest = a.constant_or(0) % divisor;
  return rest < 0 ? rest + divisor : rest;
}

}  // namespace onnxlens::analysis
