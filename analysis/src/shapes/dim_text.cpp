// Expressions as a person would write them. The text reads the same in Python.
#include <algorithm>
#include <onnxlens/wire/concat.hpp>

#include "algebra.hpp"

namespace onnxlens::analysis::shapes {
namespace {

/// How loosely a text holds together.
enum class Binding : std::uint8_t { atom, product, division, sum };

struct Text {
  std::string text;
  Binding binding = Binding::atom;

  [[nodiscard]] std::string within(Binding allowed) const { return binding > allowed ? concat('(', text, ')') : text; }
};

Text text_of(Dim dim);

Text call_text(std::string_view name, std::span<const Dim> operands, std::string_view more = {}) {
  return {concat(name, '(', join(operands, ", ", [](Dim operand) { return text_of(operand).text; }), more, ')')};
}

Text division_text(Dim a, std::string_view sign, Dim b) {
  return {concat(text_of(a).within(Binding::product), sign, text_of(b).within(Binding::atom)), Binding::division};
}

/// Without the coefficient's sign.
Text magnitude_text(const Term& term) {
  const std::string number = concat(term.coefficient).substr(term.coefficient < 0 ? 1 : 0);
  const Dims factors = factors_of(term.monomial);
  if (factors.empty()) return {number};
  if (number == "1" && factors.size() == 1) return text_of(factors[0]);
  return {concat(number == "1" ? "" : number + "*",
                 join(factors, "*", [](Dim factor) { return text_of(factor).within(Binding::product); })),
          Binding::product};
}

/// Positive terms come first, and otherwise the order is alphabetical with the constant last.
Text terms_text(const Terms& terms) {
  std::vector<std::pair<int, std::string>> parts;
  const bool all_negative = std::ranges::all_of(terms, [](const Term& term) { return term.coefficient < 0; });
  for (const Term& term : terms) {
    const Text text = magnitude_text(term);
    if (terms.size() == 1 && !all_negative) return text;
    parts.emplace_back((term.coefficient < 0 ? 2 : 0) + (term.monomial.is_constant() ? 1 : 0),
                       text.within(all_negative ? Binding::product : Binding::division));
  }
  std::ranges::sort(parts);
  std::string text;
  for (const auto& [order, part] : parts)
    append(text, text.empty() ? (order < 2 ? "" : "-") : (order < 2 ? " + " : " - "), part);
  return {text, Binding::sum};
}

Text sum_text(Dim sum) {
  Terms terms = terms_of(sum);
  if (const Dims shared = common_factors(terms); !shared.empty()) {  // batch*(past + sequence)
    for (Term& term : terms) {
      Dims left = factors_of(term.monomial);
      remove_factors(left, shared);
      term.monomial = monomial_of(left);
    }
    const Dim outside = monomial_of(shared);
    if (const Dim inside = sum_of(terms); inside.is_known() && outside.is_known())
      return {concat(text_of(outside).within(Binding::product), '*', text_of(inside).within(Binding::product)),
              Binding::product};
    terms = terms_of(sum);
  }
  // (h + 1) // 2 - 1 is (h - 1) // 2.
  const std::span<const Dim> parts = sum.operands();
  if (parts.size() == 2 && parts[0].kind() == DimKind::quotient && parts[1].is_constant()) {
    const std::span<const Dim> inner = parts[0].operands();
    if (inner[0].kind() == DimKind::sum && inner[1].is_constant()) {
      if (const Dim dividend = inner[0] + parts[1] * inner[1]; dividend.is_known())
        return division_text(dividend, " // ", inner[1]);
    }
  }
  return terms_text(terms);
}

Text text_of(Dim dim) {
  const std::span<const Dim> operands = dim.operands();
  switch (dim.kind()) {
    case DimKind::unknown: return {"?"};
    case DimKind::constant: return {concat(dim.constant_or(0)), dim.constant_or(0) < 0 ? Binding::sum : Binding::atom};
    case DimKind::real: return {concat(dim.real().value_or(0))};
    case DimKind::symbol: {
      // Some files name a dimension with a formula.
      const std::string& name = dim.symbol()->name;
      const bool is_formula = name.find_first_of("+-*% ") != std::string::npos || name.find("//") != std::string::npos;
      return {name.empty() ? "?" : name, is_formula ? Binding::sum : Binding::atom};
    }
    case DimKind::sum: return sum_text(dim);
    case DimKind::product: return terms_text(terms_of(dim));
    case DimKind::quotient: return division_text(operands[0], " // ", operands[1]);
    case DimKind::remainder: return division_text(operands[0], " % ", operands[1]);
    case DimKind::ratio: return division_text(operands[0], " / ", operands[1]);
    case DimKind::min: return call_text("min", operands);
    case DimKind::max: return call_text("max", operands);
    case DimKind::broadcast: break;
  }
  // 0 against 1 broadcasts to 0, so the maximum alone is right only for sizes that cannot be 0.
  Dims maybe_empty;
  for (const Dim operand : operands) {
    if (operand.bounds().low < 1) maybe_empty.push_back(operand);
  }
  if (maybe_empty.empty()) return call_text("max", operands);
  return {concat(call_text("max", operands).text, '*', call_text("min", maybe_empty, ", 1").text), Binding::product};
}

}  // namespace
}  // namespace onnxlens::analysis::shapes

namespace onnxlens::analysis {

std::string to_string(Dim dim) { return shapes::text_of(dim).text; }

std::string to_string(DimList shape) {
  if (shape.empty()) return shape.is_known() ? "scalar" : "?";
  const shapes::Binding allowed = shape.size() == 1 ? shapes::Binding::sum : shapes::Binding::atom;
  return join(shape, "×", [&](Dim dim) { return shapes::text_of(dim).within(allowed); });
}

}  // namespace onnxlens::analysis
