// Normalisations, recurrent layers and training steps.
#include <array>

#include "rules.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

void softmax(Op& op) {
  op.set(0, op.shape(0));
  // Before opset 11, the axis could be the rank.
  if (const std::optional<std::int64_t> axis = op.integer("axis"); axis && op.shape(0).is_known() && op.opset() >= 11)
    op.axis(*axis, op.shape(0).size());
}

void batch_norm(Op& op) {
  op.set(0, op.shape(0));
  if (op.shape(0).size() > 1 && op.shape(1).size() == 1 && op.opset() >= 9)
    op.agree(op.dim(0, 1), op.dim(1, 0), "the channels of {} do not fit the scale {}");
  for (std::size_t at = 1; at < op.output_count(); ++at) op.set(at, op.shape(3));
}

void layer_norm(Op& op) {
  op.out(0).type = op.type(op.name() == "LayerNormalization" ? 0 : 1);
  op.set(0, op.shape(0));
  for (std::size_t at = 1; at < op.output_count(); ++at) {
    op.out(at).type = op.element_type("stash_type", ElementType::float32);
    if (!op.shape(0).is_known()) continue;
    Dims dims{op.shape(0).first(op.axis(op.integer("axis", -1), op.shape(0).size()).value_or(0))};
    dims.resize(op.shape(0).size(), 1);
    op.set(at, dims);
  }
}

/// After the rate and the step come the tensors, their gradients and their states; all but the
/// gradients come out again.
void optimizer_step(Op& op) {
  const std::size_t tensors = op.input_count() - std::min(op.input_count(), 2 + op.output_count());
  for (std::size_t at = 0; at < op.output_count(); ++at) {
    const std::size_t from = 2 + at + (at < tensors ? 0 : tensors);
    op.out(at).type = op.type(from);
    op.set(at, op.shape(from));
  }
}

void gradient(Op& op) {
  for (std::size_t at = 0; at < op.output_count(); ++at) {
    op.out(at).type = op.type(at);
    op.set(at, op.shape(at));
  }
}

}  // namespace

void recurrent(Op& op) {
  if (op.shape(0).is_known() && op.shape(0).size() != 3) return op.fail("needs an input of three axes, not {}");
  const Dim directions = op.text("direction") == "bidirectional" ? 2 : 1;
  const std::int64_t hidden_axis = op.name() == "DynamicQuantizeLSTM" ? 1 : 2;  // Its weights are transposed.
  const Dim hidden = op.size("hidden_size").is_known() ? op.size("hidden_size") : op.dim(2, hidden_axis);
  if (op.flag("layout")) {
    op.set(0, {op.dim(0, 0), op.dim(0, 1), directions, hidden});
    op.set(1, {op.dim(0, 0), directions, hidden});
  } else {
    op.set(0, {op.dim(0, 0), directions, op.dim(0, 1), hidden});
    op.set(1, {directions, op.dim(0, 1), hidden});
  }
  op.set(2, op.out(1).shape);
}

std::span<const Rule> network_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"GroupNormalization InstanceNormalization LRN LpNormalization MeanVarianceNormalization RMSNormalization "
       "RotaryEmbedding",
       same_shape},
      {"Hardmax LogSoftmax Softmax", softmax},
      {"BatchNormalization", batch_norm},
      {"LayerNormalization SimplifiedLayerNormalization", layer_norm},
      {"GRU LSTM RNN", recurrent},
      {"Adagrad Adam Momentum", optimizer_step, 1, "ai.onnx.preview.training"},
      {"Gradient", gradient, 1, "ai.onnx.preview.training"},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
