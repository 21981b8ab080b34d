#pragma once

#include <cstdint>
#include <deque>
#include <onnxlens/analysis/dim.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <onnxlens/wire/small_vector.hpp>
#include <span>
#include <vector>

// The normal form of an expression is a polynomial over atoms: symbols, quotients, remainders,
// minima, maxima and broadcasts. A term with a coefficient is the product of that and a monomial.
namespace onnxlens::analysis::shapes {

using Dims = SmallVector<Dim, 8>;

inline constexpr std::int64_t no_low = Bounds{}.low;
inline constexpr std::int64_t no_high = Bounds{}.high;

class Algebra;

struct Expression {
  Algebra* algebra = nullptr;
  std::span<const Dim> operands;
  Symbol* symbol = nullptr;
  Bounds bounds;
  std::uint32_t id = 0;             ///< In the order of creation, which orders operands.
  std::uint32_t newest_symbol = 0;  ///< The highest id of a symbol in it.
  std::uint32_t length = 1;         ///< The leaves and atoms of the tree.
  std::uint8_t symbol_kinds = 0;    ///< One bit for each `SymbolKind` in it.

  Dim replacement{};  ///< What it was found to equal.
  Dim current{};      ///< Its simplest form as of `epoch`.
  std::uint32_t epoch = 0;
};

/// Interned lists, which never move.
class ListPool {
 public:
  DimList intern(std::span<const Dim> dims);
  [[nodiscard]] std::size_t stored() const { return stored_; }
  [[nodiscard]] std::size_t handled() const { return handled_; }

 private:
  std::uint64_t seed_ = wire::table_seed();
  wire::IdTable table_;
  std::vector<std::span<const Dim>> lists_;
  std::vector<std::vector<Dim>> chunks_;
  std::size_t stored_ = 0;
  std::size_t handled_ = 0;
};

/// Owns expressions, and what has been learnt of them.
class Algebra {
 public:
  Algebra() = default;
  Algebra(const Algebra&) = delete;
  Algebra& operator=(const Algebra&) = delete;

  /// A new symbol, which is not negative.
  Dim symbol(Symbol symbol, std::int64_t high = no_high);
  /// The operands must be in normal form and order.
  Dim make(DimKind kind, std::span<const Dim> operands);
  DimList list(std::span<const Dim> dims) { return lists_.intern(dims); }
  /// Symbols made from now on have at least this id.
  [[nodiscard]] std::uint32_t next_id() const { return static_cast<std::uint32_t>(expressions_.size()); }
  [[nodiscard]] std::size_t stored_dims() const { return lists_.stored(); }
  /// A measure of the work done so far.
  [[nodiscard]] std::size_t handled_dims() const { return lists_.handled(); }
  [[nodiscard]] std::size_t symbol_count() const { return symbols_.size(); }

  /// Takes one step of a proof from the budget; false if there is none left.
  bool spend() { return proof_steps_ > 0 && proof_steps_-- > 0; }

  // These record what holds on every input. They apply to earlier expressions through `current`.
  void assume_equal(Dim a, Dim b);
  void assume_within(Dim dim, Bounds bounds);
  /// Rises with each thing learnt.
  [[nodiscard]] std::uint32_t epoch() const { return epoch_; }
  Dim current(Dim dim, unsigned depth = 0);

 private:
  void replace(Dim atom, Dim by);

  std::uint64_t seed_ = wire::table_seed();
  wire::IdTable table_;
  std::deque<Expression> expressions_;
  std::deque<Symbol> symbols_;
  ListPool lists_;
  std::uint32_t epoch_ = 0;
  std::uint32_t proof_steps_ = 500'000;
};

/// A constant has the monomial 1.
struct Term {
  std::int64_t coefficient;
  Dim monomial;
};
using Terms = SmallVector<Term, 8>;

Term term_of(Dim dim);
/// Of a known integer; none for 0.
Terms terms_of(Dim dim);
/// Sorts the terms and adds like ones.
Dim sum_of(Terms terms);
/// The atoms of a monomial, in order.
Dims factors_of(Dim monomial);
Dim monomial_of(Dims factors);
/// Removes each of `factors` from `from`; false if one is missing.
bool remove_factors(Dims& from, std::span<const Dim> factors);
/// The atoms that all the terms have.
Dims common_factors(std::span<const Term> terms);
/// Orders symbolic dimensions by age, and constants after them.
bool comes_before(Dim a, Dim b);

/// Whether it is a known integer, which is what arithmetic takes.
inline bool is_whole(Dim dim) { return dim.is_known() && dim.kind() != DimKind::real && dim.kind() != DimKind::ratio; }
/// Whether they are surely the same size.
inline bool same(Dim a, Dim b) { return a.is_known() && a == b; }
inline std::uint32_t length_of(Dim dim) { return dim.is_symbolic() ? dim.expression().length : 1; }
/// Whether it will be shown as unknown.
inline bool is_hidden(Dim dim) {
  return !dim.is_known() || dim.has_symbol(SymbolKind::unknown) || dim.has_symbol(SymbolKind::varying);
}
/// Of two forms of one size, the one that tells a person more.
Dim simpler(Dim a, Dim b);

Bounds bounds_of(DimKind kind, std::span<const Dim> operands);
/// Does what a node of this kind does to its operands.
Dim combine(DimKind kind, std::span<const Dim> operands);
/// True only if it can be proved.
bool at_most(Dim a, Dim b);
/// True only if it can be proved.
bool differ(Dim a, Dim b);
/// The size that two sizes broadcast to, given that they do.
Dim broadcast(Dim a, Dim b);
/// 1 if `dim` is positive, else 0.
inline Dim is_positive(Dim dim) { return min(max(dim, 0), 1); }
/// `a / b` without rounding, for floating-point values.
Dim ratio(Dim a, Dim b);

}  // namespace onnxlens::analysis::shapes
