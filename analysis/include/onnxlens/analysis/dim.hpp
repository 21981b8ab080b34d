#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <onnxlens/schema/ids.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace onnxlens::analysis {

namespace shapes {
struct Expression;
}

enum class DimKind : std::uint8_t {
  unknown,
  constant,
  real,  ///< Only in the value of a floating-point tensor: a number that is not whole.
  symbol,
  sum,        ///< Of two or more operands. A constant comes last.
  product,    ///< Of two or more operands. A constant comes first.
  quotient,   ///< Of two operands, rounded down.
  remainder,  ///< Of two operands, with the sign of the second.
  min,        ///< Of two or more operands.
  max,        ///< Of two or more operands.
  broadcast,  ///< Of operands that are all equal, apart from those that are 1: that common size.
  ratio,      ///< Only in the value of a floating-point tensor: two operands, divided without rounding.
};

enum class SymbolKind : std::uint8_t {
  input,    ///< A dimension of an input: "batch", or "mask[1]" if it has no name.
  data,     ///< Depends on the elements of an input: "?1".
  varying,  ///< Only during inference: changes with the inputs' sizes, but by no integer formula.
  unknown,  ///< Only during inference.
};

/// Both ends are included. The extremes of int64 stand for no bound.
struct Bounds {
  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  std::int64_t high = std::numeric_limits<std::int64_t>::max();
};

struct Symbol {
  SymbolKind kind = SymbolKind::input;
  std::string name;
  ValueId input = no<ValueId>;  ///< For `input`: the first input that has it, at `axis`.
  std::uint32_t axis = 0;
  NodeId node = no<NodeId>;  ///< For the others: where it arises.
  Bounds declared{};         ///< For `input`: the sizes that the file allows.
};

/// A size or other integer: unknown, a constant, or an interned expression in normal form, which is
/// valid while its `Shapes` lives. Arithmetic gives unknown for an unknown operand, on overflow and
/// for an expression that grows too long. It adds to the tables of that `Shapes`, so it is for one
/// thread at a time.
class Dim {
 public:
  constexpr Dim() = default;
  constexpr Dim(std::int64_t number) : bits_(number), kind_(DimKind::constant) {}
  Dim(DimKind kind, shapes::Expression& expression) : bits_(std::bit_cast<std::intptr_t>(&expression)), kind_(kind) {}
  /// A constant if the number is whole, unknown if it is NaN, else `real`.
  static Dim from_real(double number);

  [[nodiscard]] DimKind kind() const { return kind_; }
  [[nodiscard]] bool is_known() const { return kind_ != DimKind::unknown; }
  [[nodiscard]] bool is_constant() const { return kind_ == DimKind::constant; }
  [[nodiscard]] bool is_symbolic() const { return kind_ >= DimKind::symbol; }
  [[nodiscard]] std::optional<std::int64_t> constant() const {
    return is_constant() ? std::optional{bits_} : std::nullopt;
  }
  [[nodiscard]] std::int64_t constant_or(std::int64_t other) const { return is_constant() ? bits_ : other; }
  /// For `constant` and `real`.
  [[nodiscard]] std::optional<double> real() const;

  /// Empty for a symbol and for what is not symbolic.
  [[nodiscard]] std::span<const Dim> operands() const;
  /// Null unless this is a symbol.
  [[nodiscard]] const Symbol* symbol() const;
  [[nodiscard]] Bounds bounds() const;
  [[nodiscard]] bool has_symbol(SymbolKind kind) const;
  [[nodiscard]] bool depends_on_data() const { return has_symbol(SymbolKind::data); }

  /// For hashing.
  [[nodiscard]] std::uint64_t bits() const { return static_cast<std::uint64_t>(bits_); }
  /// Only if `is_symbolic`.
  [[nodiscard]] shapes::Expression& expression() const {
    return *std::bit_cast<shapes::Expression*>(static_cast<std::intptr_t>(bits_));
  }

  /// Whether they are written alike. Two unknowns are, though they may stand for different sizes.
  bool operator==(const Dim&) const = default;

 private:
  std::int64_t bits_ = 0;
  DimKind kind_ = DimKind::unknown;
};

/// A view of a shape or of a small tensor's elements. One that is not known is an empty range.
class DimList : public std::span<const Dim> {
 public:
  DimList() = default;
  explicit DimList(std::span<const Dim> dims) : span(dims.empty() ? span{&nothing, 0} : dims) {}

  /// For a shape: whether the rank is known.
  [[nodiscard]] bool is_known() const { return data() != nullptr; }
  /// Whether it is known and holds only constants.
  [[nodiscard]] bool is_constant() const;
  /// Counts from the end if negative. Unknown if there is no such place.
  [[nodiscard]] Dim at(std::int64_t place) const {
    const auto index = static_cast<std::size_t>(place < 0 ? place + std::ssize(*this) : place);
    return index < size() ? (*this)[index] : Dim{};
  }
  /// For a shape: the number of elements.
  [[nodiscard]] Dim product() const;

  friend bool operator==(const DimList& a, const DimList& b);

 private:
  static constexpr Dim nothing{};
};

Dim operator+(Dim a, Dim b);
Dim operator-(Dim a, Dim b);
Dim operator-(Dim a);
Dim operator*(Dim a, Dim b);
Dim floor_div(Dim a, Dim b);
/// For a positive `b`.
Dim ceil_div(Dim a, Dim b);
Dim floor_mod(Dim a, Dim b);
Dim min(Dim a, Dim b);
Dim max(Dim a, Dim b);
Dim product(std::span<const Dim> factors);

/// "past + sequence", "(height + 1) // 2", "768*batch"; "?" if unknown. Names are as in the file.
std::string to_string(Dim dim);
/// "batch×(past + sequence)×768"; "scalar" for rank 0 and "?" for an unknown rank.
std::string to_string(DimList shape);

using SymbolValues = std::function<std::optional<std::int64_t>(const Symbol&)>;
/// Nothing if the dimension is unknown, a symbol has no value, or the arithmetic overflows.
std::optional<std::int64_t> evaluate(Dim dim, const SymbolValues& values);
/// Adds those of the dimension's symbols that `symbols` lacks.
void collect_symbols(Dim dim, std::vector<const Symbol*>& symbols);

}  // namespace onnxlens::analysis
