// Reading a dimension.
#include <algorithm>
#include <cmath>

#include "algebra.hpp"

namespace onnxlens::analysis {

Dim Dim::from_real(double number) {
  if (std::isnan(number)) return {};
  if (std::abs(number) < 0x1p62 && number == std::floor(number)) return static_cast<std::int64_t>(number);
  Dim dim{std::bit_cast<std::int64_t>(number)};
  dim.kind_ = DimKind::real;
  return dim;
}

std::optional<double> Dim::real() const {
  if (is_constant()) return static_cast<double>(bits_);
  return kind_ == DimKind::real ? std::optional{std::bit_cast<double>(bits_)} : std::nullopt;
}

std::span<const Dim> Dim::operands() const { return is_symbolic() ? expression().operands : std::span<const Dim>{}; }

const Symbol* Dim::symbol() const { return kind_ == DimKind::symbol ? expression().symbol : nullptr; }

Bounds Dim::bounds() const {
  if (is_constant()) return {bits_, bits_};
  return is_symbolic() ? expression().bounds : Bounds{};
}

bool Dim::has_symbol(SymbolKind kind) const {
  return is_symbolic() && (expression().symbol_kinds >> static_cast<unsigned>(kind) & 1U) != 0;
}

bool DimList::is_constant() const { return is_known() && std::ranges::all_of(*this, &Dim::is_constant); }

Dim DimList::product() const { return is_known() ? analysis::product(*this) : Dim{}; }

bool operator==(const DimList& a, const DimList& b) {
  if (a.size() != b.size() || a.is_known() != b.is_known()) return false;
  return a.data() == b.data() || std::ranges::equal(a, b);
}

std::optional<std::int64_t> evaluate(Dim dim, const SymbolValues& values) {
  if (!dim.is_symbolic()) return dim.constant();
  if (const Symbol* symbol = dim.symbol()) return values(*symbol);
  shapes::Dims operands;
  for (const Dim operand : dim.operands()) {
    const std::optional<std::int64_t> value = evaluate(operand, values);
    if (!value) return std::nullopt;
    operands.push_back(*value);
  }
  return shapes::combine(dim.kind(), operands).constant();
}

void collect_symbols(Dim dim, std::vector<const Symbol*>& symbols) {
  const Symbol* symbol = dim.symbol();
  if (symbol != nullptr && std::ranges::find(symbols, symbol) == symbols.end()) symbols.push_back(symbol);
  for (const Dim operand : dim.operands()) collect_symbols(operand, symbols);
}

}  // namespace onnxlens::analysis
