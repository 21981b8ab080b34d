#include <algorithm>
#include <functional>
#include <onnxlens/analysis/block_names.hpp>

#include "support/models.hpp"
#include "support/nets.hpp"

namespace onnxlens::analysis::idioms_test {
namespace {

using Labels = std::vector<std::string>;

/// A net whose steps read as formulas do.
struct Writer : test::Net {
  std::string x = input("x", {1, 8, 16});

  std::string add(const std::string& a, const std::string& b) { return op("Add", {a, b}); }
  std::string sub(const std::string& a, const std::string& b) { return op("Sub", {a, b}); }
  std::string mul(const std::string& a, const std::string& b) { return op("Mul", {a, b}); }
  std::string mean(const std::string& a) { return op("ReduceMean", {a}, {{"axes", edit::Integers{-1}}}); }
  std::string sum(const std::string& a) { return op("ReduceSum", {a}); }
  std::string scale(const std::string& variance) {
    return mul(op("Reciprocal", {op("Sqrt", {add(variance, number(1e-6F))})}), weight({16}));
  }
  std::string project(const std::string& a) { return op("MatMul", {a, weight({16, 16})}); }
  /// 1 + tanh(…), of which GELU is half of x times.
  std::string tanh_term(const std::string& a, const std::string& scaled_cube) {
    return add(number(1), op("Tanh", {mul(number(0.7978846F), add(a, scaled_cube))}));
  }

  /// The outermost blocks of the model that ends in `output`.
  Labels labels(const std::string& output) {
    const schema::Model model = test::open(graph.output(output));
    const Network network{model, *infer_shapes(model)};
    const Blocks blocks{network};
    Labels found;
    for (const BlockId id : blocks[blocks.root()].children) found.push_back(block_label(blocks, id));
    return found;
  }
};

TEST_CASE_FIXTURE(Writer, "GELU is found in whatever order its products are taken") {
  SUBCASE("the half comes last") {
    const std::string term = tanh_term(x, mul(number(0.044715F), mul(x, mul(x, x))));
    CHECK(labels(mul(number(0.5F), mul(x, term))) == Labels{"GELU"});
  }
  SUBCASE("the constants come first") {
    const std::string term = tanh_term(x, mul(x, mul(x, mul(number(0.044715F), x))));
    CHECK(labels(mul(x, mul(number(0.5F), term))) == Labels{"GELU"});
  }
}

TEST_CASE_FIXTURE(Writer, "LayerNorm is found as TensorFlow and JAX write it") {
  SUBCASE("moments, then batch_normalization") {
    const std::string m = mean(x);
    const std::string d = sub(x, m);
    const std::string r = scale(mean(mul(d, d)));
    CHECK(labels(add(mul(x, r), add(mul(op("Neg", {m}), r), weight({16})))) == Labels{"LayerNorm"});
  }
  SUBCASE("means as pools") {
    const std::string m = op("GlobalAveragePool", {x});
    const std::string d = sub(x, m);
    const std::string r = scale(op("GlobalAveragePool", {mul(d, d)}));
    CHECK(labels(add(mul(x, r), sub(weight({16}), mul(m, r)))) == Labels{"LayerNorm"});
  }
  SUBCASE("the mean square less the squared mean") {
    const std::string m = mean(x);
    const std::string variance = op("Max", {number(0), sub(mean(mul(x, x)), mul(m, m))});
    CHECK(labels(add(mul(sub(x, m), scale(variance)), weight({16}))) == Labels{"LayerNorm"});
  }
}

TEST_CASE_FIXTURE(Writer, "a norm's sum is a mean only if it is divided by its number of terms") {
  const auto normed = [&](const std::string& scaling, float factor, float exponent) {
    const std::string squares = op(scaling, {sum(mul(x, x)), number(factor)});
    return labels(mul(x, op("Pow", {op("Sqrt", {add(squares, number(1e-6F))}), number(exponent)})));
  };
  SUBCASE("divided by it") { CHECK(normed("Div", 128, -1) == Labels{"RMSNorm"}); }
  SUBCASE("times its inverse") { CHECK(normed("Mul", 1.0F / 128, -1) == Labels{"RMSNorm"}); }
  SUBCASE("divided by one less") { CHECK(normed("Div", 127, -1) != Labels{"RMSNorm"}); }
  SUBCASE("times another number") { CHECK(normed("Mul", 128, -1) != Labels{"RMSNorm"}); }
  SUBCASE("another power of the root") { CHECK(normed("Div", 128, 2) != Labels{"RMSNorm"}); }
}

TEST_CASE_FIXTURE(Writer, "a written-out softmax needs an exponential and a sum") {
  const auto quotient = [&](const std::string& function, const std::string& reduction) {
    const std::string e = op(function, {sub(x, op("ReduceMax", {x}))});
    return labels(op("Div", {e, op(reduction, {e})}));
  };
  SUBCASE("as it is") { CHECK(quotient("Exp", "ReduceSum") == Labels{"Softmax"}); }
  SUBCASE("more in the divisor") {
    const std::string e = op("Exp", {x});
    CHECK(labels(op("Div", {e, add(sum(e), number(1))})) != Labels{"Softmax"});
  }
  SUBCASE("another function") { CHECK(quotient("Abs", "ReduceSum") != Labels{"Softmax"}); }
  SUBCASE("another reduction") { CHECK(quotient("Exp", "ReduceMax") != Labels{"Softmax"}); }
}

TEST_CASE_FIXTURE(Writer, "the mean of the tokens under a mask is a mean pooling") {
  const std::string mask = input("mask", {1, 8, 16});
  CHECK(labels(op("Div", {sum(mul(x, mask)), op("Clip", {sum(mask), number(1e-9F)})})) == Labels{"Mean pooling"});
}

TEST_CASE_FIXTURE(Writer, "a gate that ends in a scaling is not taken for the scale of a quantized layer") {
  const std::string gate = mul(op("Relu", {project(x)}), number(0.5F));
  CHECK(labels(project(mul(gate, project(x)))) == Labels{"Gated MLP"});
}

TEST_CASE_FIXTURE(Writer, "a rotary embedding may turn neighbours, and only a part of each head") {
  const std::string turning = op("Slice", {x});
  const auto half = [&] { return op("Slice", {turning}); };
  const std::string pairs = op("Concat", {op("Unsqueeze", {op("Neg", {half()})}), op("Unsqueeze", {half()})});
  const std::string turned = add(mul(turning, weight({8})), mul(op("Flatten", {pairs}), weight({8})));
  CHECK(labels(op("Concat", {turned, op("Slice", {x})})) == Labels{"Rotary embedding"});
}

TEST_CASE_FIXTURE(Writer, "a formula's constants may be quantized") {
  const std::string step = number(0.5F / 255);
  const std::string half = op("DequantizeLinear", {op("QuantizeLinear", {number(0.5F), step}), step});
  const std::string erf = op("Erf", {op("Div", {x, number(1.4142135F)})});
  CHECK(labels(mul(mul(x, add(erf, number(1))), half)) == Labels{"GELU"});
}

}  // namespace
}  // namespace onnxlens::analysis::idioms_test
