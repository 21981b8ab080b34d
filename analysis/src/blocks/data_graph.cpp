#include <algorithm>
#include <onnxlens/analysis/data_graph.hpp>
#include <onnxlens/analysis/flow.hpp>
#include <utility>

#include "../dialect.hpp"

namespace onnxlens::analysis {

class DataGraph::Builder {
 public:
  Builder(DataGraph& graph, Keep keep)
      : graph_(graph),
        model_(graph.model()),
        wiring_(model_.wiring()),
        roles_(graph.roles()),
        keep_(keep),
        flow_(model_, roles_),
        sources_(wiring_.values().size()),
        shown_(model_.nodes().size()),
        carried_(wiring_.values().size()),
        running_(model_.functions().size()),
        call_budget_(model_.nodes().size() + 500'000) {}

  void build() {
    graph_.scopes_.emplace_back();
    for (const ValueId value : wiring_.values()) {
      const schema::Value& known = wiring_.value(value);
      const bool is_fed = known.is_input ? !exists(known.initializer) : !known.is_defined() && flow_.is_data(value);
      if (known.graph == main_graph && is_fed)
        sources_[value] = {add_vertex({.value = value, .kind = VertexKind::input}), value};
    }
    add_nodes(main_scope, {});
    for (const ValueId value : wiring_.outputs(main_graph)) {
      add_use(value, 0);
      add_vertex({.value = value, .kind = VertexKind::output});
    }
    graph_.scopes_[main_scope].vertices = graph_.vertices();
    list_readers();
    std::ranges::stable_sort(graph_.marks_, {}, &Mark::vertex);
    std::ranges::stable_sort(graph_.scopes_by_holder_, {}, [&](ScopeId id) { return graph_.scope(id).holder; });
  }

 private:
  static constexpr std::size_t max_depth = 48;

  /// A use whose source comes later. It is resolved when its scope is complete.
  struct Awaited {
    VertexId reader;
    ValueId value;
  };

  /// Takes the uses that were added since the last vertex.
  VertexId add_vertex(const Vertex& vertex) {
    graph_.uses_.close();
    return graph_.vertices_.add(vertex);
  }

  void add_use(ValueId value, std::uint32_t port) {
    if (!exists(value)) return;
    const Use& source = sources_[value];
    if (exists(source.source)) graph_.uses_.push_back({source.source, source.value, port});
    const NodeId producer = wiring_.value(value).producer;
    if (!exists(source.source) && exists(producer) && shown_[producer])
      awaited_.push_back({graph_.vertices_.next_id(), value});
    if (carried_[value]) awaited_.push_back({graph_.vertices_.next_id(), value});
  }

  [[nodiscard]] bool makes_data(NodeId node) const {
    return std::ranges::any_of(wiring_.outputs(node), [&](ValueId value) { return flow_.is_data(value); });
  }

  /// Shows the nodes that data passes on its way to an output. If an output of the model is not
  /// data, what computes it is shown too, or the picture would say nothing about it.
  void choose_nodes(GraphId graph) {
    for (const NodeId node : wiring_.order(graph)) {
      const bool becomes_data = flow_.update(node) == Carries::shape && looks_up_positions(model_, roles_, flow_, node);
      shown_[node] = keep_ == Keep::everything || (wiring_.outputs(graph).empty() && makes_data(node));
      for (const ValueId value : wiring_.outputs(node)) {
        if (!exists(value)) continue;
        sources_[value] = {};
        if (becomes_data) flow_.set(value, Carries::data);
      }
    }
    std::vector<NodeId> stack;
    const auto show_producer = [&](ValueId value) {
      const NodeId node = wiring_.value(value).producer;
      if (!model_.graph(graph).nodes.contains(node) || shown_[node]) return;
      shown_[node] = true;
      stack.push_back(node);
    };
    for (const ValueId value : wiring_.outputs(graph)) {
      if (graph == main_graph || flow_.is_data(value)) show_producer(value);
    }
    while (!stack.empty()) {
      const NodeId node = stack.back();
      stack.pop_back();
      const bool is_data = makes_data(node);
      wiring_.for_each_read(node, [&](ValueId value) {
        const NodeId producer = wiring_.value(value).producer;
        if (flow_.is_data(value) || (!is_data && exists(producer) && roles_[producer] != Role::constant))
          show_producer(value);
      });
    }
  }

  void add_nodes(ScopeId scope, const schema::BodyLinks& links) {
    const GraphId graph = graph_.scope(scope).graph;
    const std::size_t first_awaited = awaited_.size();
    choose_nodes(graph);
    for (const NodeId node : wiring_.order(graph)) {
      if (shown_[node] && !fold_mark(node, scope) && !fold_lone_join(node)) add_node(node, scope);
    }
    resolve_awaited(scope, links, first_awaited);
  }

  void add_node(NodeId node, ScopeId scope) {
    std::uint32_t port = 0;
    for (const ValueId value : wiring_.inputs(node)) add_use(value, port++);
    for (const ValueId value : wiring_.captures(node)) add_use(value, Use::captured);
    const VertexId id = add_vertex({.node = node, .scope = scope, .role = roles_[node]});
    if (depth_ < max_depth) {
      ++depth_;
      for (const GraphId body : model_.bodies(node)) add_body(id, body);
      if (const FunctionId function = model_.op(node).function; exists(function)) add_call(id, function);
      --depth_;
    }
    for (const ValueId value : wiring_.outputs(node)) {
      if (exists(value)) sources_[value] = {id, value};
    }
  }

  /// Adds a node of a quantize-dequantize pair to the vertex before it.
  bool fold_mark(NodeId node, ScopeId scope) {
    const ValueId input = wiring_.input(node, 0);
    const ValueId output = wiring_.output(node);
    if (keep_ != Keep::data || family_of(roles_[node]) != Family::quantization || !exists(input) || !exists(output))
      return false;
    const Use source = sources_[input];
    const auto is_data = [&](ValueId value) { return flow_.is_data(value); };
    if (!exists(source.source) || graph_[source.source].scope != scope || wiring_.outputs(node).size() != 1 ||
        std::ranges::any_of(wiring_.inputs(node).subspan(1), is_data)) {
      return false;
    }
    const NodeId before = wiring_.value(input).producer;
    const auto undoes = [&](NodeId reader) { return roles_[reader] == Role::dequantize; };
    const bool is_paired =
        roles_[node] == Role::quantize
            ? !wiring_.value(output).is_output && std::ranges::all_of(wiring_.consumers(output), undoes)
            : source.value != input && exists(before) && roles_[before] == Role::quantize;
    if (!is_paired && roles_[node] != Role::fake_quantize) return false;
    graph_.marks_.push_back({source.source, node});
    sources_[output] = source;
    return true;
  }

  /// Joining an input with nothing, as with an empty cache, does nothing. An exporter may leave that in one
  /// layer alone, which would then be no copy of the others. So it goes to the input.
  bool fold_lone_join(NodeId node) {
    const ValueId input = wiring_.input(node, 0);
    if (keep_ != Keep::data || roles_[node] != Role::concat || wiring_.inputs(node).size() != 1 || !exists(input) ||
        model_.graph_of(node) != main_graph || wiring_.outputs(node).size() != 1) {
      return false;
    }
    const Use source = sources_[input];
    const ValueId output = wiring_.output(node);
    if (!exists(source.source) || graph_[source.source].kind != VertexKind::input || !exists(output) ||
        wiring_.value(output).is_output) {
      return false;
    }
    graph_.marks_.push_back({source.source, node});
    sources_[output] = source;
    return true;
  }

  void add_body(VertexId holder, GraphId body) {
    const NodeId node = graph_[holder].node;
    if (exists(model_.graph(body).function) && !spend(body)) return;
    const std::span<const ValueId> inputs = wiring_.inputs(body);
    const schema::BodyLinks links = dialect_of(model_).body_links(model_, body);
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      const ValueId outer = links.inputs[at].outer ? wiring_.input(node, *links.inputs[at].outer) : no<ValueId>;
      sources_[inputs[at]] = exists(outer) ? sources_[outer] : Use{};
      carried_[inputs[at]] = links.inputs[at].carried_from.has_value();
    }
    add_scope(holder, body, links);
  }

  void add_call(VertexId holder, FunctionId function) {
    const GraphId body = model_.function(function).body;
    if (running_[function] || !spend(body)) return;
    const std::span<const ValueId> inputs = wiring_.inputs(body);
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      const ValueId argument = wiring_.input(graph_[holder].node, at);
      flow_.set(inputs[at], flow_[argument]);
      sources_[inputs[at]] = exists(argument) ? sources_[argument] : Use{};
    }
    running_[function] = true;
    schema::BodyLinks links;
    for (std::uint32_t at = 0; at < wiring_.outputs(body).size(); ++at) links.outputs.push_back({at, at});
    add_scope(holder, body, links);
    running_[function] = false;
  }

  /// Pays for one more walk of a graph inside a function.
  bool spend(GraphId body) {
    if (call_budget_ == 0) return false;
    std::size_t work = 1 + wiring_.inputs(body).size() + wiring_.outputs(body).size();
    for (const NodeId node : model_.graph(body).nodes)
      work += 1 + (wiring_.inputs(node).size() + wiring_.outputs(node).size() + wiring_.captures(node).size()) / 4;
    call_budget_ -= std::min(call_budget_, work);
    return call_budget_ > 0;
  }

  void add_scope(VertexId holder, GraphId body, const schema::BodyLinks& links) {
    const ScopeId id = graph_.scopes_.add({body, holder});
    const std::size_t first = graph_.vertices_.size();
    add_nodes(id, links);
    Scope& scope = graph_.scopes_[id];
    scope.vertices = {first, graph_.vertices_.size()};
    if (!scope.vertices.empty()) graph_.scopes_by_holder_.push_back(id);
    const std::span<const ValueId> outputs = wiring_.outputs(body);
    for (const ValueId output : outputs) {
      if (const VertexId source = sources_[output].source; scope.vertices.contains(source))
        graph_.vertices_[source].is_result = true;
    }
    for (const schema::BodyLinks::Output& link : links.outputs) {
      const Use& source = sources_[outputs[link.inner]];
      if (scope.vertices.contains(source.source)) scope.results.push_back({source.source, source.value, link.outer});
    }
  }

  void resolve_awaited(ScopeId id, const schema::BodyLinks& links, std::size_t first) {
    const Scope& scope = graph_.scope(id);
    const std::span<const ValueId> inputs = wiring_.inputs(scope.graph);
    const std::span<const ValueId> outputs = wiring_.outputs(scope.graph);
    for (std::size_t at = 0; at < links.inputs.size(); ++at) {
      if (!links.inputs[at].carried_from) continue;
      const std::size_t from = *links.inputs[at].carried_from;
      const bool is_inner =
          from < outputs.size() && model_.graph(scope.graph).nodes.contains(wiring_.value(outputs[from]).producer);
      sources_[inputs[at]] = is_inner ? sources_[outputs[from]] : Use{};
    }
    // A body's reads of outer values are its holder's reads too, and are drawn as those.
    for (const Awaited& awaited : std::span{awaited_}.subspan(first)) {
      const Use& source = sources_[awaited.value];
      if (wiring_.value(awaited.value).graph == scope.graph && exists(source.source))
        graph_.back_edges_.push_back({awaited.reader, source});
    }
    awaited_.resize(first);
  }

  void list_readers() {
    const auto for_each_edge = [&](auto visit) {
      IdVector<VertexId, VertexId> latest(graph_.vertices_.size(), no<VertexId>);
      for (const VertexId reader : graph_.vertices()) {
        for (const Use& use : graph_.uses(reader)) {
          if (std::exchange(latest[use.source], reader) != reader) visit(std::size_t{to_index(use.source)}, reader);
        }
      }
    };
    graph_.readers_ = {graph_.vertices_.size(), for_each_edge};
  }

  DataGraph& graph_;
  const schema::Model& model_;
  const schema::Wiring& wiring_;
  const Roles& roles_;
  Keep keep_;
  Flow flow_;
  // These three are written anew for each call of a function.
  IdVector<ValueId, Use> sources_;
  IdVector<NodeId, bool> shown_;
  IdVector<ValueId, bool> carried_;
  IdVector<FunctionId, bool> running_;
  std::vector<Awaited> awaited_;
  std::size_t call_budget_;
  std::size_t depth_ = 0;
};

DataGraph::DataGraph(const schema::Model& model, const Roles& roles, Keep keep) : model_(&model), roles_(&roles) {
  Builder{*this, keep}.build();
}

const Use* DataGraph::use_at(VertexId id, std::uint32_t port) const {
  const std::span<const Use> all = uses(id);
  const auto found = std::ranges::lower_bound(all, port, {}, &Use::port);
  return found != all.end() && found->port == port ? &*found : nullptr;
}

std::span<const ScopeId> DataGraph::scopes_in(VertexId holder) const {
  return std::ranges::equal_range(scopes_by_holder_, holder, {}, [&](ScopeId id) { return scopes_[id].holder; });
}

IdRange<VertexId> DataGraph::inside(VertexId holder) const {
  const std::span<const ScopeId> held = scopes_in(holder);
  if (held.empty()) return {};
  const IdRange<VertexId> last = scopes_[held.back()].vertices;
  return {to_index(holder) + 1, to_index(last[last.size()])};
}

std::span<const Mark> DataGraph::marks(VertexId id) const {
  return std::ranges::equal_range(marks_, id, {}, &Mark::vertex);
}

}  // namespace onnxlens::analysis
