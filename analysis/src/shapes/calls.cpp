// Calls of a model's own functions.
#include <algorithm>
#include <onnxlens/wire/checked.hpp>
#include <onnxlens/wire/concat.hpp>
#include <utility>

#include "engine.hpp"

namespace onnxlens::analysis::shapes {
namespace {

/// A function or the main graph, with all that it calls expanded.
struct Expansion {
  std::uint64_t nodes = 0;
  std::uint32_t depth = 0;
  std::uint32_t open_calls = 0;
  std::vector<std::size_t> callers{};  ///< One for each call.
};

/// The budget for calls that share no frame, beyond one for each node of the file.
constexpr std::size_t distinct_calls = 250'000;

constexpr auto attribute_name = &std::pair<std::string_view, AttributeId>::first;

}  // namespace

void Engine::measure_calls() {
  const std::size_t main = model_.functions().size();
  if (main == 0) return;
  std::vector<Expansion> expansions(main + 1);
  for (const GraphId id : model_.graphs()) {
    const schema::Graph& graph = model_.graph(id);
    const std::size_t caller = exists(graph.function) ? to_index(graph.function) : main;
    for (const NodeId node : graph.nodes) {
      const FunctionId callee = model_.op(node).function;
      if (exists(callee)) expansions[to_index(callee)].callers.push_back(caller);
      exists(callee) ? ++expansions[caller].open_calls : ++expansions[caller].nodes;
    }
  }
  // From the leaves up. A function that leads to a cycle is never reached, and so never expanded.
  expandable_.resize(main);
  std::vector<std::size_t> ready;
  for (std::size_t at = 0; at < main; ++at) {
    if (expansions[at].open_calls == 0) ready.push_back(at);
  }
  for (std::size_t next = 0; next < ready.size(); ++next) {
    const Expansion& callee = expansions[ready[next]];
    expandable_[to_id<FunctionId>(ready[next])] = true;
    for (const std::size_t at : callee.callers) {
      Expansion& caller = expansions[at];
      caller.nodes = wire::saturating_add(caller.nodes, std::max<std::uint64_t>(callee.nodes, 1));
      caller.depth = std::max(caller.depth, callee.depth + 1);
      if (--caller.open_calls == 0 && at != main) ready.push_back(at);
    }
  }
  const schema::Limits& limits = model_.limits();
  if (expansions[main].depth > limits.max_call_depth)
    refuse(concat("functions call each other ", expansions[main].depth, " deep, past the limit of ",
                  limits.max_call_depth, "; raise it with --max-call-depth"));
  if (expansions[main].nodes > limits.max_nodes)
    refuse(concat("its functions expand to more than the limit of ", limits.max_nodes,
                  " nodes; raise it with --max-nodes"));
}

AttributeId Engine::resolve(AttributeId id) {
  if (arguments_ == nullptr) return id;
  const schema::Attribute own = model_.attribute(id);
  spend(own.integers.size() + own.numbers.size() + own.texts.size());
  if (own.reference.empty()) return id;
  const auto given = std::ranges::lower_bound(*arguments_, own.reference, {}, attribute_name);
  return given != arguments_->end() && given->first == own.reference ? given->second : no<AttributeId>;
}

std::optional<schema::Attribute> Engine::attribute(NodeId node, std::string_view name) {
  std::optional<schema::Attribute> found;
  for (const AttributeId id : model_.attributes(node)) {
    ++work_;
    if (model_.attribute_name(id) != name) continue;
    if (const AttributeId meant = resolve(id); exists(meant)) {
      found = model_.attribute(meant);
      work_ += (found->integers.size() + found->numbers.size() + found->texts.size()) / 4;
    }
    break;
  }
  return found;
}

Engine::Attributes Engine::call_attributes(NodeId node, FunctionId function) {
  Attributes given;
  for (const AttributeId id : model_.attributes(node)) {
    if (const AttributeId meant = resolve(id); exists(meant)) given.emplace_back(model_.attribute_name(id), meant);
  }
  for (const AttributeId id : model_.function(function).attribute_defaults)
    given.emplace_back(model_.attribute_name(id), id);
  std::ranges::stable_sort(given, {}, attribute_name);  // A default stays behind what the call gives.
  spend(4 * given.size());
  return given;
}

void Engine::call(Op& op, FunctionId function) {
  if (!expandable_[function]) return;
  const Attributes arguments = call_attributes(op.node(), function);
  std::vector<std::uintptr_t> key{to_index(function), static_cast<std::uintptr_t>(reach_), op.input_count()};
  for (std::size_t at = 0; at < op.input_count(); ++at)
    key.push_back(op.has(at) ? std::bit_cast<std::uintptr_t>(&op.in(at)) : 0);
  for (const auto& [name, id] : arguments) key.insert(key.end(), {wire::hash_text(0, name), to_index(id)});
  std::uint64_t hash = wire::table_seed();
  for (const std::uintptr_t word : key) hash = wire::hash_mix(hash, word);
  const auto matches = [&](std::uint32_t other) { return shared_calls_[other].key == key; };

  const GraphId body = model_.function(function).body;
  const std::uint32_t shared = shared_table_.find(hash, matches);
  if (shared == wire::IdTable::absent && tables_->frames.size() > distinct_calls + model_.nodes().size()) return;
  Frame* const caller = frame_;
  frame_ = shared != wire::IdTable::absent ? shared_calls_[shared].frame : &new_frame(function);
  if (shared == wire::IdTable::absent) {
    const std::size_t symbols = algebra().symbol_count();
    const Attributes* const outer = std::exchange(arguments_, &arguments);
    FactList inputs;
    for (std::size_t at = 0; at < wiring_.inputs(body).size(); ++at)
      inputs.push_back(op.has(at) ? &op.in(at) : facts().absent());
    run_body(body, inputs, Reach::always);
    arguments_ = outer;
    // A size that arose inside may differ in the next call, even for inputs of the same shapes.
    if (algebra().symbol_count() == symbols) {
      shared_table_.claim(hash, matches) = static_cast<std::uint32_t>(shared_calls_.size());
      shared_calls_.push_back({key, frame_});
    }
  }
  const std::span<const ValueId> outputs = wiring_.outputs(body);
  for (std::size_t at = 0; at < std::min(outputs.size(), op.output_count()); ++at) op.out(at) = *fact(outputs[at]);
  op.ignore_data();
  caller->calls.emplace_back(op.node(), frame_);
  frame_ = caller;
}

}  // namespace onnxlens::analysis::shapes
