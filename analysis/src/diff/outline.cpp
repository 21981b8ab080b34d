#include "outline.hpp"

#include <algorithm>
#include <onnxlens/wire/hash.hpp>
#include <unordered_map>

namespace onnxlens::analysis::diff {
namespace {

std::uint64_t mixed(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  return wire::hash_mix(wire::hash_mix(a, b), c);
}

/// Both sides name the end after the first model's value. One without a twin matches nothing.
std::uint64_t source_key(const Side& side, ValueId value, bool is_before) {
  if (!side.wiring.value(value).is_defined()) return wire::hash_text(wire::table_seed(), side.wiring.value(value).name);
  const ValueId twin = side.twin_values[value];
  return mixed(wire::table_seed(),
               exists(twin) ? 0
               : is_before  ? 1
                            : 2,
               to_index(is_before || !exists(twin) ? value : twin));
}

}  // namespace

Outline::Outline(Side& side, const GraphPair& pair, bool is_before) : side_(side) {
  const GraphId graph = is_before ? pair.before : pair.after;
  const schema::Wiring& wiring = side.wiring;
  const IdRange<NodeId> nodes = side.model.graph(graph).nodes;
  const auto add = [&](const Vertex& vertex) {
    vertices.push_back(vertex);
    inputs_.close();
  };
  const auto is_local = [&](ValueId value) { return nodes.contains(side.producer(value)); };

  std::unordered_map<ValueId, std::uint32_t> sources;
  const auto add_source = [&](ValueId value) {
    if (!exists(value) || side.is_leaf(value) || is_local(value) || !sources.try_emplace(value, size()).second) return;
    add({.op = source_key(side, value, is_before)});
  };
  for (const NodeId node : nodes) wiring.for_each_read(node, add_source);
  for (const ValueId value : wiring.outputs(graph)) add_source(value);

  // A position in a node's outputs, for each of them, is found without a search.
  std::vector<std::uint32_t> vertex_of(nodes.size(), no_vertex);
  std::unordered_map<ValueId, std::uint32_t> later_outputs;
  std::uint32_t next = size();
  for (const NodeId node : wiring.order(graph)) {
    if (!side.is_leaf(node)) vertex_of[nodes.position(node)] = next++;
    for (std::uint32_t at = 1; at < wiring.outputs(node).size(); ++at) later_outputs[wiring.output(node, at)] = at;
  }
  const auto add_link = [&](ValueId value, std::uint32_t input) {
    Link link{no_vertex, 0, input};
    if (exists(value) && !side.is_leaf(value)) {
      link.vertex = is_local(value) ? vertex_of[nodes.position(side.producer(value))] : sources[value];
      if (is_local(value) && wiring.output(side.producer(value)) != value) link.output = later_outputs[value];
    }
    inputs_.push_back(link);
  };
  vertices.reserve(next + pair.outputs.size());
  for (const NodeId node : wiring.order(graph)) {
    if (side.is_leaf(node)) continue;
    std::uint32_t input = 0;
    for (const ValueId value : wiring.inputs(node)) add_link(value, input++);
    for (const ValueId value : wiring.captures(node)) add_link(value, captured);
    add(describe(node));
  }
  for (const auto& [in_before, in_after] : pair.outputs) {
    add_link(wiring.outputs(graph)[is_before ? in_before : in_after], 0);
    add({.op = mixed(wire::table_seed(), 3, in_before)});
  }
  add_readers();
}

Vertex Outline::describe(NodeId node) {
  Vertex vertex{node, side_.operator_hash(node)};
  for (const AttributeId id : side_.model.attributes(node)) vertex.attributes += side_.attribute_hash(id);
  const std::span<const ValueId> values = side_.wiring.inputs(node);
  vertex.attributes += static_cast<std::uint64_t>(std::ranges::count_if(values, exists<ValueId>));
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (side_.is_leaf(values[at])) vertex.leaves = mixed(vertex.leaves, at, side_.outline(values[at]));
  }
  return vertex;
}

void Outline::add_readers() {
  const auto for_each_reader = [&](auto add) {
    for (std::uint32_t vertex = 0; vertex < size(); ++vertex) {
      for (const Link& link : inputs(vertex)) {
        if (link.vertex != no_vertex) add(link.vertex, Link{vertex, link.output, link.input});
      }
    }
  };
  readers_ = {size(), for_each_reader};
}

std::uint64_t Outline::label(std::uint32_t vertex) const {
  return mixed(vertices[vertex].op, vertices[vertex].attributes, vertices[vertex].leaves);
}

std::uint64_t Outline::name_key(std::uint32_t vertex) const {
  if (!exists(vertices[vertex].node)) return 0;
  const std::string_view name = side_.model.node(vertices[vertex].node).name;
  return name.empty() ? 0 : wire::hash_text(vertices[vertex].op, name);
}

std::uint64_t Outline::output_name_key(std::uint32_t vertex) const {
  const ValueId output = exists(vertices[vertex].node) ? side_.wiring.output(vertices[vertex].node) : no<ValueId>;
  return exists(output) ? wire::hash_text(vertices[vertex].op, side_.wiring.value(output).name) : 0;
}

void Outline::add_weights() {
  for (Vertex& vertex : vertices) {
    if (!exists(vertex.node) || vertex.leaves == 0) continue;
    for (const ValueId value : side_.wiring.inputs(vertex.node)) {
      if (side_.is_leaf(value) && !side_.is_structure(value))
        vertex.weights = mixed(vertex.weights, vertex.op, side_.content(value));
    }
  }
}

const std::vector<Surroundings>& Outline::surroundings() {
  if (!surroundings_.empty()) return surroundings_;
  surroundings_.resize(size());
  // A sum, since the readers of a value have no order. Each link carries its positions.
  const auto hash_with = [&](std::uint32_t vertex, std::span<const Link> links, std::uint64_t Surroundings::*member) {
    std::uint64_t sum = 0;
    for (const Link& link : links) {
      if (link.vertex != no_vertex) sum += mixed(surroundings_[link.vertex].*member, link.output, link.input);
    }
    surroundings_[vertex].*member = wire::hash_mix(label(vertex), sum);
  };
  for (std::uint32_t vertex = 0; vertex < size(); ++vertex) hash_with(vertex, inputs(vertex), &Surroundings::above);
  for (std::uint32_t vertex = size(); vertex-- > 0;) hash_with(vertex, readers(vertex), &Surroundings::below);
  // Against the flow, each round sees only the last one, and so reaches one step further.
  constexpr int rounds = 3;
  for (int round = 0; round < rounds; ++round) {
    for (std::uint32_t vertex = size(); vertex-- > 0;) hash_with(vertex, inputs(vertex), &Surroundings::just_above);
    for (std::uint32_t vertex = 0; vertex < size(); ++vertex)
      hash_with(vertex, readers(vertex), &Surroundings::just_below);
  }
  return surroundings_;
}

}  // namespace onnxlens::analysis::diff
