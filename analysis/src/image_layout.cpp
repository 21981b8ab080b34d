#include "image_layout.hpp"

#include <algorithm>
#include <array>
#include <onnxlens/analysis/roles.hpp>
#include <onnxlens/wire/hash.hpp>
#include <unordered_map>

#include "dialect.hpp"

namespace onnxlens::analysis {
namespace {

/// A value that is still an input's picture: for each of its axes, the input's axis.
struct TracedImage {
  Port* input;
  std::array<std::int64_t, 4> axes{0, 1, 2, 3};
};

bool keeps_image_axes(Role role) {
  const Family family = family_of(role);
  return family == Family::arithmetic || family == Family::activation || family == Family::quantization ||
         role == Role::cast || role == Role::identity || role == Role::pad || role == Role::slice ||
         role == Role::split || role == Role::concat || role == Role::resize;
}

/// Other domains, and the quantized operators among them, have variants that put the channels last.
bool wants_channels_first(const schema::Operator& op, Role role) {
  return op.domain.empty() ? family_of(role) == Family::convolution : op.name == "FusedConv";
}

std::optional<TracedImage> transposed_image(const schema::Model& model, NodeId node, const TracedImage& image) {
  const schema::Sizes perm = dialect_of(model).permutation(model, node);
  if (!std::ranges::is_permutation(perm, image.axes)) return std::nullopt;
  TracedImage result = image;
  std::ranges::transform(perm, result.axes.begin(), [&](std::int64_t axis) { return image.axes[axis]; });
  return result;
}

ImageLayout layout_before_convolution(const TracedImage& image) {
  if (image.axes == std::array<std::int64_t, 4>{0, 1, 2, 3}) return ImageLayout::nchw;
  return image.axes == std::array<std::int64_t, 4>{0, 3, 1, 2} ? ImageLayout::nhwc : ImageLayout::unknown;
}

}  // namespace

void find_image_layouts(const schema::Model& model, std::span<Port> inputs) {
  const auto is_convolution = [&](OperatorId id) { return wants_channels_first(model.op(id), role_of(model.op(id))); };
  std::unordered_map<std::string_view, TracedImage, wire::TextHash> images;
  for (Port& input : inputs) {
    const schema::Type& type = input.declared.type;
    if (type.shape && type.shape->size() == 4 && input.declared.layout.empty())
      images.try_emplace(input.declared.name, TracedImage{&input});
  }
  if (images.empty() || std::ranges::none_of(model.operators(), is_convolution)) return;

  const Roles roles{model};
  std::size_t open = images.size();
  std::size_t budget = 500;
  for (const NodeId id : model.graph().nodes) {
    const Role role = roles[id];
    const bool decides = wants_channels_first(model.op(id), role);
    if (!decides && role != Role::transpose && !keeps_image_axes(role)) continue;
    if (open == 0 || budget-- == 0) return;
    const schema::Node node = model.node(id);
    // In arithmetic, the picture may be either operand.
    const std::size_t operands =
        std::min<std::size_t>(node.inputs.size(), family_of(role) == Family::arithmetic ? 2 : 1);
    auto found = images.end();
    for (std::size_t at = 0; at < operands && found == images.end(); ++at) found = images.find(node.inputs[at]);
    if (found == images.end() || found->second.input->layout != ImageLayout::unknown) continue;

    const std::optional<TracedImage> image =
        role == Role::transpose ? transposed_image(model, id, found->second) : found->second;
    if (!image) continue;
    if (decides) {
      image->input->layout = layout_before_convolution(*image);
      if (image->input->layout != ImageLayout::unknown) --open;
    } else if (!node.outputs.empty()) {
      images.try_emplace(node.outputs[0], *image);
    }
  }
}

}  // namespace onnxlens::analysis
