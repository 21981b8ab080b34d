#include "engine.hpp"

#include <algorithm>
#include <onnxlens/wire/concat.hpp>
#include <utility>

#include "../dialect.hpp"

namespace onnxlens::analysis::shapes {
namespace {

// Bodies and calls are followed by recursion, and each may be nested in the other.
constexpr unsigned max_graph_depth = 1200;
// In units of `Limits::max_nodes`: the ports and attribute items that are read, and the sizes kept.
constexpr std::uint64_t work_per_node = 16;
constexpr std::uint64_t dims_per_node = 4;

constexpr std::size_t nodes_to_look_ahead = 64;

// Facts within facts are followed by recursion too.
constexpr unsigned max_type_nesting = 16;

unsigned nesting_of(const Fact& fact) { return fact.inner == nullptr ? 0 : 1 + nesting_of(*fact.inner); }

}  // namespace

Engine::Engine(const schema::Model& model, const ShapeOptions& options, FindSemantics find)
    : model_(model), wiring_(model.wiring()), options_(options), find_(find), operators_(model.operators().size()) {}

Result<Shapes> Engine::run() {
  repeat_budget_ = 1'000'000 + 64 * std::uint64_t{model_.nodes().size()};
  lay_out_frames();
  measure_calls();
  bind_initializers(main_graph);
  if (const Status bound = bind_inputs(); !bound) return bound.error();
  run_graph(main_graph);
  if (refusal_) return *refusal_;
  publish();
  return Shapes{tables_};
}

void Engine::refuse(std::string cause) {
  if (!refusal_) refusal_ = Error{ErrorKind::limit, std::move(cause)};
}

void Engine::spend(std::uint64_t work) {
  work_ += work;
  const std::uint64_t nodes = std::max(model_.limits().max_nodes, schema::Limits{}.max_nodes);
  if (work_ + algebra().handled_dims() > work_per_node * nodes || algebra().stored_dims() > dims_per_node * nodes)
      [[unlikely]]
    refuse("inferring its shapes takes more work than the limit on nodes allows; raise it with --max-nodes");
}

void Engine::lay_out_frames() {
  auto main_size = static_cast<std::uint32_t>(wiring_.values().size());
  if (!model_.functions().empty()) {
    main_size = 0;
    frame_sizes_.resize(model_.functions().size());
    for (const ValueId id : wiring_.values()) {
      const FunctionId function = model_.graph(wiring_.value(id).graph).function;
      tables_->slots.push_back({function, (exists(function) ? frame_sizes_[function] : main_size)++});
    }
  }
  tables_->frames.push_back({tables_.get(), no<FunctionId>, std::vector(main_size, facts().unknown())});
  frame_ = &tables_->frames.front();
}

Frame& Engine::new_frame(FunctionId function) {
  spend(4 * std::uint64_t{frame_sizes_[function]});
  tables_->frames.push_back({tables_.get(), function, std::vector(frame_sizes_[function], facts().unknown())});
  return tables_->frames.back();
}

void Engine::bind_initializers(GraphId graph) {
  // Before IR 4 every initializer had to be an input, and none could be fed.
  const bool may_be_fed = !options_.trust_defaults && model_.header().ir_version.value_or(4) >= 4;
  spend(model_.graph(graph).initializers.size());
  for (const TensorId tensor : model_.graph(graph).initializers) {
    const ValueId id = wiring_.initialized(tensor);
    if (!may_be_fed || !wiring_.value(id).is_input) {
      define(id, stored(tensor), SymbolKind::unknown);
      continue;
    }
    Fact fed = declared(model_.declaration(wiring_.value(id).declaration).type);
    fed.from_data = true;
    define(id, fed, SymbolKind::varying);
  }
}

Engine::BodyResult Engine::run_body(GraphId body, std::span<const Fact* const> inputs, Reach reach) {
  const Reach outer = std::exchange(reach_, std::max(reach_, reach));
  bind_initializers(body);
  const std::span<const ValueId> ids = wiring_.inputs(body);
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (at < inputs.size()) {
      define(ids[at], *inputs[at], SymbolKind::varying);
    } else if (!exists(wiring_.value(ids[at]).initializer)) {
      define(ids[at], {}, SymbolKind::unknown);
    }
  }
  BodyResult result{.outputs = {}, .failed = !run_graph(body)};
  for (const ValueId id : wiring_.outputs(body)) result.outputs.push_back(fact(id));
  spend(ids.size() + result.outputs.size());
  reach_ = outer;
  return result;
}

bool Engine::run_graph(GraphId graph) {
  if (++depth_ > max_graph_depth) refuse(concat("bodies and calls are nested more than ", max_graph_depth, " deep"));
  bool runs = true;
  const std::span<const NodeId> order = wiring_.order(graph);
  for (std::size_t at = 0; at < order.size() && !refusal_; ++at) runs &= run_node(order[at], order.subspan(at + 1));
  --depth_;
  return runs;
}

Engine::KnownOperator& Engine::known_operator(NodeId node) {
  KnownOperator& known = operators_[model_.operator_id(node)];
  if (known.opset >= 0 && known.function == frame_->function) return known;
  const schema::Operator& op = model_.op(node);
  const std::int64_t opset =
      std::max<std::int64_t>(model_.opset_version(op.domain, model_.graph_of(node)).value_or(no_high), 0);
  if (opset != known.opset && !exists(op.function)) known.semantics = find_(op, opset);
  known.opset = opset;
  known.function = frame_->function;
  return known;
}

bool Engine::run_node(NodeId node, std::span<const NodeId> following) {
  KnownOperator& known = known_operator(node);
  Op op{*this, node, known.opset};
  spend(1 + op.input_count() + op.output_count());
  if (const FunctionId function = model_.op(node).function; exists(function)) {
    call(op, function);
  } else if (known.semantics.infer != nullptr) {
    const auto& types = known.semantics.types;
    for (std::size_t at = 0; at < op.output_count(); ++at) {
      const Semantics::TypeSource source = types[std::min(at, types.size() - 1)];
      op.out(at).kind = TypeKind::tensor;
      op.out(at).type = source.input < 0 ? source.fixed : op.type(static_cast<std::size_t>(source.input));
    }
    known.semantics.infer(op);
  } else {
    if (!std::exchange(known.reported, true)) tables_->unknown_operators.push_back(model_.operator_id(node));
    for (const GraphId body : model_.bodies(node)) run_body(body, {}, Reach::maybe);
  }
  if (!op.offers_.empty() && !is_looking_ahead_) choose_offer(op, following);
  finish_outputs(op);
  return !op.failed() && !op.failed_inside_;
}

void Engine::choose_offer(Op& op, std::span<const NodeId> following) {
  following = following.first(std::min(following.size(), nodes_to_look_ahead));
  const bool first_runs = may_run_on(op.node(), op.offers_[0], following);
  if (first_runs == may_run_on(op.node(), op.offers_[1], following)) return;
  const FactList& chosen = op.offers_[first_runs ? 0 : 1];
  for (std::size_t at = 0; at < std::min(chosen.size(), op.output_count()); ++at) op.out(at) = *chosen[at];
}

/// Nothing is learnt or recorded on the way, and the facts that it leaves are all written again.
bool Engine::may_run_on(NodeId node, const FactList& outputs, std::span<const NodeId> following) {
  const std::span<const ValueId> ids = wiring_.outputs(node);
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (exists(ids[at])) place(ids[at]) = at < outputs.size() ? outputs[at] : facts().unknown();
  }
  const Reach outer = std::exchange(reach_, Reach::never);
  is_looking_ahead_ = true;
  const bool runs =
      std::ranges::all_of(following, [&](NodeId next) { return !may_repeat() || refusal_ || run_node(next, {}); });
  is_looking_ahead_ = false;
  reach_ = outer;
  return runs;
}

void Engine::finish_outputs(Op& op) {
  const std::span<const ValueId> ids = wiring_.outputs(op.node());
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (!exists(ids[at])) continue;
    Fact& output = op.out(at);
    if (op.failed()) output = {.kind = output.kind, .type = output.type, .inner = output.inner};
    output.from_data |= op.from_data_;
    output.shape_from_external |= op.shape_from_external_;
    output.value_from_external =
        output.value.is_known() && (output.value_from_external || op.value_from_external_ || op.shape_from_external_);
    // Most nodes change nothing, and that needs no look-up.
    if (output == op.in(0) && (options_.fresh || !exists(wiring_.value(ids[at]).declaration))) {
      place(ids[at]) = &op.in(0);
    } else {
      define(ids[at], output, op.unknown_kind_);
    }
  }
}

void Engine::define(ValueId id, Fact fact, SymbolKind unknown_kind) {
  const schema::Value& value = wiring_.value(id);
  check_rank(fact.shape.size(), value.name);
  const auto name_unknowns = [&](SymbolKind kind) {
    const auto is_size = [](Dim dim) { return is_whole(dim) && dim.constant_or(0) >= 0; };
    if (std::ranges::all_of(fact.shape, is_size)) return;
    Dims dims{fact.shape};
    for (Dim& dim : dims) {
      if (!is_size(dim)) dim = algebra().symbol({.kind = kind, .name = {}, .node = value.producer});
    }
    fact.shape = algebra().list(dims);
  };
  // A declaration may make up for ignorance, but not fix a size that is known to change.
  if (unknown_kind != SymbolKind::unknown) name_unknowns(unknown_kind);
  if (!options_.fresh && exists(value.declaration)) merge_declaration(id, fact);
  name_unknowns(SymbolKind::unknown);
  if (fact.kind == TypeKind::sequence && !fact.value.at(0).is_known())
    fact.value = algebra().list(Dims{algebra().symbol({.kind = unknown_kind, .name = {}, .node = value.producer})});
  if (nesting_of(fact) > max_type_nesting) fact.inner = facts().unknown();
  place(id) = facts().intern(fact);
}

void Engine::record(Contradiction contradiction) {
  // Types do not depend on sizes, so they hold in a branch that is not taken too.
  const bool is_of_type = contradiction.kind == ContradictionKind::declared_type && !is_looking_ahead_;
  if (reach_ == Reach::never && !is_of_type) return;
  const std::uint64_t subject =
      exists(contradiction.value) ? to_index(contradiction.value) : to_index(contradiction.node);
  if (!recorded_.insert(subject << 8 | static_cast<std::uint64_t>(contradiction.kind)).second) return;
  contradiction.conditional = reach_ != Reach::always;
  tables_->contradictions.push_back(std::move(contradiction));
}

}  // namespace onnxlens::analysis::shapes

namespace onnxlens::analysis {

Result<Shapes> infer_shapes(const schema::Model& model, const ShapeOptions& options) {
  return shapes::Engine{model, options, dialect_of(model).semantics}.run();
}

}  // namespace onnxlens::analysis
