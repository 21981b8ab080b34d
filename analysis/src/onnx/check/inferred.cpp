// Checks what needs inference: the types that operators take, and shapes that cannot all hold.
#include <array>
#include <onnxlens/analysis/shapes.hpp>
#include <unordered_map>

#include "contradictions.hpp"
#include "operator_rules.hpp"

namespace onnxlens::analysis::checks {
namespace {

using schema::TypeKind;

/// Whether the type is known down to its elements.
bool has_whole_type(const Fact& fact) {
  if (fact.is_tensor()) return fact.type != schema::ElementType::undefined;
  if (fact.kind == TypeKind::map && !is_known(fact.type)) return false;
  return fact.inner != nullptr && has_whole_type(*fact.inner);
}

bool have_same_type(const Fact& a, const Fact& b) {
  return a.kind == b.kind && a.type == b.type && (a.is_tensor() || have_same_type(*a.inner, *b.inner));
}

bool is_allowed(const onnx::TypeSet& types, const Fact& fact) {
  return fact.kind == TypeKind::tensor ? types.allows(fact.type) : types.allows(type_text(fact));
}

std::string type_label(const Fact& fact) {
  return fact.kind == TypeKind::tensor ? std::string{traits(fact.type).dtype} : type_text(fact);
}

/// "int32, int64"; a long list is left to the standard.
std::string allowed_types(const onnx::TypeSet& types) {
  std::vector<std::string_view> names = types.others();
  for (std::int32_t number = 0; number < 32; ++number) {
    if (types.allows(schema::ElementType{number})) names.push_back(traits(schema::ElementType{number}).dtype);
  }
  return names.size() > 8 ? "" : concat(" (only ", join(names, ", "), ')');
}

class TypeChecker {
 public:
  explicit TypeChecker(Context& context)
      : context_(context),
        model_(context.model),
        wiring_(model_.wiring()),
        graphs_(model_.functions().size()),
        faulty_(model_.nodes().size()),
        warned_(model_.nodes().size()) {}

  /// Visits the main graph, then each distinct call of a function.
  void run(const Shapes& shapes) {
    std::vector<GraphId> outside_functions;
    for (const GraphId id : model_.graphs()) {
      const FunctionId function = model_.graph(id).function;
      (exists(function) ? graphs_[function] : outside_functions).push_back(id);
    }
    check_scope(shapes, outside_functions, false);
    while (!waiting_.empty()) {
      const Call call = waiting_.back();
      waiting_.pop_back();
      check_scope(call.scope, graphs_[call.function], call.may_not_run);
    }
  }

  [[nodiscard]] const IdVector<NodeId, bool>& faulty() const { return faulty_; }

 private:
  /// An input or output of the present node.
  struct Port {
    const onnx::Parameter* parameter = nullptr;
    std::string_view role;
    ValueId value{};
    const Fact* fact = nullptr;
  };
  using Bindings = std::array<Port, onnx::max_type_variables>;

  struct Rules {
    OperatorRules errors;
    OperatorRules warnings;
  };

  struct Call {
    ShapeScope scope;
    FunctionId function;
    bool may_not_run;
  };

  void check_scope(ShapeScope scope, std::span<const GraphId> graphs, bool call_may_not_run) {
    for (const GraphId id : graphs) {
      const schema::Graph& graph = model_.graph(id);
      const bool is_spare = call_may_not_run || may_not_run(model_, scope, id);
      for (const NodeId node : graph.nodes) {
        const onnx::Signature* const signature =
            context_.imports.use(model_.operator_id(node), graph.function).signature;
        if (signature != nullptr && !faulty_[node])
          faulty_[node] = !check_types(scope, node, *signature) ||
                          !check_rules({model_, scope, node, *signature, is_spare, follows_custom_});
        const FunctionId callee = model_.op(node).function;
        follows_custom_ |= signature == nullptr && !exists(callee);
        const ShapeScope inside = exists(callee) ? scope.call(node) : ShapeScope{};
        if (!inside.empty() && seen_.insert(inside.identity()).second) waiting_.push_back({inside, callee, is_spare});
      }
    }
  }

  /// Reports the node's first fault, from which others would only follow. Returns whether it has none.
  bool check_types(ShapeScope scope, NodeId node, const onnx::Signature& signature) {
    Bindings bound{};
    const std::span<const ValueId> inputs = wiring_.inputs(node);
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      if (!check_port(node, {signature.input(at), "input", inputs[at], &scope[inputs[at]]}, bound)) return false;
    }
    const std::span<const ValueId> outputs = wiring_.outputs(node);
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      if (!check_port(node, {signature.output(at), "output", outputs[at], &scope[outputs[at]]}, bound)) return false;
    }
    return true;
  }

  /// The same for the operator's own rules.
  bool check_rules(const RuleSite& site) {
    const auto [known, is_new] = rules_.try_emplace(&site.signature);
    Rules& rules = known->second;
    if (is_new) {
      add_common_rules(site.signature, rules.errors);
      add_special_rules(site.signature, rules.errors);
      for (const SpecialRow& row : weight_rows()) {
        if (holds_for(row, site.signature)) rules.warnings.emplace_back(row.fault);
      }
    }
    if (!obeys(site, rules.errors, kinds::operator_rule)) return false;
    if (!warned_[site.node]) warned_[site.node] = !obeys(site, rules.warnings, kinds::weight_shape);
    return true;
  }

  bool obeys(const RuleSite& site, const OperatorRules& rules, const FindingKind& kind) {
    return std::ranges::all_of(rules, [&](const OperatorRule& rule) {
      const std::string fault = rule(site);
      if (!fault.empty()) context_.found.at_node(kind, {site.node}, [&] { return concat(fault); });
      return fault.empty();
    });
  }

  bool check_port(NodeId node, const Port& port, Bindings& bound) {
    if (port.parameter == nullptr || !has_whole_type(*port.fact)) return true;
    const Subject subject{node, wiring_.value(port.value).name};
    if (!is_allowed(port.parameter->types(), *port.fact)) {
      context_.found.at_node(kinds::type_constraint, subject, [&] {
        return concat("has ", describe(port), ", which it does not take", allowed_types(port.parameter->types()));
      });
      return false;
    }
    if (port.parameter->variable == onnx::Parameter::no_variable) return true;
    Port& first = bound[port.parameter->variable];
    if (first.fact == nullptr) first = port;
    if (have_same_type(*first.fact, *port.fact)) return true;
    context_.found.at_node(kinds::type_mismatch, subject, [&] {
      return concat("has ", describe(first), " and ", describe(port), ", but needs one type for both");
    });
    return false;
  }

  /// `int64 "x" as input A`
  [[nodiscard]] std::string describe(const Port& port) const {
    return concat(type_label(*port.fact), ' ', quote(wiring_.value(port.value).name), " as ", port.role, ' ',
                  port.parameter->name());
  }

  Context& context_;
  const schema::Model& model_;
  const schema::Wiring& wiring_;
  IdVector<FunctionId, std::vector<GraphId>> graphs_;
  IdVector<NodeId, bool> faulty_;
  IdVector<NodeId, bool> warned_;
  bool follows_custom_ = false;
  std::unordered_map<const onnx::Signature*, Rules> rules_;
  std::unordered_set<const void*> seen_;
  std::vector<Call> waiting_;
};

}  // namespace

bool are_other_types(const Fact& a, const Fact& b) {
  return has_whole_type(a) && has_whole_type(b) && !have_same_type(a, b);
}

Status check_inferred(Context& context) {
  // A message could otherwise give away numbers from a file that lies beside an uploaded model.
  const Result<Shapes> shapes = infer_shapes(context.model, {.external_values = false});
  if (!shapes) return shapes.error();
  check_declarations(context, *shapes);
  TypeChecker types{context};
  types.run(*shapes);
  report_contradictions(context, *shapes, types.faulty());
  return done;
}

}  // namespace onnxlens::analysis::checks
