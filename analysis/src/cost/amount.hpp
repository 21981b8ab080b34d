#pragma once

#include <algorithm>
#include <cstdint>
#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/wire/checked.hpp>
#include <optional>
#include <unordered_map>

namespace onnxlens::analysis::cost {

/// A count, as a number under the assumed sizes and as a formula.
struct Amount {
  std::uint64_t number = 0;
  Dim formula = 0;
  std::optional<GapKind> gap{};  ///< Why there is no number.

  static Amount of(std::int64_t count) {
    return count < 0 ? missing(GapKind::unknown_shape) : Amount{static_cast<std::uint64_t>(count), count};
  }
  static Amount missing(GapKind why) { return {0, Dim{}, why}; }

  friend Amount operator+(const Amount& a, const Amount& b) {
    if (a.gap || b.gap) return a.gap ? a : b;
    return {wire::saturating_add(a.number, b.number), a.formula + b.formula};
  }
  friend Amount operator*(const Amount& a, const Amount& b) {
    if (a.gap || b.gap) return a.gap ? a : b;
    return {wire::saturating_mul(a.number, b.number), a.formula * b.formula};
  }
};

/// Turns dimensions into amounts, and remembers which sizes it had to assume.
class Sizer {
 public:
  Sizer(const Shapes& shapes, bool with_formulas) : shapes_(shapes), with_formulas_(with_formulas) {}

  Amount operator()(Dim dim);
  /// The number of elements.
  Amount operator()(DimList shape);
  /// Nothing if the size is not known.
  std::optional<std::uint64_t> bytes(const Fact& fact);

  /// In the order of the inputs.
  [[nodiscard]] std::vector<DimBinding> assumed() const;

 private:
  Amount evaluated(Dim dim, bool with_formula);
  std::optional<std::uint64_t> measure(const Fact& fact);

  const Shapes& shapes_;
  bool with_formulas_;
  std::unordered_map<const Symbol*, std::int64_t> assumed_;
  std::unordered_map<const Fact*, std::optional<std::uint64_t>> bytes_;
};

}  // namespace onnxlens::analysis::cost
