#include <onnxlens/schema/weights.hpp>

#include "context.hpp"

namespace onnxlens::analysis::cost {
namespace {

/// Where a value goes.
struct Use {
  enum class Strength : std::uint8_t { none, aside, applied };

  NodeId owner = no<NodeId>;
  NodeId reader = no<NodeId>;  ///< The owner or, if that is a call, the node in the function.
  std::uint16_t input = 0;     ///< Of the reader.
  Strength strength = Strength::none;
  bool as_parameter = false;  ///< Some node takes it as something other than a scale or zero point.

  void add(const Use& other) {
    const bool is_parameter = as_parameter || other.as_parameter;
    if (other.strength > strength || (other.strength == strength && other.owner <= owner)) *this = other;
    as_parameter = is_parameter;
  }
};

/// Follows all values forward at once, by visiting the nodes from last to first.
class WeightOwners {
 public:
  WeightOwners(const Context& context, Costs& costs)
      : context_(context),
        model_(context.model),
        wiring_(context.wiring),
        costs_(costs),
        uses_(wiring_.values().size()),
        is_returned_(model_.tensors().size()),
        entered_(model_.graphs().size()),
        callers_(model_.functions().size(), no<NodeId>) {}

  void count() {
    trace(main_graph, 0);
    IdVector<TensorId, Use> uses(model_.tensors().size());
    for (const ValueId id : wiring_.values()) {
      const schema::Value& value = wiring_.value(id);
      if (!exists(value.initializer)) continue;
      uses[value.initializer] = uses_[id];
      is_returned_[value.initializer] = value.is_output && value.graph == main_graph;
    }
    schema::for_each_weight(model_, [&](const schema::Weight& weight) {
      const NodeId constant = model_.place(weight.id).owner;
      const ValueId output = exists(constant) ? wiring_.output(constant) : no<ValueId>;
      give(weight, exists(output) ? uses_[output] : uses[weight.id]);
    });
    for (const GraphId graph : finished_) pass_up(graph);
  }

 private:
  void trace(GraphId graph, std::uint32_t calls) {
    entered_[graph] = true;
    for (const ValueId output : wiring_.outputs(graph)) hand_out(output, model_.graph(graph).owner);
    const std::span<const NodeId> order = wiring_.order(graph);
    for (std::size_t at = order.size(); at-- > 0;) {
      const NodeId node = order[at];
      for (const GraphId body : model_.bodies(node)) trace(body, calls);
      const FunctionId function = model_.op(node).function;
      if (exists(function) && calls < model_.limits().max_call_depth && !entered_[model_.function(function).body]) {
        callers_[function] = node;
        trace(model_.function(function).body, calls + 1);
      } else if (exists(function) && exists(callers_[function]) &&
                 model_.graph(graph).nodes.contains(callers_[function])) {
        callers_[function] = node;
      }
      trace(node);
    }
    finished_.push_back(graph);
  }

  /// A weight that is an output is in use. Unless a node applies it, its Constant or the body's holder owns it.
  void hand_out(ValueId output, NodeId holder) {
    const schema::Value& value = wiring_.value(output);
    const NodeId owner = exists(value.initializer) ? holder : value.producer;
    if (!exists(owner) || (owner == value.producer && context_.roles[owner] != Role::constant)) return;
    uses_[output].add({owner, owner, 0, Use::Strength::aside, true});
  }

  /// Whether a node only prepares its inputs for a later one.
  [[nodiscard]] bool prepares(NodeId node) const {
    if (context_.flow.is_data(wiring_.output(node)) || family_of(context_.roles[node]) == Family::control) return false;
    if (!context_.options.hidden_owners) return !looks_up_positions(model_, context_.roles, context_.flow, node);
    return context_.roles[node] != Role::gather && context_.rules[node].macs == nullptr;
  }

  /// An exporter writes a group norm as an instance norm with ones and zeros between two reshapes, and
  /// then applies the real weights.
  [[nodiscard]] bool only_standardises(NodeId node) const {
    const auto step_on = [&](Role role) {
      const ValueId output = wiring_.output(node);
      if (!exists(output) || wiring_.consumers(output).size() != 1) return false;
      node = wiring_.consumers(output)[0];
      return context_.roles[node] == role;
    };
    return context_.roles[node] == Role::group_norm && step_on(Role::reshape) && step_on(Role::multiply) &&
           !context_.flow.is_data(wiring_.input(node, 1));
  }

  /// Bit `i` is set if input `i` steers the node, but is no parameter of the model.
  [[nodiscard]] std::uint32_t settings_of(NodeId node, bool passes_on) const {
    if (joins_scales(node)) return ~0U;
    if (passes_on && dequantizes(node)) return 0b10U;
    return only_standardises(node) ? 0b110U : context_.rules[node].scales;
  }

  /// Dynamic quantization multiplies the scale of a weight with the one that it finds for the data.
  [[nodiscard]] bool joins_scales(NodeId node) const {
    if (context_.roles[node] != Role::multiply) return false;
    return std::ranges::any_of(wiring_.inputs(node), [&](ValueId value) {
      const NodeId producer = exists(value) ? wiring_.value(value).producer : no<NodeId>;
      return exists(producer) && context_.roles[producer] == Role::quantize && wiring_.output(producer, 1) == value;
    });
  }

  /// A narrow weight may be dequantized in plain steps: (cast(weight) - zero point) * scale.
  [[nodiscard]] bool dequantizes(NodeId node) const {
    const auto step_back = [&](Role role) {
      if (!exists(node) || context_.roles[node] != role) return false;
      const ValueId input = wiring_.input(node, 0);
      node = exists(input) ? wiring_.value(input).producer : no<NodeId>;
      return true;
    };
    const bool scales = step_back(Role::multiply);
    if (!(step_back(Role::subtract) || scales) || !exists(node) || context_.roles[node] != Role::cast) return false;
    const TensorId weight = stored_origin(model_, context_.roles, wiring_.input(node, 0));
    return exists(weight) && schema::traits(model_.tensor(weight).type).bits <= 8;
  }

  void trace(NodeId node) {
    Use onward;
    const bool passes_on = prepares(node);
    if (passes_on && context_.roles[node] != Role::shape) {
      for (const ValueId output : wiring_.outputs(node)) {
        if (exists(output)) onward.add(uses_[output]);
      }
    }
    const FunctionId function = model_.op(node).function;
    const std::span<const ValueId> inner =
        exists(function) ? wiring_.inputs(model_.function(function).body) : std::span<const ValueId>{};
    const std::uint32_t settings = settings_of(node, passes_on);
    const std::span<const ValueId> inputs = wiring_.inputs(node);
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      if (!exists(inputs[at])) continue;
      Use use{node, node, static_cast<std::uint16_t>(at), passes_on ? Use::Strength::aside : Use::Strength::applied,
              true};
      if (exists(onward.owner)) use = onward;
      if (at < inner.size() && exists(inner[at]) && exists(uses_[inner[at]].owner)) {
        use = uses_[inner[at]];
        use.owner = node;
      }
      if (at < 32 && (settings >> at & 1) != 0) use.as_parameter = false;
      uses_[inputs[at]].add(use);
    }
  }

  void give(const schema::Weight& weight, const Use& use) {
    Cost cost{weight.holds_parameters() ? weight.elements : 0, weight.bytes};
    if (!exists(use.owner)) {
      (is_returned_[weight.id] ? costs_.returned : costs_.unused) += cost;
      return;
    }
    const auto unpacked = context_.rules[use.reader].unpacked;
    if (!use.as_parameter) {
      cost.parameters = 0;
    } else if (unpacked != nullptr && weight.tensor.type == schema::ElementType::uint8) {
      cost.parameters = unpacked(model_, use.reader, use.input, cost.parameters);
    }
    costs_.nodes[use.owner] += cost;
    costs_.operators[model_.operator_id(use.reader)].cost += cost;
  }

  void pass_up(GraphId id) {
    if (id == main_graph) return;
    const schema::Graph& graph = model_.graph(id);
    const NodeId holder = exists(graph.owner) ? graph.owner : callers_[graph.function];
    Cost sum;
    for (const NodeId node : graph.nodes) sum += costs_.nodes[node];
    costs_.nodes[holder] += sum;
  }

  const Context& context_;
  const schema::Model& model_;
  const schema::Wiring& wiring_;
  Costs& costs_;
  IdVector<ValueId, Use> uses_;
  IdVector<TensorId, bool> is_returned_;
  IdVector<GraphId, bool> entered_;
  IdVector<FunctionId, NodeId> callers_;  // The call that pays for a function's own weights.
  std::vector<GraphId> finished_;         // Each before the graph that holds or calls it.
};

}  // namespace

void count_weights(const Context& context, Costs& costs) { WeightOwners{context, costs}.count(); }

}  // namespace onnxlens::analysis::cost
