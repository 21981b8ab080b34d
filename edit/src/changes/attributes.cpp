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

AttributeKind known_kind(const schema::Model& model, NodeId node, std::string_view name) {
  const schema::Operator& op = model.op(node);
  const std::int64_t opset = model.opset_version(op.domain, model.graph_of(node)).value_or(0);
  if (const analysis::onnx::Signature* const signature = analysis::onnx::find_signature(op.domain, op.name, opset)) {
    if (const analysis::onnx::AttributeSignature* const known = signature->attribute(name)) return known->kind;
  }
  const std::optional<schema::Attribute> present = model.attribute(node, name);
  return present ? present->kind : AttributeKind::unknown;
}

AttributeKind apparent_kind(std::string_view text) {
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
  if (change.typed) {
    draft.set_attribute(*node, *change.typed);
    return done;
  }
  if (!change.value) {
    if (draft.nodes[*node].attributes.find(change.name) == nullptr)
      return wrong_usage("node ", change.node, " has no attribute ", change.name);
    draft.remove_attribute(*node, change.name);
    return done;
  }
  const AttributeKind known = known_kind(draft.model(), *node, change.name);
  const AttributeKind kind = known == AttributeKind::unknown ? apparent_kind(*change.value) : known;
  const Result<AttributeSpec> attribute = parse_attribute(change.name, kind, *change.value);
  if (!attribute) return attribute.error();
  draft.set_attribute(*node, *attribute);
  return done;
}

}  // namespace

Result<AttributeKind> attribute_kind(Plan& plan, std::string_view node, std::string_view name) {
  const Result<schema::Model> model = plan.skeleton();
  if (!model) return model.error();
  const Result<NodeId> id = find_node(*model, node);
  if (!id) return id.error();
  return known_kind(*model, *id, name);
}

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
