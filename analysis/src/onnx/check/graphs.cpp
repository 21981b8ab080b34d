// Checks each graph's names, declarations and edges.
#include "checks.hpp"

namespace onnxlens::analysis::checks {
namespace {

using schema::TypeKind;
using schema::Value;

/// What the type of an input or output of the main graph lacks; empty if nothing.
std::string_view missing_part(const schema::Type& type) {
  if (type.kind == TypeKind::unknown) return "type";
  const bool has_element = type.element != schema::ElementType::undefined || type.states_undefined;
  if (type.is_tensor()) return !has_element ? "element type" : !type.shape ? "shape" : "";
  if (type.kind == TypeKind::map && !has_element) return "key type";
  return type.kind != TypeKind::opaque && type.inner.empty() ? "type for what it holds" : "";
}

class GraphChecker {
 public:
  GraphChecker(Context& context, GraphId id)
      : context_(context),
        model_(context.model),
        wiring_(context.model.wiring()),
        found_(context.found),
        id_(id),
        graph_(context.model.graph(id)),
        is_function_(id != main_graph && !exists(graph_.owner)) {}

  void run() {
    if (!is_function_) {
      if (graph_.name.empty())
        found_.add(kinds::missing_name, {graph_.owner}, [&] { return label() + " has no name"; });
      for (const DeclarationId input : graph_.inputs) check_declaration(input, "input");
      for (const DeclarationId output : graph_.outputs) check_declaration(output, "output");
    }
    check_inputs();
    check_initializers();
    check_cycle();
    for (const NodeId node : graph_.nodes) {
      check_reads(node);
      check_writes(node);
    }
    check_outputs();
  }

 private:
  [[nodiscard]] std::string label() const { return graph_label(model_, id_); }

  /// Reports `<role> "name" of <graph> <predicate>`.
  void report(const FindingKind& kind, std::string_view role, std::string_view name, std::string_view predicate) {
    found_.add(kind, {graph_.owner, name}, [&] {
      return concat(name.empty() ? concat("an ", role) : concat(role, ' ', quote(name)),
                    id_ == main_graph ? "" : " of " + label(), ' ', predicate);
    });
  }

  void check_declaration(DeclarationId id, std::string_view role) {
    if (model_.declaration_name(id).empty()) report(kinds::missing_name, role, {}, "has no name");
    if (id_ != main_graph) return;  // A body may leave its types to inference.
    const schema::Declaration declared = model_.declaration(id);
    if (const std::string_view part = missing_part(declared.type); !part.empty()) {
      report(kinds::missing_type, role, declared.name, concat("has no ", part));
    } else if (declared.type.is_tensor() && !is_known(declared.type.element)) {
      report(kinds::unknown_element_type, role, declared.name,
             concat("has the unknown element type ", static_cast<std::int32_t>(declared.type.element)));
    }
  }

  void check_shadow(std::string_view role, std::string_view name) {
    if (is_visible_outside(name)) report(kinds::shadowed_value, role, name, "hides a value of a graph around it");
  }

  void check_inputs() {
    for (const ValueId id : wiring_.inputs(id_)) {
      const Value& value = wiring_.value(id);
      if (value.redefines) report(kinds::duplicate_value, "input", value.name, "is listed more than once");
      check_shadow("input", value.name);
    }
  }

  void check_initializers() {
    for (const TensorId id : graph_.initializers) {
      const Value& value = wiring_.value(wiring_.initialized(id));
      if (!value.is_input) check_shadow("initializer", value.name);
      if (value.name.empty()) {
        report(kinds::missing_name, "initializer", {}, "has no name");
      } else if (value.redefines) {
        report(kinds::duplicate_value, "initializer", value.name, "is defined more than once");
      } else if (context_.ir_version() <= 3 && !value.is_input &&
                 model_.tensor(id).storage != schema::Storage::sparse) {
        report(kinds::initializer_not_input, "initializer", value.name,
               "is not an input, as it must be before IR version 4");
      }
    }
  }

  void check_cycle() {
    const NodeId node = wiring_.node_on_cycle(id_);
    if (exists(node))
      found_.at_node(kinds::cycle, {node}, [] { return "lies on a cycle: it depends on its own output"; });
  }

  void check_reads(NodeId node) {
    for (const ValueId id : wiring_.inputs(node)) {
      if (!exists(id) || wiring_.value(id).is_defined()) continue;
      const std::string_view name = wiring_.value(id).name;
      found_.at_node(kinds::undefined_input, {node, name},
                     [&] { return concat("reads ", quote(name), ", which nothing defines"); });
    }
    // No order would mend a graph with a cycle.
    if (wiring_.is_sorted(id_) || exists(wiring_.node_on_cycle(id_))) return;
    wiring_.for_each_read(node, [&](ValueId id) {
      const Value& value = wiring_.value(id);
      if (value.graph != id_ || !exists(value.producer) || value.producer < node) return;
      found_.at_node(kinds::node_order, {node, value.name}, [&] {
        return concat("is out of order: it reads ", quote(value.name), " before ", node_label(model_, value.producer),
                      " writes it");
      });
    });
  }

  /// Whether a graph around this one defines the name before the node that holds this one.
  [[nodiscard]] bool is_visible_outside(std::string_view name) const {
    for (const schema::Graph* inner = &graph_; exists(inner->parent); inner = &model_.graph(inner->parent)) {
      const ValueId id = wiring_.find(name, inner->parent);
      if (!exists(id)) return false;
      const Value& value = wiring_.value(id);
      while (inner->parent != value.graph) inner = &model_.graph(inner->parent);
      if (value.is_defined() && (!exists(value.producer) || value.producer < inner->owner)) return true;
    }
    return false;
  }

  void check_writes(NodeId node) {
    for (const ValueId id : wiring_.outputs(node)) {
      if (!exists(id)) continue;
      const Value& value = wiring_.value(id);
      if (!value.redefines && !is_visible_outside(value.name)) continue;
      found_.at_node(kinds::duplicate_value, {node, value.name}, [&] {
        return concat("writes ", quote(value.name), ", which is already defined",
                      value.redefines ? "" : " in a graph around it");
      });
    }
  }

  void check_outputs() {
    for (const ValueId id : wiring_.outputs(id_)) {
      const Value& value = wiring_.value(id);
      if (value.name.empty() || (value.is_defined() && value.graph == id_)) continue;
      report(is_function_ ? kinds::function_use : kinds::undefined_output, "output", value.name,
             value.is_defined() ? "belongs to a graph around it" : "is never written");
    }
  }

  Context& context_;
  const schema::Model& model_;
  const schema::Wiring& wiring_;
  Collector& found_;
  GraphId id_;
  const schema::Graph& graph_;
  bool is_function_;
};

}  // namespace

void check_graphs(Context& context) {
  const schema::Model& model = context.model;
  // A graph that is the default of a function's attribute has no scope until a node refers to it.
  IdVector<GraphId, bool> is_default(model.graphs().size());
  for (const GraphId id : model.graphs()) {
    const schema::Graph& graph = model.graph(id);
    is_default[id] = exists(graph.parent) ? bool{is_default[graph.parent]} : exists(graph.attribute);
    if (!is_default[id]) GraphChecker{context, id}.run();
  }
  for (const NodeId node : nodes_with_taken_names(model))
    context.found.at_node(kinds::duplicate_node_name, {node}, [] { return "has the name of an earlier node"; });
}

}  // namespace onnxlens::analysis::checks
