#include <algorithm>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/diff_report.hpp>
#include <onnxlens/export/text.hpp>

namespace onnxlens::exporter {
namespace {

using analysis::Change;
using analysis::ChangeAction;
using analysis::ChangeSide;
using analysis::ChangeSubject;

/// The words for one side of a change.
struct SideWords {
  const schema::Model& model;
  const ChangeSide& side;

  [[nodiscard]] std::string op(NodeId node) const { return shortened(model.op(node).full_name(), 48); }
  [[nodiscard]] std::string op() const { return exists(side.node) ? op(side.node) : "function"; }
  [[nodiscard]] std::string name() const { return side.name.empty() ? "(no name)" : shortened(side.name, 80); }
  [[nodiscard]] std::string text(std::size_t width) const {
    return side.text.empty() ? "(empty)" : shortened(side.text, width);
  }
  [[nodiscard]] std::string attribute_name() const { return shortened(model.attribute_name(side.attribute), 40); }
  [[nodiscard]] std::string attribute(std::size_t width) const {
    return attribute_text(model, model.attribute(side.attribute), width);
  }
  /// For an attribute that the other side does not set: some exporters spell out every default.
  [[nodiscard]] std::string lone_attribute() const {
    constexpr std::size_t width = 48;
    if (!exists(side.node) || model.op(side.node).format != schema::onnx_format) return attribute(width);
    const schema::Operator& used = model.op(side.node);
    const std::int64_t opset = model.opset_version(used.domain, model.graph_of(side.node)).value_or(0);
    const auto* const signature = analysis::onnx::find_signature(used.domain, used.name, opset);
    const auto* const stated =
        signature == nullptr ? nullptr : signature->attribute(model.attribute_name(side.attribute));
    const std::optional<schema::Attribute> usual = stated == nullptr ? std::nullopt : stated->default_value();
    const bool is_default = usual && attribute_text(model, *usual, 4 * width) == attribute(4 * width);
    return concat(attribute(width), is_default ? " (the default)" : "");
  }
  [[nodiscard]] schema::Type declared() const { return model.declaration(side.declaration).type; }

  [[nodiscard]] std::string port() const {
    const schema::Type type = declared();
    return concat(type_name(type), type.is_tensor() ? " " : "", declared_shape_text(type));
  }

  /// With its values, if they are few.
  [[nodiscard]] std::string weight() const {
    schema::Attribute holder;
    holder.kind = schema::AttributeKind::tensor;
    holder.tensors.push_back(side.tensor);
    return attribute_text(model, holder, 60);
  }

  [[nodiscard]] std::string source(ValueId value) const {
    if (!exists(value)) return "nothing";
    const schema::Value& found = model.wiring().value(value);
    return exists(found.producer)      ? op(found.producer)
           : exists(found.initializer) ? "a weight"
           : found.is_input            ? "an input"
                                       : "an undefined name";
  }

  /// Which of its producer's outputs a value is, if there are several.
  [[nodiscard]] std::string output_position(ValueId value) const {
    const NodeId producer = model.wiring().value(value).producer;
    if (!exists(producer)) return {};
    const std::span<const ValueId> outputs = model.wiring().outputs(producer);
    return outputs.size() > 1 ? concat(" output ", std::ranges::find(outputs, value) - outputs.begin()) : "";
  }

  [[nodiscard]] std::string read() const {
    return exists(side.value) ? concat(shortened(model.wiring().value(side.value).name, 60), " (", source(side.value),
                                       output_position(side.value), ')')
                              : "nothing";
  }

  /// "Softmax(axis=-1) between Add and MatMul"
  [[nodiscard]] std::string node() const {
    constexpr std::size_t most_attributes = 6;
    const IdRange<AttributeId> ids = model.attributes(side.node);
    std::string words = op();
    for (std::size_t at = 0; at < std::min(ids.size(), most_attributes); ++at) {
      const schema::Attribute each = model.attribute(ids[at]);
      append(words, at == 0 ? "(" : ", ", shortened(each.name, 40), '=', attribute_text(model, each, 24));
    }
    if (!ids.empty()) words += ids.size() > most_attributes ? ", …)" : ")";
    const ValueId input = model.wiring().input(side.node, 0);
    const ValueId output = model.wiring().output(side.node);
    std::string reader;
    if (exists(output) && model.wiring().value(output).is_output) reader = "an output";
    if (exists(output) && !model.wiring().consumers(output).empty()) reader = op(model.wiring().consumers(output)[0]);
    if (!exists(input)) return reader.empty() ? words : concat(words, " before ", reader);
    return reader.empty() ? concat(words, " after ", source(input))
                          : concat(words, " between ", source(input), " and ", reader);
  }
};

std::string from_to(const std::string& before, const std::string& after) { return concat(before, " → ", after); }

/// Shows more of two values until they differ.
template <class Show>
std::string told_apart(const SideWords& before, const SideWords& after, Show show) {
  for (const std::size_t width : {48U, 160U}) {
    if (show(before, width) != show(after, width)) return from_to(show(before, width), show(after, width));
  }
  return concat(show(after, 48), ", with other contents");
}

/// Says so if a shape holds the same sizes in another order.
std::string axis_order_remark(const schema::Type& before, const schema::Type& after) {
  constexpr std::size_t most_axes = 16;
  if (!before.shape || !after.shape || before.shape->size() > most_axes || *before.shape == *after.shape ||
      !std::ranges::is_permutation(*before.shape, *after.shape)) {
    return {};
  }
  std::vector<std::size_t> moved;
  for (std::size_t axis = 0; axis < before.shape->size(); ++axis) {
    if ((*before.shape)[axis] != (*after.shape)[axis]) moved.push_back(axis);
  }
  return moved.size() == 2 ? concat(" (axes ", moved[0], " and ", moved[1], " are swapped)")
                           : " (the same sizes, transposed)";
}

std::string port_change_words(const Change& change, const SideWords& before, const SideWords& after) {
  switch (change.action) {
    case ChangeAction::added: return "added, " + after.port();
    case ChangeAction::removed: return "removed, " + before.port();
    case ChangeAction::reordered:
      return concat("moved from position ", change.before.position, " to ", change.after.position);
    case ChangeAction::rewired: return concat("comes from ", after.read(), " in place of ", before.read());
    default: return from_to(before.port(), after.port()) + axis_order_remark(before.declared(), after.declared());
  }
}

std::string node_change_words(const Change& change, const SideWords& before, const SideWords& after) {
  switch (change.action) {
    case ChangeAction::added: return "added " + after.node();
    case ChangeAction::removed: return "removed " + before.node();
    case ChangeAction::rewired:
      return concat(before.op(), " input ", change.before.position, ": ", from_to(before.read(), after.read()));
    default: break;
  }
  if (before.model.op(change.before.node).full_name() == after.model.op(change.after.node).full_name()) {
    return before.op() + " has other outputs";
  }
  return from_to(before.op(), after.node());
}

std::string attribute_change_words(const Change& change, const SideWords& before, const SideWords& after) {
  const std::string subject =
      concat(before.op(), ' ', (change.action == ChangeAction::added ? after : before).attribute_name(), ": ");
  if (change.action == ChangeAction::added) return subject + from_to("not set", after.lone_attribute());
  if (change.action == ChangeAction::removed) return subject + from_to(before.lone_attribute(), "not set");
  const IdRange<GraphId> bodies = after.model.attribute(change.after.attribute).graphs;
  if (!bodies.empty() && after.model.source().body_links(bodies[0]) != nullptr) return subject + "another port map";
  return subject +
         told_apart(before, after, [](const SideWords& words, std::size_t width) { return words.attribute(width); });
}

std::string weight_change_words(const Change& change, const SideWords& before, const SideWords& after) {
  if (change.action == ChangeAction::added) return "added, " + after.weight();
  if (change.action == ChangeAction::removed) return "removed, " + before.weight();
  if (change.action == ChangeAction::moved) {
    return exists(after.model.place(change.after.tensor).owner) ? "initializer → Constant node"
                                                                : "Constant node → initializer";
  }
  if (!change.after.text.empty()) return "no longer readable: " + after.text(200);
  if (!change.before.text.empty()) return "was not readable: " + before.text(200);
  const schema::Tensor a = before.model.tensor(change.before.tensor);
  const schema::Tensor b = after.model.tensor(change.after.tensor);
  if (a.type != b.type && std::ranges::equal(a.dims, b.dims))
    return concat(element_name(a.type), " → ", element_name(b.type));
  if (before.weight() != after.weight()) return from_to(before.weight(), after.weight());
  if (!change.error) return "other values";
  return concat(with_commas(change.error->differing), " of ", counted(change.error->elements, "value"));
}

std::string entry_change_words(const Change& change, const SideWords& before, const SideWords& after) {
  if (change.action == ChangeAction::added) return "added, " + after.text(80);
  if (change.action == ChangeAction::removed) return "removed, " + before.text(80);
  return told_apart(before, after, [](const SideWords& words, std::size_t width) { return words.text(width); });
}

}  // namespace

std::string DiffReport::describe(const Change& change) const {
  const SideWords first{before, change.before};
  const SideWords second{after, change.after};
  if (change.action == ChangeAction::renamed) return "renamed to " + second.name();
  switch (change.subject) {
    case ChangeSubject::input:
    case ChangeSubject::output: return port_change_words(change, first, second);
    case ChangeSubject::node: return node_change_words(change, first, second);
    case ChangeSubject::attribute: return attribute_change_words(change, first, second);
    case ChangeSubject::weight: return weight_change_words(change, first, second);
    case ChangeSubject::function: return concat(to_string(change.action), " function");
    case ChangeSubject::graph: return concat("reordered: ", counted(change.before.position, "node"), " moved");
    default: break;
  }
  const std::string words = entry_change_words(change, first, second);
  return change.holders.empty() ? words : concat("in ", shortened(change.holders, 80), ": ", words);
}

}  // namespace onnxlens::exporter
