// Interning, and the bounds of each new expression.
#include "algebra.hpp"

#include <algorithm>
#include <array>
#include <onnxlens/wire/checked.hpp>
#include <onnxlens/wire/concat.hpp>
#include <utility>

namespace onnxlens::analysis::shapes {
namespace {

// Past these, a result is unknown. The first also bounds every recursion over an expression.
constexpr std::uint32_t max_expression_length = 160;
constexpr std::size_t max_expressions = 500'000;

bool is_unbounded(std::int64_t end) { return end == no_low || end == no_high; }

std::int64_t add_ends(std::int64_t a, std::int64_t b, std::int64_t none) {
  return a == none || b == none ? none : wire::checked_add(a, b).value_or(none);
}

std::int64_t multiply_ends(std::int64_t a, std::int64_t b) {
  if (a == 0 || b == 0) return 0;
  const std::int64_t none = (a < 0) == (b < 0) ? no_high : no_low;
  return is_unbounded(a) || is_unbounded(b) ? none : wire::checked_mul(a, b).value_or(none);
}

Bounds quotient_bounds(Bounds a, Bounds b) {
  if (b.low < 0) return {};
  const std::int64_t least = std::max<std::int64_t>(b.low, 1);  // Nothing runs on after dividing by 0.
  const std::int64_t most = std::max(b.high, least);
  const auto divide = [](std::int64_t end, std::int64_t by) {
    return is_unbounded(end) ? end : floor_div(end, by).constant_or(0);
  };
  return {divide(a.low, a.low < 0 ? least : most), divide(a.high, a.high < 0 ? most : least)};
}

Bounds pair_bounds(DimKind kind, Bounds a, Bounds b) {
  switch (kind) {
    case DimKind::sum: return {add_ends(a.low, b.low, no_low), add_ends(a.high, b.high, no_high)};
    case DimKind::product: {
      const std::array corners{multiply_ends(a.low, b.low), multiply_ends(a.low, b.high), multiply_ends(a.high, b.low),
                               multiply_ends(a.high, b.high)};
      return {std::ranges::min(corners), std::ranges::max(corners)};
    }
    case DimKind::quotient: return quotient_bounds(a, b);
    case DimKind::remainder: return b.low >= 0 ? Bounds{0, add_ends(b.high, -1, no_high)} : Bounds{};
    case DimKind::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case DimKind::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case DimKind::broadcast: return {a.low > 0 && b.low > 0 ? std::max(a.low, b.low) : 0, std::max(a.high, b.high)};
    default: return {};
  }
}

}  // namespace

Bounds bounds_of(DimKind kind, std::span<const Dim> operands) {
  Bounds bounds = operands.front().bounds();
  for (const Dim operand : operands.subspan(1)) bounds = pair_bounds(kind, bounds, operand.bounds());
  return bounds;
}

DimList ListPool::intern(std::span<const Dim> dims) {
  if (dims.empty()) return DimList{dims};
  handled_ += dims.size();
  std::uint64_t hash = seed_;
  for (const Dim dim : dims) hash = wire::hash_mix(hash, dim.bits());
  std::uint32_t& id = table_.claim(hash, [&](std::uint32_t other) { return std::ranges::equal(lists_[other], dims); });
  if (id == wire::IdTable::absent) {
    if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < dims.size())
      chunks_.emplace_back().reserve(std::max<std::size_t>(2048, dims.size()));
    std::vector<Dim>& chunk = chunks_.back();
    for (const Dim dim : dims) chunk.push_back(dim);
    id = static_cast<std::uint32_t>(lists_.size());
    lists_.push_back(std::span{chunk}.last(dims.size()));
    stored_ += dims.size();
  }
  return DimList{lists_[id]};
}

Dim Algebra::symbol(Symbol symbol, std::int64_t high) {
  if (expressions_.size() >= max_expressions) return {};
  const std::uint32_t id = next_id();
  const auto kinds = static_cast<std::uint8_t>(1U << static_cast<unsigned>(symbol.kind));
  // A name is printed with every shape that has it, so a long one would multiply the output.
  constexpr std::size_t longest_name = 1024;
  if (symbol.name.size() > longest_name) symbol.name = concat(symbol.name.substr(0, 32), "___", id);
  symbols_.push_back(std::move(symbol));
  expressions_.push_back({this, {}, &symbols_.back(), {0, high}, id, id, 1, kinds});
  return {DimKind::symbol, expressions_.back()};
}

Dim Algebra::make(DimKind kind, std::span<const Dim> operands) {
  Expression made{this, {}, nullptr, {}, next_id()};
  made.length = kind == DimKind::sum || kind == DimKind::product ? 0 : 1;
  for (const Dim operand : operands) {
    if (!operand.is_known()) return {};
    made.length += length_of(operand);
    if (!operand.is_symbolic()) continue;
    made.newest_symbol = std::max(made.newest_symbol, operand.expression().newest_symbol);
    made.symbol_kinds |= operand.expression().symbol_kinds;
  }
  if (made.length > max_expression_length || expressions_.size() >= max_expressions) return {};

  // The kind leads the stored list, so that the list's address stands for the whole expression.
  Dims key{static_cast<std::int64_t>(kind)};
  key.append(operands);
  made.operands = list(key).subspan(1);
  std::uint32_t& id =
      table_.claim(wire::hash_mix(seed_, std::bit_cast<std::uintptr_t>(made.operands.data())),
                   [&](std::uint32_t other) { return expressions_[other].operands.data() == made.operands.data(); });
  if (id == wire::IdTable::absent) {
    id = made.id;
    expressions_.push_back(made);
  }
  // The operands' bounds may have narrowed since the expression was first made.
  Expression& expression = expressions_[id];
  const Bounds bounds = bounds_of(kind, operands);
  expression.bounds = {std::max(expression.bounds.low, bounds.low), std::min(expression.bounds.high, bounds.high)};
  if (expression.bounds.low == expression.bounds.high && !is_unbounded(expression.bounds.low))
    return expression.bounds.low;
  return {kind, expression};
}

Dim combine(DimKind kind, std::span<const Dim> operands) {
  Dim result = operands.front();
  for (const Dim operand : operands.subspan(1)) {
    switch (kind) {
      case DimKind::sum: result = result + operand; break;
      case DimKind::product: result = result * operand; break;
      case DimKind::quotient: result = floor_div(result, operand); break;
      case DimKind::remainder: result = floor_mod(result, operand); break;
      case DimKind::min: result = min(result, operand); break;
      case DimKind::max: result = max(result, operand); break;
      case DimKind::broadcast: result = broadcast(result, operand); break;
      default: result = ratio(result, operand);
    }
  }
  return result;
}

Dim simpler(Dim a, Dim b) {
  const auto cost = [](Dim dim) {
    if (!dim.is_symbolic()) return std::array<std::uint32_t, 3>{dim.is_known() ? 0 : UINT32_MAX, 0, 0};
    return std::array<std::uint32_t, 3>{dim.expression().symbol_kinds, length_of(dim), dim.expression().id};
  };
  return cost(b) < cost(a) ? b : a;
}

}  // namespace onnxlens::analysis::shapes
