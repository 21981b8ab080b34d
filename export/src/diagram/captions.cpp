#include "captions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <onnxlens/analysis/flow.hpp>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/text.hpp>

#include "outline_shape.hpp"

namespace onnxlens::exporter::drawing {
namespace {

using analysis::Fact;
using analysis::Family;
using analysis::Network;
using analysis::Role;
using analysis::VertexId;
using schema::Attribute;
using schema::AttributeKind;

constexpr std::size_t line_width = 40;
constexpr std::size_t most_listed = 12;

/// An attribute that says what an operator does, with the word for it and the value not worth saying.
struct KeyAttribute {
  std::string_view name;
  std::string_view word;
  std::optional<std::int64_t> usual{};
};

constexpr std::array key_attributes{
    KeyAttribute{"kernel_shape", "kernel"},
    KeyAttribute{"kernel", "kernel"},
    KeyAttribute{"strides", "stride", 1},
    KeyAttribute{"dilations", "dilation", 1},
    KeyAttribute{"group", "groups", 1},
    KeyAttribute{"pads", "pad", 0},
    KeyAttribute{"pads_begin", "pad", 0},
    KeyAttribute{"axis", "axis"},
    KeyAttribute{"axes", "axes"},
    KeyAttribute{"perm", "perm"},
    KeyAttribute{"mode", ""},
    KeyAttribute{"direction", ""},
    KeyAttribute{"equation", ""},
    KeyAttribute{"hidden_size", "hidden"},
    KeyAttribute{"num_heads", "heads"},
    KeyAttribute{"q_num_heads", "heads"},
    KeyAttribute{"kv_num_heads", "kv heads"},
    KeyAttribute{"bits", "bits"},
    KeyAttribute{"blocksize", "block"},
    KeyAttribute{"activation", ""},
};

/// Empty if the attribute has its usual value.
std::string key_text(const schema::Model& model, const KeyAttribute& key, const Attribute& attribute) {
  if (!attribute.reference.empty()) return {};
  if (attribute.kind == AttributeKind::text) return shortened(attribute.text, 24);
  if (attribute.kind == AttributeKind::integer)
    return attribute.integer == key.usual ? "" : concat(key.word, ' ', attribute.integer);
  if (attribute.kind != AttributeKind::integers || attribute.integers.empty()) return {};
  const auto& values = attribute.integers;
  if (key.usual && std::ranges::count(values, values[0]) == std::ssize(values))
    return values[0] == key.usual ? "" : concat(key.word, ' ', values[0]);
  if (key.word == "kernel" && values.size() <= 4) return concat(key.word, ' ', sizes_text(values));
  return concat(key.word, ' ', attribute_text(model, attribute, 24));
}

/// Adds a phrase to the last line, or starts another.
void add_phrase(std::vector<std::string>& lines, const std::string& phrase) {
  constexpr std::size_t most_lines = 4;
  if (phrase.empty()) return;
  if (!lines.empty() && display_width(lines.back()) + display_width(phrase) < line_width) {
    append(lines.back(), " · ", phrase);
  } else if (lines.size() < most_lines) {
    lines.push_back(phrase);
  } else if (!lines.back().ends_with("…")) {
    lines.back() += " …";
  }
}

std::string_view weight_word(Role role, std::size_t port) {
  const Family family = family_of(role);
  const bool has_weights = family == Family::convolution || family == Family::linear || family == Family::norm ||
                           family == Family::recurrent;
  if (role == Role::gather && port == 0) return "table";
  return has_weights || family == Family::attention || family == Family::embedding ? "weight" : "constant";
}

/// Whether the operator around a body makes this input of it, as FlexAttention does its scores.
bool comes_from_holder(const Network& network, ValueId id) {
  const schema::Value& value = network.model().wiring().value(id);
  const NodeId holder = network.model().graph(value.graph).owner;
  return value.is_input && !exists(value.initializer) && exists(holder) &&
         family_of(network.roles()[holder]) != Family::control;
}

/// What one input that carries no data holds: a number, a list of sizes, or the shape of a weight.
std::string operand_text(const Network& network, VertexId vertex, std::size_t port, std::string_view& last_word) {
  const analysis::Vertex& at = network.graph()[vertex];
  const Fact& fact = network.input(vertex, port);
  const analysis::DimList integers = fact.integers();
  if (fact.shape.is_known() && fact.shape.size() <= 1 && !integers.empty() && integers.size() <= 8 &&
      !fact.value_from_external) {
    const std::string list = join(integers, ", ", [](analysis::Dim dim) {
      // Exporters slice to the end with the largest number there is.
      const std::int64_t number = dim.constant_or(0);
      return number > INT64_MAX / 2 ? "∞" : number < INT64_MIN / 2 ? "-∞" : to_string(dim);
    });
    if (list == "?") return {};
    return shortened(fact.shape.empty() ? list : concat('[', list, ']'), line_width);
  }
  const ValueId value = network.model().wiring().input(at.node, port);
  if (const std::optional<double> number = analysis::scalar_constant(network.model(), network.roles(), value)) {
    return concat(static_cast<float>(*number));
  }
  if (!fact.shape.is_constant() || fact.shape.empty()) return {};
  const std::string_view word = comes_from_holder(network, value) ? "input" : weight_word(at.role, port);
  // The shape of a short list of numbers that were not read would pass for one of them.
  const std::int64_t count = fact.shape.product().constant_or(0);
  if (word == "constant" && (count == 1 || (fact.shape.size() == 1 && count <= 8 && is_integer(fact.type)))) return {};
  const bool is_bias = word == "weight" && port == 2 && fact.shape.size() == 1 && at.role != Role::recurrent;
  const std::string_view said = is_bias ? "bias" : word == last_word ? "" : word;
  last_word = word;
  return concat(said, said.empty() ? "" : " ", shape_caption(fact));
}

void add_operands(const Network& network, VertexId vertex, std::vector<std::string>& lines) {
  const std::size_t count = network.model().wiring().inputs(network.graph()[vertex].node).size();
  std::string_view last_word;
  for (std::uint32_t port = 0; port < std::min(count, most_listed); ++port) {
    if (network.graph().use_at(vertex, port) == nullptr)
      add_phrase(lines, operand_text(network, vertex, port, last_word));
  }
}

void add_values(std::string& tooltip, const Network& network, VertexId vertex, std::string_view word,
                std::span<const ValueId> values) {
  for (const ValueId value : values.first(std::min(values.size(), most_listed))) {
    if (!exists(value)) continue;
    append(tooltip, '\n', word, shortened(network.model().wiring().value(value).name, 80), "  ",
           type_caption(network.fact(vertex, value)));
  }
  if (values.size() > most_listed) append(tooltip, "\n… ", values.size() - most_listed, " more");
}

std::string tooltip_head(const schema::Model& model, NodeId node) {
  const std::string_view name = model.node(node).name;
  return concat(shortened(model.op(node).full_name(), 80),
                name.empty() ? concat(" (node ", node_place(model, node), ')') : concat(' ', shortened(name, 120)));
}

}  // namespace

std::string shape_caption(const Fact& fact, std::size_t width) {
  if (fact.kind != schema::TypeKind::unknown && !fact.is_tensor()) return shortened(type_text(fact), width);
  if (!fact.shape.is_known()) return {};
  // Long formulas give way, longest first, so that the sizes that people look for stay whole.
  std::vector<analysis::Dim> dims(fact.shape.begin(), fact.shape.end());
  for (;;) {
    std::string text = printable(to_string(analysis::DimList{dims}));
    if (display_width(text) <= width) return text;
    if (dims.size() > most_listed) return shortened(text, width);  // Each round writes them all again.
    if (std::string rough = rough_shape(analysis::DimList{dims}); !rough.empty() && display_width(rough) <= width)
      return rough;
    const auto longest = std::ranges::max_element(
        dims, {}, [](analysis::Dim dim) { return dim.is_symbolic() ? to_string(dim).size() : 0; });
    if (!longest->is_symbolic()) return shortened(text, width);
    // Height and width go together.
    const analysis::DimKind kind = longest->kind();
    *longest = {};
    if (kind != analysis::DimKind::symbol)
      std::ranges::replace_if(
          dims, [&](analysis::Dim dim) { return dim.kind() == kind; }, analysis::Dim{});
  }
}

std::string type_caption(const Fact& fact, std::size_t width) {
  const std::string shape = shape_caption(fact, width - 8);
  return fact.is_tensor() && schema::is_known(fact.type)
             ? concat(fact.type == schema::ElementType::string ? "string" : schema::traits(fact.type).dtype,
                      shape.empty() ? "" : " ", shape)
             : shape;
}

std::string mark_caption(const Network& network, VertexId vertex) {
  const std::span<const analysis::Mark> marks = network.graph().marks(vertex);
  if (marks.empty()) return {};
  // A fake quantization gives floats again; its levels say how many bits they stand for.
  if (network.roles()[marks[0].node] == Role::fake_quantize) {
    const std::int64_t levels = network.model().attribute(marks[0].node, "levels").value_or(Attribute{}).integer;
    return levels < 2 ? "quantized" : concat("int", std::bit_width(static_cast<std::uint64_t>(levels - 1)));
  }
  const schema::ElementType type = network.fact(vertex, network.model().wiring().output(marks[0].node)).type;
  return std::string{schema::is_known(type) ? schema::traits(type).dtype : "quantized"};
}

Box operator_box(const Network& network, VertexId vertex) {
  const schema::Model& model = network.model();
  const analysis::Vertex& at = network.graph()[vertex];
  Box box{.family = family_of(at.role),
          .label = shortened(model.op(at.node).name, line_width),
          .tooltip = tooltip_head(model, at.node),
          .mark = mark_caption(network, vertex)};
  if (box.label.empty()) box.label = "?";
  if (at.role == Role::gather && network.graph().use_at(vertex, 0) == nullptr && network.work(vertex).parameters > 0)
    box.family = Family::embedding;
  add_operands(network, vertex, box.lines);

  std::vector<std::string> settings;
  const IdRange<AttributeId> attributes = model.attributes(at.node);
  for (std::size_t place = 0; place < std::min(attributes.size(), 2 * most_listed); ++place) {
    const Attribute attribute = model.attribute(attributes[place]);
    const std::string value = attribute_text(model, attribute);
    append(box.tooltip, '\n', shortened(attribute.name, line_width), " = ", value);
    if (at.role == Role::constant) add_phrase(settings, value);
    const auto* key = std::ranges::find(key_attributes, attribute.name, &KeyAttribute::name);
    // A convolution's weight shows the size of its kernel.
    const bool is_said = attribute.name == "kernel_shape" && box.family == Family::convolution && !box.lines.empty();
    if (key != key_attributes.end() && !is_said) add_phrase(settings, key_text(model, *key, attribute));
  }
  const schema::ElementType type = network.output(vertex).type;
  if (at.role == Role::cast && schema::is_known(type)) add_phrase(settings, concat("to ", schema::traits(type).dtype));
  box.lines.insert(box.lines.end(), settings.begin(), settings.end());
  add_values(box.tooltip, network, vertex, "in: ", model.wiring().inputs(at.node));
  add_values(box.tooltip, network, vertex, "out: ", model.wiring().outputs(at.node));
  return box;
}

Box holder_frame(const Network& network, VertexId holder) {
  const NodeId node = network.graph()[holder].node;
  return {.kind = BoxKind::frame,
          .family = Family::control,
          .label = shortened(network.model().op(node).name, line_width),
          .tooltip = tooltip_head(network.model(), node)};
}

Box body_frame(const Network& network, analysis::ScopeId scope) {
  const AttributeId attribute = network.model().graph(network.graph().scope(scope).graph).attribute;
  return {.kind = BoxKind::frame,
          .label = exists(attribute) ? shortened(network.model().attribute_name(attribute), line_width) : "function"};
}

}  // namespace onnxlens::exporter::drawing
