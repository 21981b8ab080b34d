#include "outline_shape.hpp"

#include <algorithm>
#include <cmath>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/concat.hpp>

#include "captions.hpp"

namespace onnxlens::exporter::drawing {
namespace {

using analysis::Dim;
using analysis::DimKind;
using analysis::DimList;

/// About `whole * times / over + offset`.
struct Fraction {
  Dim whole;
  std::int64_t times = 1;
  std::int64_t over = 1;
  double offset = 0;
};

std::optional<Fraction> as_fraction(Dim dim) {
  constexpr std::int64_t largest = 1 << 20;
  if (dim.kind() == DimKind::symbol) return Fraction{dim};
  const std::span<const Dim> operands = dim.operands();
  if (operands.size() != 2) return std::nullopt;
  const bool is_product = dim.kind() == DimKind::product;
  const Dim other = operands[is_product ? 0 : 1];
  std::optional<Fraction> fraction = as_fraction(operands[is_product ? 1 : 0]);
  if (!fraction || std::max(fraction->times, fraction->over) > largest) return std::nullopt;
  if (!other.is_constant()) {
    // The lesser of two ways to round.
    const std::optional<Fraction> rival = dim.kind() == DimKind::min ? as_fraction(other) : std::nullopt;
    const bool agree = rival && rival->whole == fraction->whole && rival->times == fraction->times &&
                       rival->over == fraction->over && std::abs(rival->offset - fraction->offset) <= 1;
    return agree ? fraction : std::nullopt;
  }
  const std::int64_t number = other.constant_or(0);
  const bool scales = 0 < number && number <= largest;
  if (is_product && scales) {
    fraction->times *= number;
    fraction->offset *= static_cast<double>(number);
  } else if (dim.kind() == DimKind::quotient && scales) {
    fraction->over *= number;
    fraction->offset /= static_cast<double>(number);
  } else if (dim.kind() == DimKind::sum) {
    fraction->offset += static_cast<double>(number);
  } else if (dim.kind() != DimKind::max || number > 1) {
    return std::nullopt;
  }
  return fraction;
}

/// Empty unless it is one part in several, or the whole once more, give or take what rounding does.
std::string part_text(const Fraction& fraction) {
  const bool is_part = fraction.over > 1 && fraction.over % fraction.times == 0;
  const bool is_near = std::abs(fraction.offset) <= 4 * static_cast<double>(fraction.times);
  if (!is_part || !is_near) return {};
  if (fraction.over == fraction.times) return concat("≈", to_string(fraction.whole));
  return concat(to_string(fraction.whole), '/', fraction.over / fraction.times);
}

/// "height/4" for `(height + 3) // 4`, also in a product. Empty if there is no such quotient.
std::string rough_text(Dim dim) {
  if (const std::optional<Fraction> fraction = as_fraction(dim)) return part_text(*fraction);
  if (dim.kind() != DimKind::product) return {};
  const std::span<const Dim> operands = dim.operands();
  // The pixels of an image that was enlarged by 2 are 4*height*width.
  const std::int64_t count = operands[0].constant_or(0);
  const std::int64_t side = 0 < count && count <= 4096 && operands.size() == 3 ? std::llround(std::sqrt(count)) : 0;
  const bool is_square = side > 0 && side * side == count;
  std::vector<std::string> factors;
  bool is_rough = false;
  for (const Dim factor : operands.subspan(is_square ? 1 : 0)) {
    std::optional<Fraction> fraction = as_fraction(factor);
    if (fraction && is_square) fraction->times *= side;
    const std::string rough = fraction ? part_text(*fraction) : "";
    if (rough.empty() && (is_square || !factor.operands().empty())) return {};
    is_rough |= !rough.empty();
    factors.push_back(rough.empty() ? to_string(factor) : rough);
  }
  return is_rough ? join(factors, "*") : "";
}

}  // namespace

std::string rough_shape(DimList shape) {
  if (std::ranges::all_of(shape, [](Dim dim) { return rough_text(dim).empty(); })) return {};
  return printable(join(shape, "×", [](Dim dim) {
    const std::string rough = rough_text(dim);
    return dim.operands().empty() ? to_string(dim) : concat('(', rough.empty() ? to_string(dim) : rough, ')');
  }));
}

std::string outline_shape(const analysis::Fact& fact, std::uint64_t varying) {
  constexpr std::size_t width = 44;
  if (varying == ~std::uint64_t{0}) return {};
  if (!fact.is_tensor() || fact.shape.empty()) return shape_caption(fact, width);
  std::vector<Dim> dims(fact.shape.begin(), fact.shape.end());
  for (Dim& dim : dims) {
    if ((varying & 1) != 0) dim = {};
    varying >>= 1;
  }
  const std::string rough = rough_shape(DimList{dims});
  return !rough.empty() && display_width(rough) <= width ? rough
                                                         : shape_caption({fact.kind, fact.type, DimList{dims}}, width);
}

}  // namespace onnxlens::exporter::drawing
