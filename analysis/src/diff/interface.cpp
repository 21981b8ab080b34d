// The inputs and outputs of two graphs.
#include <algorithm>
#include <onnxlens/wire/hash.hpp>

#include "keyed.hpp"
#include "side.hpp"

namespace onnxlens::analysis::diff {
namespace {

struct GraphPort {
  ValueId value;
  DeclarationId declaration;
  std::string_view name;
  std::uint32_t twin = UINT32_MAX;

  [[nodiscard]] bool has_twin() const { return twin != UINT32_MAX; }
};
using GraphPorts = std::vector<GraphPort>;

/// An input that has an initializer is a weight.
GraphPorts ports_of(const Side& side, GraphId graph, ChangeSubject subject) {
  const bool inputs = subject == ChangeSubject::input;
  const std::span<const ValueId> values = inputs ? side.wiring.inputs(graph) : side.wiring.outputs(graph);
  const std::vector<DeclarationId>& declared =
      inputs ? side.model.graph(graph).inputs : side.model.graph(graph).outputs;
  GraphPorts ports;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (!inputs || !side.is_leaf(values[at]))
      ports.push_back({values[at], declared[at], side.model.declaration_name(declared[at])});
  }
  return ports;
}

bool is_same_dimension(const schema::Dimension& a, const schema::Dimension& b) {
  return a.size == b.size && a.name == b.name && a.least == b.least && a.most == b.most;
}

bool is_same_type(const schema::Type& a, const schema::Type& b) {
  return a.kind == b.kind && a.element == b.element && a.shape.has_value() == b.shape.has_value() &&
         (!a.shape || std::ranges::equal(*a.shape, *b.shape, is_same_dimension)) &&
         std::ranges::equal(a.inner, b.inner, is_same_type);
}

class PortComparison {
 public:
  PortComparison(Comparison& comparison, const GraphPair& pair, ChangeSubject subject)
      : comparison_(comparison),
        pair_(pair),
        subject_(subject),
        before_(ports_of(comparison.before, pair.before, subject)),
        after_(ports_of(comparison.after, pair.after, subject)) {
    // A caller binds the ports of the main graph by name, and those of a body or function by position.
    if (pair.before == main_graph || before_.size() != after_.size()) {
      match([](const Side&, const GraphPort& port) { return wire::hash_text(wire::table_seed(), port.name); });
    }
    if (before_.size() != after_.size()) match(type_key);
    if (before_.size() == after_.size()) match([](const Side&, const GraphPort&) { return std::uint64_t{1}; });
  }

  [[nodiscard]] const GraphPorts& before() const { return before_; }
  [[nodiscard]] const GraphPorts& after() const { return after_; }

  void report() const {
    const bool in_order = std::ranges::is_sorted(twins());
    for (std::uint32_t a = 0; a < before_.size(); ++a) {
      const std::uint32_t b = before_[a].twin;
      if (!before_[a].has_twin()) {
        add(ChangeAction::removed, a, b);
        continue;
      }
      if (before_[a].name != after_[b].name) add(ChangeAction::renamed, a, b);
      if (pair_.before == main_graph &&
          !is_same_type(comparison_.before.model.declaration(before_[a].declaration).type,
                        comparison_.after.model.declaration(after_[b].declaration).type)) {
        add(ChangeAction::changed, a, b);
      }
      if (!in_order && a != b) add(ChangeAction::reordered, a, b);
    }
    for (std::uint32_t b = 0; b < after_.size(); ++b) {
      if (!after_[b].has_twin()) add(ChangeAction::added, after_[b].twin, b);
    }
  }

 private:
  static std::uint64_t type_key(const Side& side, const GraphPort& port) {
    const schema::Type type = side.model.declaration(port.declaration).type;
    std::uint64_t key = wire::hash_text(wire::table_seed(), to_string(type));
    for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis)
      key = wire::hash_mix(key, (*type.shape)[axis].size.value_or(-1));
    return key;
  }

  template <class Key>
  void match(Key key) {
    pair_by_key(
        before_.size(),
        [&](std::uint32_t a) { return before_[a].has_twin() ? 0 : key(comparison_.before, before_[a]); }, after_.size(),
        [&](std::uint32_t b) { return after_[b].has_twin() ? 0 : key(comparison_.after, after_[b]); }, Ties::in_order,
        [&](std::uint32_t a, std::uint32_t b) {
          before_[a].twin = b;
          after_[b].twin = a;
        });
  }

  [[nodiscard]] std::vector<std::uint32_t> twins() const {
    std::vector<std::uint32_t> positions;
    for (const GraphPort& port : before_) {
      if (port.has_twin()) positions.push_back(port.twin);
    }
    return positions;
  }

  void add(ChangeAction action, std::uint32_t a, std::uint32_t b) const {
    const auto place = [](const Side& side, GraphId graph, const GraphPorts& ports, std::uint32_t at) -> ChangeSide {
      if (at >= ports.size()) return {};
      return {.name = ports[at].name,
              .node = side.model.graph(graph).owner,
              .value = ports[at].value,
              .declaration = ports[at].declaration,
              .position = at};
    };
    // The names inside a body or function are no part of the interface.
    const ChangeSubject subject =
        action == ChangeAction::renamed && pair_.before != main_graph ? ChangeSubject::tensor : subject_;
    comparison_.result.changes.push_back({action, subject, place(comparison_.before, pair_.before, before_, a),
                                          place(comparison_.after, pair_.after, after_, b)});
  }

  Comparison& comparison_;
  const GraphPair& pair_;
  ChangeSubject subject_;
  GraphPorts before_;
  GraphPorts after_;
};

}  // namespace

void compare_interface(Comparison& comparison, GraphPair& pair) {
  const PortComparison inputs{comparison, pair, ChangeSubject::input};
  inputs.report();
  for (const GraphPort& port : inputs.before()) {
    if (!port.has_twin()) continue;
    const GraphPort& twin = inputs.after()[port.twin];
    pair.inputs.emplace_back(port.declaration, twin.declaration);
    if (exists(port.value) && exists(twin.value)) comparison.link(port.value, twin.value);
  }
  const PortComparison outputs{comparison, pair, ChangeSubject::output};
  outputs.report();
  for (std::uint32_t at = 0; at < outputs.before().size(); ++at) {
    if (outputs.before()[at].has_twin()) pair.outputs.emplace_back(at, outputs.before()[at].twin);
  }
}

}  // namespace onnxlens::analysis::diff
