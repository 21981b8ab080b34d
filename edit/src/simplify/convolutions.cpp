// What a convolution can take over from its neighbours.
#include <algorithm>
#include <cmath>
#include <onnxlens/wire/checked.hpp>

#include "passes.hpp"

namespace onnxlens::edit::passes {
namespace {

using PerChannel = std::vector<double>;

/// A Conv or ConvTranspose with constant weights, whose output only one node reads.
struct Convolution {
  NodeId node;
  PayloadPtr weight;
  std::size_t channels;
  std::size_t groups;
  bool is_transposed;
  PerChannel bias;
};

std::optional<PerChannel> reals_of(const std::optional<Array>& array, std::size_t channels) {
  if (!array || !is_computable_float(array->type)) return std::nullopt;
  const std::size_t count = count_of(array->dims);
  if (count != 1 && count != channels) return std::nullopt;
  PerChannel numbers(channels);
  for (std::size_t at = 0; at < channels; ++at)
    numbers[at] = schema::number_at(array->type, array->data.span(), at % count);
  return numbers;
}

/// A list with exactly one number for each channel.
std::optional<PerChannel> channel_list(const Rewriter& rewriter, ValueId id, std::size_t channels) {
  const std::optional<Array> array = rewriter.small_constant(id);
  return array && array->dims == Sizes{static_cast<std::int64_t>(channels)} ? reals_of(array, channels) : std::nullopt;
}

std::optional<Convolution> convolution_before(const Rewriter& rewriter, NodeId reader, std::size_t input) {
  const NodeId node = rewriter.sole_producer(reader, input, {"Conv", "ConvTranspose"});
  const PayloadPtr weight = exists(node) ? rewriter.constant(rewriter.draft.input(node, 1)) : nullptr;
  if (!weight || !is_computable_float(weight->type) || weight->dims.size() < 3 || weight->bytes() == 0)
    return std::nullopt;
  const std::int64_t groups = rewriter.attributes(node).integer("group", 1);
  if (groups < 1 || weight->dims[0] % groups != 0 || !rewriter.takes_constants(node)) return std::nullopt;
  const bool is_transposed = rewriter.is(node, {"ConvTranspose"});
  const auto channels = static_cast<std::size_t>(is_transposed ? weight->dims[1] * groups : weight->dims[0]);
  const ValueId bias_id = rewriter.draft.input(node, 2);
  std::optional<PerChannel> bias = exists(bias_id) ? channel_list(rewriter, bias_id, channels) : PerChannel(channels);
  if (!bias) return std::nullopt;
  return Convolution{node, weight, channels, static_cast<std::size_t>(groups), is_transposed, *std::move(bias)};
}

/// A constant that broadcasts along the channels of the convolution's output, and along nothing else.
std::optional<PerChannel> channel_operand(const Rewriter& rewriter, ValueId id, const Convolution& conv) {
  const std::optional<Array> array = rewriter.small_constant(id);
  const std::size_t rank = conv.weight->dims.size();
  if (!array || array->type != conv.weight->type || array->dims.size() > rank) return std::nullopt;
  for (std::size_t axis = 0; axis < array->dims.size(); ++axis) {
    if (array->dims[axis] != 1 && axis + rank - array->dims.size() != 1) return std::nullopt;
  }
  return reals_of(array, conv.channels);
}

bool all_fit(const PerChannel& numbers, ElementType type) {
  const double largest = type == ElementType::float16 ? 65504 : 0x1p127;
  return std::ranges::all_of(numbers, [&](double number) { return std::fabs(number) <= largest; });
}

/// Null if that would copy a shared weight, or overflow.
PayloadPtr scaled_weight(const Rewriter& rewriter, const Convolution& conv, PerChannel factors) {
  const DraftValue& value = rewriter.draft.values[rewriter.draft.input(conv.node, 1)];
  if (value.uses > 1 || conv.weight->depth >= max_payload_depth || !all_fit(factors, ElementType::float32))
    return nullptr;
  const Sizes& dims = conv.weight->dims;
  if (conv.is_transposed && conv.groups > 1) {
    // The weight is inputs × outputs of a group, and each group has outputs of its own.
    const auto outputs = static_cast<std::size_t>(dims[1]);
    const std::size_t inputs_in_group = static_cast<std::size_t>(dims[0]) / conv.groups;
    PerChannel by_pair(static_cast<std::size_t>(dims[0]) * outputs);
    for (std::size_t at = 0; at < by_pair.size(); ++at)
      by_pair[at] = factors[at / outputs / inputs_in_group * outputs + at % outputs];
    factors = std::move(by_pair);
  }
  PayloadPtr result =
      scaled(conv.weight, std::move(factors), count_of(std::span{dims}.subspan(conv.is_transposed ? 2 : 1)));
  return conv.weight->type != ElementType::float16 || result->load().ok() ? result : nullptr;
}

/// Gives an input of `node` new elements: under its old name, if nothing else reads it.
ValueId with_elements(Rewriter& rewriter, NodeId node, ValueId id, std::string_view name, PayloadPtr payload) {
  if (!exists(id)) return rewriter.add_constant(node, name, std::move(payload));
  const DraftValue& value = rewriter.draft.values[id];
  if (value.uses > 1 || !value.is_initializer) return rewriter.add_constant(node, value.name, std::move(payload));
  rewriter.draft.make_initializer(id, std::move(payload));
  return id;
}

/// Turns `node` into the convolution, with its channels times `factors`, if any, and plus `shifts`, if any.
bool absorb(Rewriter& rewriter, NodeId node, const Convolution& conv, const PerChannel& factors,
            const PerChannel& shifts) {
  Draft& draft = rewriter.draft;
  PerChannel bias = conv.bias;
  for (std::size_t at = 0; at < bias.size(); ++at)
    bias[at] = bias[at] * (factors.empty() ? 1 : factors[at]) + (shifts.empty() ? 0 : shifts[at]);
  const PayloadPtr weight = factors.empty() ? conv.weight : scaled_weight(rewriter, conv, factors);
  if (!weight || !all_fit(bias, weight->type)) return false;

  ValueList inputs{draft.input(conv.node), draft.input(conv.node, 1)};
  const std::string bias_name = concat(draft.values[inputs[1]].name, "_bias");
  if (!factors.empty()) inputs[1] = with_elements(rewriter, node, inputs[1], {}, weight);
  if (exists(draft.input(conv.node, 2)) || !shifts.empty()) {
    ArrayWriter writer{weight->type, {std::ssize(bias)}};
    for (std::size_t at = 0; at < bias.size(); ++at) writer.set(at, bias[at]);
    inputs.push_back(
        with_elements(rewriter, node, draft.input(conv.node, 2), bias_name, held_payload(writer.finish())));
  }
  rewriter.become(node, conv.node, inputs);
  return true;
}

bool absorb_operand(Rewriter& rewriter, NodeId node, bool is_factor) {
  for (std::size_t side = 0; side < 2 && rewriter.opset(node) >= 7; ++side) {
    const ValueId other = rewriter.draft.input(node, 1 - side);
    const std::optional<Convolution> conv =
        rewriter.constant(other) ? convolution_before(rewriter, node, side) : std::nullopt;
    const std::optional<PerChannel> operand = conv ? channel_operand(rewriter, other, *conv) : std::nullopt;
    if (operand)
      return is_factor ? absorb(rewriter, node, *conv, *operand, {}) : absorb(rewriter, node, *conv, {}, *operand);
  }
  return false;
}

bool is_inference_norm(const Rewriter& rewriter, NodeId node) {
  const Attributes& attributes = rewriter.attributes(node);
  // Before opset 14, more outputs than one are what asks for training.
  return rewriter.draft.nodes[node].outputs.size() == 1 && attributes.integer("training_mode", 0) == 0 &&
         attributes.integer("spatial", 1) == 1 && (rewriter.opset(node) >= 7 || attributes.integer("is_test", 0) != 0);
}

}  // namespace

bool fuse_bn_into_conv(Rewriter& rewriter, NodeId node) {
  if (!rewriter.is(node, {"BatchNormalization"}) || !is_inference_norm(rewriter, node)) return false;
  const std::optional<Convolution> conv = convolution_before(rewriter, node, 0);
  if (!conv) return false;
  const auto parameter = [&](std::size_t at) {
    return channel_list(rewriter, rewriter.draft.input(node, at), conv->channels);
  };
  std::optional<PerChannel> factors = parameter(1);
  std::optional<PerChannel> shifts = parameter(2);
  const std::optional<PerChannel> mean = parameter(3);
  const std::optional<PerChannel> variance = parameter(4);
  if (!factors || !shifts || !mean || !variance) return false;
  const double epsilon = rewriter.attributes(node).number("epsilon", 1e-5F);
  for (std::size_t at = 0; at < conv->channels; ++at) {
    (*factors)[at] /= std::sqrt((*variance)[at] + epsilon);
    (*shifts)[at] -= (*mean)[at] * (*factors)[at];
  }
  return absorb(rewriter, node, *conv, *factors, *shifts);
}

bool fuse_add_bias_into_conv(Rewriter& rewriter, NodeId node) {
  return rewriter.is(node, {"Add"}) && absorb_operand(rewriter, node, false);
}

bool fuse_mul_into_conv(Rewriter& rewriter, NodeId node) {
  return rewriter.is(node, {"Mul"}) && absorb_operand(rewriter, node, true);
}

bool fuse_pad_into_conv(Rewriter& rewriter, NodeId node) {
  Draft& draft = rewriter.draft;
  const NodeId pad = rewriter.is(node, {"Conv"}) ? rewriter.producer(node, 0, {"Pad"}) : no<NodeId>;
  if (!exists(pad) || exists(draft.input(pad, 3)) || rewriter.attributes(pad).text("mode", "constant") != "constant")
    return false;
  const ValueId filler = draft.input(pad, 2);
  if (exists(filler) ? !rewriter.is_filled_with(filler, 0) : rewriter.attributes(pad).number("value", 0) != 0)
    return false;
  const std::string_view automatic = rewriter.attributes(node).text("auto_pad", "NOTSET");
  const std::optional<Sizes> added = rewriter.list(pad, 1, "pads");
  if (!added || added->size() < 6 || added->size() % 2 != 0 || (automatic != "NOTSET" && automatic != "VALID"))
    return false;
  const std::size_t rank = added->size() / 2;
  const Sizes none(2 * (rank - 2), 0);
  const Sizes own = rewriter.attributes(node).integers("pads").value_or(none);
  if (own.size() != none.size() || (automatic == "VALID" && own != none)) return false;
  Integers pads;
  for (std::size_t at = 0; at < added->size(); ++at) {
    const std::int64_t amount = (*added)[at];
    if (at % rank < 2 ? amount != 0 : amount < 0) return false;
    if (at % rank < 2) continue;
    const std::optional<std::int64_t> sum = wire::checked_add(amount, own[pads.size()]);
    if (!sum) return false;
    pads.push_back(*sum);
  }
  draft.remove_attribute(node, "auto_pad");
  draft.set_attribute(node, {"pads", pads});
  rewriter.set_input(node, 0, draft.input(pad));
  return true;
}

}  // namespace onnxlens::edit::passes
