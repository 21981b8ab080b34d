// Checks the functions that a model defines, and the calls of them.
#include <algorithm>
#include <set>
#include <tuple>

#include "checks.hpp"

namespace onnxlens::analysis::checks {
namespace {

/// A node that calls a function.
struct CallSite {
  NodeId node;
  FunctionId callee;
};

class FunctionChecker {
 public:
  explicit FunctionChecker(Context& context)
      : context_(context), model_(context.model), found_(context.found), facts_(model_.functions().size()) {}

  Status run() {
    for (const FunctionId id : model_.functions()) check_definition(id);
    for (const GraphId graph : model_.graphs()) {
      for (const NodeId node : model_.graph(graph).nodes) check_node(node, model_.graph(graph));
    }
    for (const FunctionId id : model_.functions()) {
      follow_calls(id);
      if (facts_[id].depth <= model_.limits().max_call_depth) continue;
      return Error{.kind = ErrorKind::limit,
                   .cause = concat("function calls nest deeper than ", model_.limits().max_call_depth, " levels"),
                   .detail = "--max-call-depth raises the limit"};
    }
    return done;
  }

 private:
  enum class Visit : std::uint8_t { not_yet, open, finished };
  struct Facts {
    NameSet attributes;
    std::vector<CallSite> calls;
    Visit visit = Visit::not_yet;
    std::uint32_t next_call = 0;
    std::uint32_t depth = 1;  // Of the longest chain of calls from here, itself included.
    bool cycle_reported = false;
  };

  void report_definition(const schema::Function& function, std::string_view predicate, std::string_view name = {}) {
    found_.add(kinds::function_definition, {},
               [&] { return concat(function_label(function), ' ', predicate, name.empty() ? "" : ' ' + quote(name)); });
  }

  void check_definition(FunctionId id) {
    const schema::Function& function = model_.function(id);
    if (function.name.empty()) report_definition(function, "has no name");
    if (!function.has_domain) report_definition(function, "has no domain");
    if (!defined_.emplace(function.domain, function.name, function.overload).second)
      report_definition(function, "is defined more than once");
    NameSet outputs;
    for (const DeclarationId output : model_.graph(function.body).outputs) {
      const std::string_view name = model_.declaration_name(output);
      if (!outputs.insert(name).second) report_definition(function, "repeats the output", name);
    }
    for (const std::string_view name : function.attribute_names) {
      if (!facts_[id].attributes.insert(name).second) report_definition(function, "repeats the attribute", name);
    }
    for (const AttributeId each : function.attribute_defaults) {
      const std::string_view name = model_.attribute_name(each);
      if (facts_[id].attributes.insert(name).second) continue;
      found_.add(kinds::function_use, {}, [&] {
        return concat(function_label(function), " has a default for ", quote(name),
                      ", but lists that attribute already");
      });
    }
  }

  void check_node(NodeId node, const schema::Graph& graph) {
    const FunctionId callee = model_.op(node).function;
    if (exists(callee)) check_call(node, model_.function(callee));
    if (!exists(graph.function)) return;
    if (exists(callee)) facts_[graph.function].calls.push_back({node, callee});
    check_opset(node, graph.function);
    for (const AttributeId id : model_.attributes(node)) {
      const std::string_view reference = model_.attribute(id).reference;
      if (reference.empty() || facts_[graph.function].attributes.contains(reference)) continue;
      found_.at_node(kinds::attribute_reference, {node}, [&] {
        return concat("refers to the attribute ", quote(reference), ", which the function lacks");
      });
    }
  }

  void check_call(NodeId node, const schema::Function& function) {
    const auto check_count = [&](std::size_t given, std::size_t declared, std::string_view noun) {
      if (given <= declared) return;
      found_.at_node(kinds::function_use, {node},
                     [&] { return concat("has ", counted(given, noun), ", but its function has ", declared); });
    };
    check_count(model_.wiring().inputs(node).size(), model_.graph(function.body).inputs.size(), "input");
    check_count(model_.wiring().outputs(node).size(), model_.graph(function.body).outputs.size(), "output");
  }

  /// A function may import another opset than the model only where that means the same operator.
  void check_opset(NodeId node, FunctionId function) {
    const schema::Operator& op = model_.op(node);
    const Imports::Use own = context_.imports.use(model_.operator_id(node), function);
    if (own.opset == nullptr) return;
    const std::int64_t outer = context_.imports.model_wide(op.domain)->version;
    if (outer == own.opset->version || onnx::find_signature(op.domain, op.name, outer) == own.signature) return;
    found_.at_node(kinds::function_opset, {node}, [&] {
      return concat("is another operator at the function's opset ", own.opset->version, " than at the model's ", outer);
    });
  }

  /// A depth-first walk over the calls, on a stack of its own.
  void follow_calls(FunctionId root) {
    std::vector<FunctionId> path;
    if (facts_[root].visit == Visit::not_yet) path.push_back(root);
    while (!path.empty()) {
      Facts& caller = facts_[path.back()];
      caller.visit = Visit::open;
      if (caller.next_call == caller.calls.size()) {
        caller.visit = Visit::finished;
        path.pop_back();
        continue;
      }
      const CallSite call = caller.calls[caller.next_call];
      Facts& callee = facts_[call.callee];
      if (callee.visit == Visit::not_yet) {
        path.push_back(call.callee);
        continue;
      }
      ++caller.next_call;
      if (callee.visit == Visit::finished) {
        caller.depth = std::max(caller.depth, callee.depth + 1);
      } else if (!std::exchange(callee.cycle_reported, true)) {
        report_cycle(call, path);
      }
    }
  }

  void report_cycle(CallSite call, std::span<const FunctionId> path) {
    found_.add(kinds::function_cycle, {call.node}, [&] {
      const std::span<const FunctionId> others{std::ranges::find(path, call.callee) + 1, path.end()};
      const auto label = [&](FunctionId id) { return function_label(model_.function(id)); };
      return concat(label(call.callee), " calls itself", others.empty() ? "" : " through ",
                    first_few(others, others.size(), 4, label));
    });
  }

  Context& context_;
  const schema::Model& model_;
  Collector& found_;
  IdVector<FunctionId, Facts> facts_;
  std::set<std::tuple<std::string_view, std::string_view, std::string_view>> defined_;
};

}  // namespace

Status check_functions(Context& context) {
  return context.model.functions().empty() ? done : FunctionChecker{context}.run();
}

}  // namespace onnxlens::analysis::checks
