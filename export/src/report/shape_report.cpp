#include <algorithm>
#include <onnxlens/analysis/failing_nodes.hpp>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/shape_report.hpp>
#include <onnxlens/export/shape_text.hpp>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/pattern.hpp>
#include <unordered_set>

#include "fact_texts.hpp"

namespace onnxlens::exporter {
namespace {

using analysis::Fact;

bool is_fully_known(const Fact& fact) {
  if (!fact.is_tensor()) return fact.kind != schema::TypeKind::unknown;
  return schema::is_known(fact.type) && fact.shape.is_known() &&
         std::ranges::all_of(fact.shape, &analysis::Dim::is_known);
}

std::string contradiction_text(const schema::Model& model, const analysis::Contradiction& found) {
  if (exists(found.value)) return concat(model.wiring().value(found.value).name, ' ', found.message);
  return concat("node ", node_place(model, found.node), " (", model.op(found.node).full_name(), "): ", found.message);
}

/// Names tensors. Bodies may reuse a name, and then the later one is led by its body's place.
class TensorNames {
 public:
  explicit TensorNames(const schema::Model& model) : model_(model) {}

  std::string_view of(ValueId id) {
    const schema::Value& value = model_.wiring().value(id);
    if (value.graph == main_graph || (!exists(model_.wiring().find(value.name)) && inner_.insert(value.name).second))
      return value.name;
    const schema::Graph& body = model_.graph(value.graph);
    qualified_ = concat(node_place(model_, body.owner), '/', model_.attribute_name(body.attribute), '/', value.name);
    return qualified_;
  }

 private:
  const schema::Model& model_;
  std::unordered_set<std::string_view, wire::TextHash> inner_;
  std::string qualified_;
};

}  // namespace

std::vector<ValueId> ShapeReport::tensors(const TensorFilter& filter) const {
  const schema::Wiring& wiring = model.wiring();
  IdVector<NodeId, bool> producers(model.nodes().size(), false);
  if (!filter.operators.empty()) {
    for (const NodeId node : analysis::find_nodes(model, {.operators = filter.operators})) producers[node] = true;
  }
  IdVector<ValueId, bool> named(wiring.values().size(), filter.names.empty());
  for (const std::string& text : filter.names) {
    for (const ValueId id :
         NamePattern{text}.select(wiring.values(), [&](ValueId each) { return wiring.value(each).name; }))
      named[id] = true;
  }
  std::vector<ValueId> kept;
  for (const ValueId id : wiring.values()) {
    const schema::Value& value = wiring.value(id);
    if (!named[id] || !value.is_defined() || value.redefines || exists(model.graph(value.graph).function)) continue;
    if (!filter.operators.empty() && !(exists(value.producer) && producers[value.producer])) continue;
    if ((filter.only_dynamic && shapes[id].shape.is_constant()) || (filter.only_unknown && is_fully_known(shapes[id])))
      continue;
    kept.push_back(id);
  }
  return kept;
}

void ShapeReport::write_text(Output& output, std::span<const ValueId> tensors) const {
  Table table{{{"Tensor"}, {"From"}, {"Type"}, {"Shape"}}};
  TensorNames names{model};
  FactTexts texts;
  for (const ValueId id : tensors) {
    const schema::Value& value = model.wiring().value(id);
    const Fact& fact = shapes[id];
    const std::string_view source = exists(value.producer)      ? model.op(value.producer).name
                                    : exists(value.initializer) ? "initializer"
                                                                : "input";
    table.add({shortened(names.of(id), 100), shortened(source, 32),
               fact.is_tensor() ? std::string{element_name(fact.type)} : type_text(fact),
               texts.of(fact, [](const Fact& each) { return each.inner == nullptr ? to_string(each.shape) : ""; })});
  }
  if (!table.empty()) table.write_text(output);
}

void ShapeReport::write_json(Output& output, std::span<const ValueId> tensors) const {
  JsonWriter json{output};
  TensorNames names{model};
  FactTexts texts;
  json.object([&] {
    json.key("tensors").object([&] {
      for (const ValueId id : tensors) json.key(names.of(id)).encoded(texts.of(shapes[id], fact_json));
    });
    json.key("contradictions").array([&] {
      for (const analysis::Contradiction& found : shapes.contradictions()) {
        json.object([&] {
          if (exists(found.node)) json.key("node").node(model, found.node);
          if (exists(found.value)) json.field("tensor", model.wiring().value(found.value).name);
          json.field("message", found.message);
          json.key("shapes").array([&] {
            write_shape(json, found.first->shape);
            if (found.second != nullptr) write_shape(json, found.second->shape);
          });
          json.field("conditional", found.conditional);
        });
      }
    });
    json.key("unknown_operators").array([&] {
      for (const OperatorId id : shapes.unknown_operators()) json.value(model.op(id).full_name());
    });
  });
}

std::string ShapeReport::failure() const {
  const std::span<const analysis::Contradiction> all = shapes.contradictions();
  const auto found = std::ranges::find_if(all, analysis::fails_every_run);
  return found == all.end() ? "" : concat("cannot run: ", contradiction_text(model, *found));
}

std::vector<std::string> ShapeReport::notes() const {
  constexpr std::size_t most = 10;
  std::vector<std::string> lines;
  const std::span<const analysis::Contradiction> found = shapes.contradictions();
  for (const analysis::Contradiction& each : found.first(std::min(found.size(), most)))
    lines.push_back(concat(contradiction_text(model, each), each.conditional ? ", if this body runs" : ""));
  if (found.size() > most) lines.push_back(concat("and ", counted(found.size() - most, "more contradiction")));
  const std::span<const OperatorId> unknown = shapes.unknown_operators();
  if (!unknown.empty() && model.header().format == schema::onnx_format)
    lines.push_back(concat("no shape rule for ",
                           join(unknown.first(std::min(unknown.size(), most)), ", ",
                                [&](OperatorId id) { return model.op(id).full_name(); }),
                           unknown.size() > most ? " and others" : ""));
  return lines;
}

}  // namespace onnxlens::exporter
