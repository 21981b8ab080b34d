#include <algorithm>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/schema/wiring.hpp>
#include <onnxlens/wire/hash.hpp>
#include <utility>

namespace onnxlens::schema {

class Wiring::Builder {
 public:
  Builder(Wiring& wiring, const Model& model) : wiring_(wiring), model_(model) {}

  void build() {
    const std::size_t nodes = model_.nodes().size();
    const std::size_t values = nodes + model_.graph().initializers.size() + model_.graph().inputs.size();
    wiring_.names_ = wire::IdTable{values};
    wiring_.values_.reserve(values + values / 4);
    wiring_.initialized_.assign(model_.tensors().size(), no<ValueId>);
    wiring_.ports_.reserve(2 * nodes, 4 * nodes);
    for (const GraphId id : model_.graphs()) wire_graph(id);
    store_captures();
    list_consumers();
    wiring_.order_.assign(model_.nodes().begin(), model_.nodes().end());
    for (const GraphId id : model_.graphs()) {
      if (!wiring_.graphs_[id].sorted) sort_graph(id);
    }
  }

 private:
  /// The latest value of this name in this graph; a new, undefined one if there is none.
  std::uint32_t& slot(std::string_view name, GraphId graph) {
    std::uint32_t& id = wiring_.names_.claim(wiring_.hash(name, graph), [&](std::uint32_t other) {
      const Value& value = wiring_.values_[ValueId{other}];
      return value.name == name && value.graph == graph;
    });
    if (id == wire::IdTable::absent) id = to_index(wiring_.values_.add({name, graph}));
    return id;
  }

  /// A value to define under this name: the present one unless `taken` says that it is in use.
  template <class Taken>
  ValueId define(std::string_view name, GraphId graph, Taken taken) {
    std::uint32_t& id = slot(name, graph);
    if (taken(wiring_.values_[ValueId{id}]))
      id = to_index(wiring_.values_.add({.name = name, .graph = graph, .redefines = true}));
    return ValueId{id};
  }

  ValueId resolve(std::string_view name, GraphId graph) {
    const ValueId found = exists(wiring_.graphs_[graph].parent) ? wiring_.find(name, graph) : no<ValueId>;
    if (!exists(found)) return ValueId{slot(name, graph)};
    // Each node between the reader and the value's own graph captures it.
    const Value& value = wiring_.values_[found];
    for (GraphId inner = graph; inner != value.graph; inner = model_.graph(inner).parent) {
      const NodeId owner = model_.graph(inner).owner;
      if (!note_capture(owner, found)) break;
      const bool too_late = exists(value.producer) && value.producer >= owner;
      if (too_late && model_.graph(inner).parent == value.graph) wiring_.graphs_[value.graph].sorted = false;
    }
    return found;
  }

  /// Returns whether the capture is new.
  bool note_capture(NodeId node, ValueId value) {
    const std::pair capture{node, value};
    const std::uint64_t hash = wire::hash_mix(wiring_.seed_, std::uint64_t{to_index(node)} << 32 | to_index(value));
    std::uint32_t& at = capture_table_.claim(hash, [&](std::uint32_t other) { return captures_[other] == capture; });
    if (at != wire::IdTable::absent) return false;
    at = static_cast<std::uint32_t>(captures_.size());
    captures_.push_back(capture);
    return true;
  }

  /// The table of names outgrows the cache, so several items are decoded, and their places requested, ahead of use.
  template <class Ids, class Use>
  void in_batches(const Ids& ids, GraphId graph, Use use) const {
    constexpr std::size_t batch = 16;
    std::vector<decltype(decode(ids[0], graph))> decoded;
    decoded.reserve(std::min(batch, ids.size()));
    for (std::size_t first = 0; first < ids.size(); first += batch) {
      decoded.clear();
      for (std::size_t at = first; at < std::min(first + batch, ids.size()); ++at)
        decoded.push_back(decode(ids[at], graph));
      for (std::size_t at = 0; at < decoded.size(); ++at) use(ids[first + at], decoded[at]);
    }
  }

  void expect(std::string_view name, GraphId graph) const { wiring_.names_.prefetch(wiring_.hash(name, graph)); }

  [[nodiscard]] std::string_view decode(TensorId tensor, GraphId graph) const {
    const std::string_view name = model_.tensor_name(tensor);
    expect(name, graph);
    return name;
  }

  /// The first input was mostly written just before, so its place is at hand.
  [[nodiscard]] Node decode(NodeId id, GraphId graph) const {
    Node node = model_.node(id);
    for (std::size_t at = 1; at < node.inputs.size(); ++at) expect(node.inputs[at], graph);
    for (const std::string_view name : node.outputs) expect(name, graph);
    return node;
  }

  void wire_graph(GraphId id) {
    const Graph& graph = model_.graph(id);
    wiring_.graphs_.push_back({graph.parent, graph.nodes, {}, {}});
    for (const DeclarationId input : graph.inputs) {
      const ValueId value = define(model_.declaration_name(input), id, [](const Value& v) { return v.is_input; });
      wiring_.values_[value].is_input = true;
      wiring_.values_[value].declaration = input;
      wiring_.graphs_[id].inputs.push_back(value);
    }
    in_batches(graph.initializers, id,
               [&](TensorId tensor, std::string_view name) { wire_initializer(tensor, name, id); });
    in_batches(graph.nodes, id, [&](NodeId node, const Node& decoded) { wire_node(node, decoded, id); });
    for (const DeclarationId output : graph.outputs) {
      const ValueId value = resolve(model_.declaration_name(output), id);
      wiring_.values_[value].is_output |= wiring_.values_[value].graph == id;
      declare(value, output, id);
      wiring_.graphs_[id].outputs.push_back(value);
    }
    for (const DeclarationId inner : graph.inner_values)
      declare(wiring_.find_local(model_.declaration_name(inner), id), inner, id);
  }

  void declare(ValueId id, DeclarationId declaration, GraphId graph) {
    if (!exists(id)) return;
    Value& value = wiring_.values_[id];
    if (value.graph == graph && !exists(value.declaration)) value.declaration = declaration;
  }

  void wire_initializer(TensorId tensor, std::string_view name, GraphId graph) {
    const ValueId value = define(name, graph, [](const Value& v) { return exists(v.initializer); });
    wiring_.values_[value].initializer = tensor;
    wiring_.initialized_[tensor] = value;
  }

  void wire_node(NodeId id, const Node& node, GraphId graph) {
    for (const std::string_view name : node.inputs)
      wiring_.ports_.push_back(name.empty() ? no<ValueId> : resolve(name, graph));
    wiring_.ports_.close();
    for (const std::string_view name : node.outputs) {
      ValueId value = no<ValueId>;
      if (!name.empty()) {
        const ValueId fresh = wiring_.values_.next_id();
        value = define(name, graph, [](const Value& v) { return v.is_defined(); });
        wiring_.values_[value].producer = id;
        if (value != fresh) wiring_.graphs_[graph].sorted = false;  // An earlier node read it.
      }
      wiring_.ports_.push_back(value);
    }
    wiring_.ports_.close();
  }

  void store_captures() {
    std::ranges::sort(captures_);
    for (const auto& [node, value] : captures_) {
      wiring_.capturers_.push_back(node);
      wiring_.captures_.push_back(value);
    }
  }

  void list_consumers() {
    const auto for_each_use = [&](auto use) {
      IdVector<ValueId, NodeId> latest(wiring_.values_.size(), no<NodeId>);
      for (const NodeId node : model_.nodes()) {
        wiring_.for_each_read(node, [&](ValueId value) {
          if (std::exchange(latest[value], node) != node) use(std::size_t{to_index(value)}, node);
        });
      }
    };
    wiring_.consumers_ = {wiring_.values_.size(), for_each_use};
  }

  /// A depth-first walk from each node to its producers, on a stack of its own.
  void sort_graph(GraphId id) {
    enum class Mark : std::uint8_t { unseen, open, placed };
    GraphWiring& graph = wiring_.graphs_[id];
    std::vector<Mark> marks(graph.nodes.size(), Mark::unseen);
    std::vector<std::pair<NodeId, std::size_t>> stack;
    std::size_t place = to_index(graph.nodes[0]);
    const auto visit = [&](NodeId node) {
      if (!graph.nodes.contains(node)) return;
      Mark& mark = marks[graph.nodes.position(node)];
      if (mark == Mark::open && !exists(graph.on_cycle)) graph.on_cycle = node;
      if (mark != Mark::unseen) return;
      mark = Mark::open;
      stack.emplace_back(node, 0);
    };
    for (const NodeId root : graph.nodes) {
      for (visit(root); !stack.empty();) {
        const NodeId node = stack.back().first;
        const std::size_t at = stack.back().second++;
        const std::span<const ValueId> inputs = wiring_.inputs(node);
        const std::span<const ValueId> captures = wiring_.captures(node);
        if (at == inputs.size() + captures.size()) {
          marks[graph.nodes.position(node)] = Mark::placed;
          wiring_.order_[place++] = node;
          stack.pop_back();
        } else if (const ValueId value = at < inputs.size() ? inputs[at] : captures[at - inputs.size()];
                   exists(value)) {
          visit(wiring_.values_[value].producer);
        }
      }
    }
  }

  Wiring& wiring_;
  const Model& model_;
  std::vector<std::pair<NodeId, ValueId>> captures_;
  wire::IdTable capture_table_;
};

Wiring::Wiring(const Model& model) : seed_(wire::table_seed()) { Builder{*this, model}.build(); }

std::uint64_t Wiring::hash(std::string_view name, GraphId graph) const {
  return wire::hash_text(seed_ + to_index(graph), name);
}

ValueId Wiring::find_local(std::string_view name, GraphId graph) const {
  return ValueId{names_.find(hash(name, graph), [&](std::uint32_t id) {
    const Value& value = values_[ValueId{id}];
    return value.name == name && value.graph == graph;
  })};
}

ValueId Wiring::find(std::string_view name, GraphId graph) const {
  for (; exists(graph); graph = graphs_[graph].parent) {
    if (const ValueId found = find_local(name, graph); exists(found)) return found;
  }
  return no<ValueId>;
}

std::span<const ValueId> Wiring::captures(NodeId node) const {
  const auto found = std::ranges::equal_range(capturers_, node);
  return std::span{captures_}.subspan(static_cast<std::size_t>(found.begin() - capturers_.begin()), found.size());
}

}  // namespace onnxlens::schema
