#include <algorithm>
#include <array>
#include <cmath>
#include <onnxlens/analysis/shapes.hpp>
#include <random>

#include "support/models.hpp"

namespace onnxlens::analysis {
namespace {

/// The dimensions a, b and c of a model's input.
struct ThreeDims {
  schema::Model model = test::open(edit::GraphBuilder{}.input("x", {"a", "b", "c"}));
  Shapes shapes = *infer_shapes(model);
  DimList dims = shapes[model.wiring().find("x")].shape;
  Dim a = dims[0];
  Dim b = dims[1];
  Dim c = dims[2];
};

constexpr std::size_t settings = 12;

/// An expression together with its values, worked out apart from it in floating point.
struct Sample {
  Dim dim;
  std::array<double, settings> values{};
};

double size_at(std::size_t setting, std::size_t axis) {
  return static_cast<double>((setting * (2 * axis + 3) + setting / (axis + 2)) % (setting < 6 ? 4 : 23));
}

Sample random_sample(std::mt19937& random, DimList dims, int depth) {
  Sample sample;
  if (depth == 0 || random() % 6 == 0) {
    const std::size_t axis = random() % 5;
    const auto number = static_cast<std::int64_t>(random() % 12) - 3;
    sample.dim = axis < 3 ? dims[axis] : number;
    for (std::size_t at = 0; at < settings; ++at)
      sample.values[at] = axis < 3 ? size_at(at, axis) : static_cast<double>(number);
    return sample;
  }
  const std::size_t operation = random() % 7;
  const Sample left = random_sample(random, dims, depth - 1);
  const Sample right = random_sample(random, dims, random() % 2 == 0 ? 0 : depth - 1);
  const Dim a = left.dim;
  const Dim b = right.dim;
  sample.dim = std::array{a + b, a - b, a * b, floor_div(a, b), floor_mod(a, b), min(a, b), max(a, b)}[operation];
  for (std::size_t at = 0; at < settings; ++at) {
    const double x = left.values[at];
    const double y = right.values[at];
    const double whole = y == 0 ? std::nan("") : std::floor(x / y);
    const std::array results{x + y, x - y, x * y, whole, x - y * whole, std::min(x, y), std::max(x, y)};
    sample.values[at] = std::isnan(x + y) || std::abs(results[operation]) > 1e12 ? std::nan("") : results[operation];
  }
  return sample;
}

}  // namespace

TEST_CASE("the simplified form of a random expression has the value of the original") {
  std::mt19937 random{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  int compared = 0;
  for (int round = 0; round < 40; ++round) {
    const ThreeDims input;
    for (int each = 0; each < 100; ++each) {
      const Sample sample = random_sample(random, input.dims, 4);
      for (std::size_t at = 0; at < settings && sample.dim.is_known(); ++at) {
        if (std::isnan(sample.values[at])) continue;
        const auto expected = static_cast<std::int64_t>(sample.values[at]);
        const auto value = evaluate(
            sample.dim, [&](const Symbol& symbol) { return static_cast<std::int64_t>(size_at(at, symbol.axis)); });
        const Bounds bounds = sample.dim.bounds();
        if (value != expected || expected < bounds.low || expected > bounds.high)
          FAIL(to_string(sample.dim), " at setting ", at);
        ++compared;
      }
    }
  }
  CHECK(compared > 20'000);
}

TEST_CASE_FIXTURE(ThreeDims, "expressions read as a person would write them") {
  CHECK(to_string(floor_div(a + 2 - 3, 2) + 1) == "(a + 1) // 2");
  CHECK(to_string(floor_div(floor_div(a + 1, 2) + 1, 2)) == "(a + 3) // 4");
  CHECK(to_string(floor_div(a - 3, 2) + 1) == "(a - 1) // 2");
  CHECK(to_string(a + floor_mod(Dim{7} - floor_mod(a, 7), 7)) == "7*((a + 6) // 7)");
  CHECK(to_string(floor_div((b + c) * a * 768, (b + c) * 64)) == "12*a");
  CHECK(to_string(a * b + a * c) == "a*(b + c)");
  CHECK(to_string(min(a + b, a) + max(c - 1, c)) == "a + c");
  CHECK(to_string(DimList{std::array{a, c + b, Dim{768}, Dim{}}}) == "a×(b + c)×768×?");
}

TEST_CASE_FIXTURE(ThreeDims, "overflow and division by zero give unknown") {
  CHECK_FALSE((Dim{INT64_MAX} + 1).is_known());
  CHECK_FALSE((a * INT64_MAX * 2).is_known());
  CHECK_FALSE(floor_div(INT64_MIN, -1).is_known());
  CHECK_FALSE(floor_mod(a, 0).is_known());
}

}  // namespace onnxlens::analysis
