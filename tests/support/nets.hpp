#pragma once

#include <cstdint>
#include <onnxlens/edit/builder.hpp>
#include <string>
#include <utility>
#include <vector>

namespace onnxlens::test {

/// Writes small networks without node names, as the papers define them. Each step returns its output.
class Net {
 public:
  using Attributes = std::vector<edit::AttributeSpec>;

  edit::GraphBuilder graph;

  std::string input(const std::string& name, const edit::Dims& dims) {
    graph.input(name, dims);
    return name;
  }
  std::string op(const std::string& type, edit::Names inputs, Attributes attributes = {}) {
    std::string output = fresh();
    graph.node({type, std::move(inputs), {output}, std::move(attributes), module.empty() ? "" : module + "/" + output});
    return output;
  }
  std::string constant(const edit::TensorSpec& tensor) {
    std::string name = fresh();
    graph.initializer(name, tensor);
    return name;
  }
  std::string weight(const edit::Integers& dims) { return constant(edit::zero_tensor(dims)); }
  std::string number(float value) { return constant(edit::float_tensor({}, {value})); }

  std::string linear(const std::string& x, std::int64_t from, std::int64_t to) {
    return op("Add", {op("MatMul", {x, weight({from, to})}), weight({to})});
  }
  std::string conv(const std::string& x, std::int64_t from, std::int64_t to, std::int64_t dilation = 1) {
    return op("Conv", {x, weight({to, from, 3, 3})},
              {{"pads", edit::Integers(4, dilation)}, {"dilations", edit::Integers(2, dilation)}});
  }
  std::string residual(const std::string& x, std::int64_t width, std::int64_t inner, std::int64_t dilation = 1) {
    return op("Relu", {op("Add", {conv(op("Relu", {conv(x, width, inner, dilation)}), inner, width), x})});
  }
  std::string gelu(const std::string& x, float half = 0.5F) {
    const std::string erf = op("Erf", {op("Div", {x, number(1.4142135F)})});
    return op("Mul", {op("Mul", {x, op("Add", {erf, number(1)})}), number(half)});
  }
  std::string rms_norm(const std::string& x, std::int64_t width) {
    const std::string mean = op("ReduceMean", {op("Pow", {x, number(2)})}, {{"axes", edit::Integers{-1}}});
    return op("Mul", {weight({width}), op("Div", {x, op("Sqrt", {op("Add", {mean, number(1e-6F)})})})});
  }
  std::string attention(const std::string& x, const std::string& memory, const std::string& mask, std::int64_t width) {
    const std::string query = linear(x, width, width);
    const std::string key = op("Transpose", {linear(memory, width, width)}, {{"perm", edit::Integers{0, 2, 1}}});
    const std::string scores = op("Add", {op("MatMul", {query, key}), mask});
    return linear(op("MatMul", {op("Softmax", {scores}), linear(memory, width, width)}), width, width);
  }
  /// With cross-attention if there is a `memory`.
  std::string layer(std::string x, const std::string& mask, std::int64_t width, const std::string& memory = {}) {
    const std::string normed = rms_norm(x, width);
    x = op("Add", {x, attention(normed, normed, mask, width)});
    if (!memory.empty()) x = op("Add", {x, attention(rms_norm(x, width), memory, mask, width)});
    return op("Add", {x, linear(gelu(linear(rms_norm(x, width), width, 4 * width)), 4 * width, width)});
  }

  /// If set, the nodes that follow are named as an exporter would name those of this module.
  std::string module;

 private:
  std::string fresh() { return "t" + std::to_string(count_++); }

  int count_ = 0;
};

}  // namespace onnxlens::test
