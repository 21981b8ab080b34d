// The step that sets and removes attributes.
#include <algorithm>
#include <onnxlens/analysis/onnx/signatures.hpp>

#include "steps.hpp"

namespace onnxlens::edit {
namespace {

using schema::AttributeKind;

template <class T>
std::optional<std::vector<T>> numbers_in(std::string_view text) {
  std::vector<T> numbers;
  for (const std::string_view item : list_items(text)) {
    const std::optional<T> number = number_in<T>(item);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

/// The kind that the standard or the node gives an attribute, else the one that its value looks like.
AttributeKind kind_for(const schema::Model& model, NodeId node, std::string_view name, std::string_view text) {
  const schema::Operator& op = model.op(node);
  const std::int64_t opset = model.opset_version(op.domain, model.graph_of(node)).value_or(0);
  if (const analysis::onnx::Signature* const signature = analysis::onnx::find_signature(op.domain, op.name, opset)) {
    if (const analysis::onnx::AttributeSignature* const known = signature->attribute(name)) return known->kind;
  }
  if (const std::optional<schema::Attribute> present = model.attribute(node, name)) return present->kind;
  if (number_in<std::int64_t>(text)) return AttributeKind::integer;
  if (number_in<float>(text)) return AttributeKind::number;
  if (!text.empty() && numbers_in<std::int64_t>(text)) return AttributeKind::integers;
  if (!text.empty() && numbers_in<float>(text)) return AttributeKind::numbers;
  return AttributeKind::text;
}

Result<AttributeSpec> parse_attribute(std::string_view name, AttributeKind kind, std::string_view text) {
  const auto spec = [&](const auto& value) -> Result<AttributeSpec> {
    if (value) return AttributeSpec{name, *value};
    return wrong_usage("attribute ", name, " is of kind ", to_string(kind), ", and ", text, " is not");
  };
  switch (kind) {
    case AttributeKind::integer: return spec(number_in<std::int64_t>(text));
    case AttributeKind::number: return spec(number_in<float>(text));
    case AttributeKind::integers: return spec(numbers_in<std::int64_t>(text));
    case AttributeKind::numbers: return spec(numbers_in<float>(text));
    case AttributeKind::text: return AttributeSpec{name, text};
    case AttributeKind::texts: {
      const std::vector<std::string_view> items = list_items(text);
      return AttributeSpec{name, Names(items.begin(), items.end())};
    }
    default: return wrong_usage("attribute ", name, " is of kind ", to_string(kind), ", which cannot be given as text");
  }
}

Status change_attribute(Draft& draft, const AttributeChange& change) {
  const Result<NodeId> node = find_node(draft.model(), change.node);
  if (!node) return node.error();
  if (!change.value) {
    if (draft.nodes[*node].attributes.find(change.name) == nullptr)
      return wrong_usage("node ", change.node, " has no attribute ", change.name);
    draft.remove_attribute(*node, change.name);
    return done;
  }
  const AttributeKind kind = kind_for(draft.model(), *node, change.name, *change.value);
  const Result<AttributeSpec> attribute = parse_attribute(change.name, kind, *change.value);
  if (!attribute) return attribute.error();
  draft.set_attribute(*node, *attribute);
  return done;
}

}  // namespace

Status change_attributes(PlanState& plan, const Changes& changes) {
  if (changes.attributes.empty()) return done;
  const Status changed = redraft(plan, [&](Draft& draft) -> Status {
    for (const AttributeChange& change : changes.attributes) {
      if (Status made = change_attribute(draft, change); !made) return made;
    }
    return done;
  });
  return changed ? redeclare(plan, Redeclare::wrong) : changed;
}

}  // namespace onnxlens::edit
