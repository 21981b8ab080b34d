#include "block_captions.hpp"

#include <algorithm>
#include <onnxlens/analysis/block_names.hpp>
#include <onnxlens/analysis/window.hpp>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/text.hpp>

#include "captions.hpp"
#include "outline_shape.hpp"

namespace onnxlens::exporter::drawing {
namespace {

using analysis::Block;
using analysis::BlockId;
using analysis::BlockKind;
using analysis::Blocks;
using analysis::DimList;
using analysis::Family;
using analysis::Idiom;
using analysis::Network;
using analysis::Role;
using analysis::VertexId;

constexpr std::size_t label_width = 40;

BlockId one_copy(const Blocks& blocks, BlockId id) {
  return blocks[id].kind == BlockKind::repeat ? one_copy(blocks, blocks[id].children[0]) : id;
}

std::uint32_t copies_of(const Blocks& blocks, BlockId id) {
  return blocks[id].kind == BlockKind::repeat
             ? static_cast<std::uint32_t>(blocks[id].children.size()) * copies_of(blocks, blocks[id].children[0])
             : 1;
}

bool is_simple(const Block& block) { return block.kind == BlockKind::fused || block.children.empty(); }

Family block_family(const Block& block) {
  if (block.is_auxiliary || block.idiom == Idiom::pre_processing || block.idiom == Idiom::post_processing)
    return Family::other;

  if (block.idiom == Idiom::embedding || (block.role == Role::gather && block.layers > 0)) return Family::embedding;
  if (block.idiom == Idiom::attention || is_attention_layer(block.idiom) ||
      (block.attends && block.role == Role::matrix_product)) {
    return Family::attention;
  }
  if (block.idiom == Idiom::squeeze_excitation) return Family::pooling;
  return family_of(block.role);
}

std::string phrases(std::initializer_list<std::string> parts) {
  std::string line;
  for (const std::string& part : parts) {
    if (!part.empty()) append(line, line.empty() ? "" : " · ", part);
  }
  return line;
}

/// "3×3 /2 depthwise", for a convolution or a pool.
std::string window_text(const Network& network, VertexId vertex) {
  const analysis::Window window = window_of(network.model(), network.graph()[vertex].node,
                                            network.input(vertex, second_port(network, vertex)).shape);
  std::string text;
  if (!window.kernel.empty() && window.kernel.size() <= 3)
    append(text, window.kernel.size() == 1 ? "kernel " : "", sizes_text(window.kernel));
  if (!window.strides.empty() && window.strides.size() <= 3) {
    const auto [least, most] = std::ranges::minmax(window.strides);
    if (most != 1) append(text, " /", least == most ? concat(most) : sizes_text(window.strides));
  }
  if (const auto most = std::ranges::max_element(window.dilations); most != window.dilations.end() && *most > 1)
    append(text, " dilation ", *most);
  return text + (window.is_depthwise ? " depthwise" : "");
}

/// "768→3072", along one axis of the first input and the output.
std::string widths_of(const Network& network, VertexId vertex, std::int64_t axis) {
  const analysis::Dim from = network.input(vertex, 0).shape.at(axis);
  const analysis::Dim to = network.output(vertex).shape.at(axis);
  return network.graph().use_at(vertex, 0) != nullptr && from.is_constant() && to.is_constant()
             ? concat(to_string(from), "→", to_string(to))
             : "";
}

/// A layer that reads 8-bit integers bears the type of its weights.
std::string integer_mark(const Network& network, const Block& block) {
  if (block.role != Role::matrix_product && block.role != Role::convolution) return {};
  const auto is_byte = [](schema::ElementType type) { return is_integer(type) && schema::traits(type).bits == 8; };
  const schema::ElementType weight = network.input(block.lead, second_port(network, block.lead)).type;
  return is_byte(network.input(block.lead, 0).type) && is_byte(weight) ? std::string{schema::traits(weight).dtype} : "";
}

std::string layer_detail(const Network& network, const Block& block) {
  const Family family = block_family(block);
  if (family == Family::convolution)
    return phrases({window_text(network, block.lead), widths_of(network, block.lead, 1)});
  if (block.role == Role::pool) return window_text(network, block.lead);
  if (block.role == Role::matrix_product && (block.work.parameters > 0 || block.idiom == Idiom::linear) &&
      network.graph().use_at(block.lead, second_port(network, block.lead)) == nullptr)
    return widths_of(network, block.lead, -1);
  if (block.role == Role::gather && family == Family::embedding) return shape_caption(network.input(block.lead, 0));
  if (block.role != Role::recurrent) return {};
  const std::vector<std::string> lines = operator_box(network, block.lead).lines;
  return lines.empty() ? "" : lines.back();
}

std::string attention_text(const Blocks& blocks, const Block& block) {
  analysis::Dim heads;
  bool is_rotary = false;
  for (const BlockId child : block.children) {
    is_rotary |= blocks[child].role == Role::rotary;
    if (blocks[child].role != Role::attention) continue;
    const DimList scores = blocks.network().output(blocks[child].lead).shape;
    if (scores.size() == 4) heads = scores[1];
  }
  return phrases({heads.constant_or(0) > 1 ? concat(to_string(heads), " heads") : "", is_rotary ? "rotary" : ""});
}

/// "2 of 8 experts", by the router's choice of the best few.
std::string experts_text(const Blocks& blocks, BlockId id) {
  const Network& network = blocks.network();
  std::string text;
  if (blocks[id].idiom != Idiom::mixture_of_experts) return text;
  blocks.for_each_vertex(id, [&](VertexId vertex) {
    if (!text.empty() || !picks_best(network.graph(), vertex)) return;
    const analysis::Dim all = network.input(vertex, 0).shape.at(-1);
    const analysis::Dim chosen = network.output(vertex).shape.at(-1);
    if (all.is_constant() && chosen.is_constant()) text = concat(to_string(chosen), " of ", to_string(all), " experts");
  });
  return text;
}

/// "3 residual blocks", if that is what a group is made of.
std::string members_text(const Blocks& blocks, const Block& block) {
  std::uint64_t count = 0;
  std::uint64_t layers = 0;
  const Idiom idiom = blocks[one_copy(blocks, block.children.back())].idiom;
  for (const BlockId child : block.children) {
    if (blocks[one_copy(blocks, child)].idiom != idiom) continue;
    count += copies_of(blocks, child);
    layers += blocks[child].layers;
  }
  if (count < 2 || layers < block.layers) return {};
  return idiom == Idiom::residual            ? counted(count, "residual block")
         : idiom == Idiom::transformer_layer ? counted(count, "transformer layer")
                                             : "";
}

/// The kernels of a block of a few convolutions, as a paper's table lists them; else its main operators.
std::string contents_of(const Blocks& blocks, BlockId id) {
  const Block& block = blocks[id];
  if (block.kind == BlockKind::similar) return analysis::main_operators(blocks, id, 3);
  if (block.idiom == Idiom::squeeze_excitation) return {};
  if (block.idiom == Idiom::attention) return attention_text(blocks, block);
  if (std::string experts = experts_text(blocks, id); !experts.empty()) return experts;
  if (std::string members = members_text(blocks, block); !members.empty()) return members;
  std::vector<std::string> kernels;
  if (block.role == Role::convolution && block.layers <= 4 && block.idiom != Idiom::branches && !block.enlarges) {
    blocks.for_each_vertex(id, [&](VertexId vertex) {
      if (blocks.network().graph()[vertex].role == Role::convolution)
        kernels.push_back(window_text(blocks.network(), vertex));
    });
  }
  return kernels.size() == block.layers && block.layers > 0 ? concat("Conv ", join(kernels, ", "))
                                                            : analysis::main_operators(blocks, id, 3);
}

/// A sum or product of several tensors is a small circle.
std::string symbol_of(const Blocks& blocks, const Block& block) {
  const auto is_beside = [&](BlockId child) { return blocks[child].is_plumbing || blocks[child].lead == block.lead; };
  const bool is_alone =
      block.idiom == Idiom::none && is_simple(block) && std::ranges::all_of(block.children, is_beside);
  if (!is_alone || blocks.network().graph().uses(block.lead).size() < 2) return {};
  return block.role == Role::add ? "+" : block.role == Role::multiply ? "×" : "";
}

bool changes_shape(const Blocks& blocks, BlockId id) {
  const Network& network = blocks.network();
  const std::span<const analysis::Use> uses = network.graph().uses(blocks[id].lead);
  return uses.empty() || !(network.fact(uses[0]).shape == network.output(blocks[id].last).shape);
}

/// What holds for the block in each copy of the repeats around it.
std::string output_shape(const Blocks& blocks, BlockId id) {
  VertexId result = blocks.result(blocks[id].is_parallel ? one_copy(blocks, id) : id);
  // A layer gives all the parts that it is then split into, not just the first.
  const analysis::DataGraph& graph = blocks.network().graph();
  if (blocks[id].layers > 0 && graph[result].role == Role::split && graph.uses(result).size() == 1)
    result = graph.uses(result)[0].source;
  return outline_shape(blocks.network().output(result), blocks.varying_axes(result));
}

std::string block_tooltip(const Blocks& blocks, BlockId id) {
  const Block& block = blocks[id];
  if (block.kind == BlockKind::op) return operator_box(blocks.network(), block.lead).tooltip;
  std::string text = shortened(analysis::block_label(blocks, id), 80);
  if (const std::string_view module = blocks.module(id); !module.empty()) append(text, '\n', shortened(module, 120));
  append(text, '\n', counted(block.operators, "operator"), ": ", printable(analysis::main_operators(blocks, id, 10)));
  if (block.work.parameters > 0) append(text, '\n', short_count(block.work.parameters), " parameters");
  return text;
}

std::string module_unless_label(const Blocks& blocks, BlockId id, std::string_view label) {
  const std::string module = analysis::module_label(blocks, id);
  const bool is_said = shortened(module, label_width) == label;
  return is_said || blocks[id].idiom == Idiom::stage || blocks[id].is_auxiliary ? "" : shortened(module, 28);
}

/// Five branches fit across a page only in narrow boxes.
bool is_in_wide_row(const Blocks& blocks, BlockId id) {
  const Block& parent = blocks[blocks[id].parent];
  return parent.idiom == Idiom::branches && parent.children.back() != id &&
         blocks.network().graph().uses(blocks[parent.children.back()].lead).size() >= 5;
}

std::string parameters_text(const Blocks& blocks, BlockId id) {
  const Block& copy = blocks[one_copy(blocks, id)];
  // A few constants, such as the scales of a resize, are not what people mean by parameters.
  const double parameters =
      (copy.layers > 0 && copy.role != Role::attention) || copy.work.parameters >= 32 ? copy.work.parameters : 0;
  return parameters < 2
             ? ""
             : concat(short_count(parameters), " params", blocks[id].kind == BlockKind::repeat ? " each" : "");
}

}  // namespace

bool opens_with_parent(const Blocks& blocks, BlockId id) {
  const Block& parent = blocks[blocks[id].parent];
  return blocks[id].kind == BlockKind::body ||
         (blocks[id].kind == BlockKind::group && parent.kind == BlockKind::op && parent.children.size() == 1);
}

Box closed_box(const Blocks& blocks, BlockId id) {
  const BlockId copy = one_copy(blocks, id);
  const Block& block = blocks[copy];
  const std::string label = analysis::block_label(blocks, id);
  Box box{.kind = block.kind == BlockKind::op && copy == id ? BoxKind::op : BoxKind::block,
          .family = block_family(block),
          .label = shortened(label, label_width),
          .tooltip = block_tooltip(blocks, id),
          .symbol = copy == id ? symbol_of(blocks, block) : "",
          .mark = is_simple(block) ? mark_caption(blocks.network(), block.last) : "",
          .repeat = copies_of(blocks, id)};
  if (box.mark.empty() && is_simple(block)) box.mark = integer_mark(blocks.network(), block);
  if (!box.symbol.empty()) return box;
  const auto add_line = [&](const std::string& line) {
    if (!line.empty()) box.lines.push_back(line);
  };
  const std::string module = module_unless_label(blocks, id, box.label);
  const bool is_worth_a_shape = block.layers > 0 || !is_simple(block) || changes_shape(blocks, copy);
  const std::string shape = is_worth_a_shape ? output_shape(blocks, id) : "";
  if (is_simple(block) && display_width(shape) > 24 && is_in_wide_row(blocks, id)) {
    add_line(layer_detail(blocks.network(), block));
    add_line(parameters_text(blocks, id));
    return box;
  }
  if (is_simple(block)) {
    add_line(phrases({block.layers > 0 && block.work.parameters > 0 && block.role != Role::convolution ? module : "",
                      layer_detail(blocks.network(), block), parameters_text(blocks, id)}));
    add_line(shape);
    return box;
  }
  if (block.is_auxiliary) {
    // These stand beside the figure, where room is short.
    if (label != analysis::main_operators(blocks, id, 2))
      add_line(shortened(analysis::main_operators(blocks, id, 2), 30));
    if (display_width(shape) <= 28) add_line(shape);
    return box;
  }
  const std::string contents = contents_of(blocks, copy);
  const bool repeats_label =
      label == analysis::main_operators(blocks, copy, 2) && contents == analysis::main_operators(blocks, copy, 3);
  const std::string about =
      phrases({module, repeats_label ? counted(block.operators, "operator") : shortened(contents, 52)});
  const std::string parameters = parameters_text(blocks, id);
  // The count goes beside the shape, unless that is long enough to make the box wide.
  const bool is_long =
      display_width(shape) > 24 && display_width(shape) + display_width(parameters) > display_width(about);
  add_line(about);
  add_line(phrases({shape, is_long ? "" : parameters}));
  if (is_long) add_line(parameters);
  return box;
}

std::optional<Box> open_frame(const Blocks& blocks, BlockId id) {
  const Block& block = blocks[id];
  const std::string label = analysis::block_label(blocks, id);
  const bool is_named = block.kind == BlockKind::group ? label != analysis::main_operators(blocks, id, 2)
                                                       : block.kind != BlockKind::fused || block.idiom != Idiom::none;
  if (!is_named || block.kind == BlockKind::similar ||
      (block.kind == BlockKind::group && opens_with_parent(blocks, id)))
    return std::nullopt;
  Box frame{.kind = BoxKind::frame,
            .family = block_family(blocks[one_copy(blocks, id)]),
            .label = shortened(label, label_width),
            .tooltip = block_tooltip(blocks, id)};
  if (block.kind == BlockKind::repeat) frame.repeat = static_cast<std::uint32_t>(block.children.size());
  const std::string line = phrases({block.kind == BlockKind::body ? "" : module_unless_label(blocks, id, frame.label),
                                    experts_text(blocks, id), block.is_parallel ? "side by side" : ""});
  if (!line.empty()) frame.lines.push_back(line);
  return frame;
}

}  // namespace onnxlens::exporter::drawing
