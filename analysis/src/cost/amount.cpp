#include "amount.hpp"

#include <algorithm>
#include <onnxlens/wire/words.hpp>

namespace onnxlens::analysis {

namespace {

std::int64_t usual_size(const Shapes& shapes, const Symbol& symbol) {
  const std::string name = symbol.name.ends_with(']') ? "" : lower_case(symbol.name);
  const auto mentions = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  constexpr std::int64_t sequence = 128;
  if (mentions("batch")) return 1;
  if (mentions("past") && !mentions("+")) return 0;
  if (mentions("seq") || mentions("total")) return sequence;
  if (symbol.axis == 0) return 1;

  const DimList shape = shapes[symbol.input].shape;
  const auto dynamic = std::ranges::count_if(shape.subspan(std::min<std::size_t>(1, shape.size())),
                                             [](Dim dim) { return !dim.is_constant(); });
  if (shape.size() != 4 || dynamic < 2) return sequence;
  return dynamic == 3 && symbol.axis == 1 ? 3 : 224;
}

}  // namespace

std::int64_t assumed_size(const Shapes& shapes, const Symbol& symbol) {
  return std::clamp(usual_size(shapes, symbol), symbol.declared.low, symbol.declared.high);
}

namespace cost {

Amount Sizer::evaluated(Dim dim, bool with_formula) {
  if (dim.is_constant()) return Amount::of(dim.constant_or(0));
  if (dim.depends_on_data()) return Amount::missing(GapKind::depends_on_data);
  const std::optional<std::int64_t> size = evaluate(dim, [&](const Symbol& symbol) -> std::optional<std::int64_t> {
    if (symbol.kind != SymbolKind::input) return std::nullopt;
    const auto [entry, is_new] = assumed_.try_emplace(&symbol);
    if (is_new) entry->second = assumed_size(shapes_, symbol);
    return entry->second;
  });
  Amount amount = Amount::of(size.value_or(-1));
  amount.formula = with_formula ? dim : Dim{};
  return amount;
}

Amount Sizer::operator()(Dim dim) { return evaluated(dim, with_formulas_); }

Amount Sizer::operator()(DimList shape) {
  Amount elements = Amount::of(shape.is_known() ? 1 : -1);
  for (const Dim dim : shape) elements = elements * (*this)(dim);
  return elements;
}

std::optional<std::uint64_t> Sizer::measure(const Fact& fact) {
  if (!fact.is_tensor() || !fact.shape.is_known()) return std::nullopt;
  Amount elements = Amount::of(1);
  for (const Dim dim : fact.shape) elements = elements * evaluated(dim, false);
  return elements.gap ? std::nullopt : schema::packed_size(fact.type, elements.number);
}

std::optional<std::uint64_t> Sizer::bytes(const Fact& fact) {
  const auto [entry, is_new] = bytes_.try_emplace(&fact);
  if (is_new) entry->second = measure(fact);
  return entry->second;
}

std::vector<DimBinding> Sizer::assumed() const {
  std::vector<DimBinding> bindings;
  for (const Symbol* const symbol : shapes_.symbols()) {
    if (const auto found = assumed_.find(symbol); found != assumed_.end())
      bindings.push_back({symbol->name, found->second});
  }
  return bindings;
}

}  // namespace cost
}  // namespace onnxlens::analysis
