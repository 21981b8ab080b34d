#include "clashes.hpp"

#include <map>
#include <tuple>

#include "../changes/steps.hpp"

namespace onnxlens::edit {
namespace {

/// Turns distinct names into distinct ones that start with a prefix. Only names that start so too can be in the way.
class PrefixedNames {
 public:
  PrefixedNames(Draft& owner, std::string_view prefix) : owner_(owner), prefix_(prefix) {}

  void avoid(std::string_view name) {
    if (name.starts_with(prefix_)) is_crowded_ |= taken_.add(name);
  }

  /// The result lives as long as the draft.
  std::string_view make(std::string_view name) {
    std::string wanted = concat(prefix_, name);
    return owner_.keep(is_crowded_ ? std::string{taken_.fresh(wanted)} : std::move(wanted));
  }

 private:
  Draft& owner_;
  std::string_view prefix_;
  NameSet taken_;
  bool is_crowded_ = false;
};

void separate_tensors(Draft& second, const schema::Model& first, const Links& links, std::string_view prefix) {
  const schema::Wiring& wiring = first.wiring();
  PrefixedNames names{second, prefix};
  NameSet in_bodies;
  for (const ValueId id : wiring.values()) {
    const schema::Value& value = wiring.value(id);
    if (exists(first.graph(value.graph).function)) continue;
    names.avoid(value.name);
    if (value.graph != main_graph) in_bodies.add(value.name);
  }
  std::vector<ValueId> clashing;
  for (const ValueId id : second.values.ids()) {
    const DraftValue& value = second.values[id];
    if (second.in_function(value.graph)) continue;
    names.avoid(value.name);
    if ((exists(wiring.find(value.name)) || in_bodies.contains(value.name)) && !links.feeders.contains(id))
      clashing.push_back(id);
  }
  for (const ValueId id : clashing) {
    const DraftValue& value = second.values[id];
    const std::string_view name = names.make(value.name);
    if (value.graph == main_graph && (value.is_output || (value.is_input && !value.is_initializer)))
      second.plan().notes.push_back(
          concat("the second model's ", value.is_input ? "input " : "output ", value.name, " is now ", name));
    second.rename(id, name);
  }
}

void separate_nodes(Draft& second, const schema::Model& first, std::string_view prefix) {
  NameSet taken;
  const auto is_repeat = [&](std::string_view name) { return !name.empty() && !taken.add(name); };
  for (const NodeId id : first.graph().nodes) is_repeat(first.node(id).name);
  std::vector<NodeId> clashing;
  for (const NodeId id : second.graphs[main_graph].nodes) {
    if (is_repeat(second.nodes[id].name)) clashing.push_back(id);
  }
  for (const NodeId id : clashing) {
    second.nodes[id].name = second.keep(std::string{taken.fresh(concat(prefix, second.nodes[id].name))});
    second.nodes[id].is_changed = true;
  }
}

void add_dim_names(const schema::Type& type, std::vector<std::string_view>& names) {
  for (const schema::Type& inner : type.inner) add_dim_names(inner, names);
  if (!type.shape) return;
  for (const schema::Dimension& dim : *type.shape) {
    if (is_named(dim)) names.push_back(dim.name);
  }
}

/// Those declared outside functions, with repeats.
std::vector<std::string_view> dim_names_of(const schema::Model& model) {
  std::vector<std::string_view> names;
  for (const GraphId id : model.graphs()) {
    const schema::Graph& graph = model.graph(id);
    if (exists(graph.function)) continue;
    for (const auto& declarations : {graph.inputs, graph.outputs, graph.inner_values}) {
      for (const DeclarationId each : declarations) add_dim_names(model.declaration(each).type, names);
    }
  }
  return names;
}

/// One name means one size, so the models may share only those that a link ties together.
void separate_dims(Draft& second, const schema::Model& first, const Links& links, std::string_view prefix) {
  PrefixedNames names{second, prefix};
  NameSet in_first;
  for (const std::string_view name : dim_names_of(first)) {
    in_first.add(name);
    names.avoid(name);
  }
  const std::vector<std::string_view> in_second = dim_names_of(second.model());
  for (const std::string_view name : in_second) names.avoid(name);
  auto changed = links.dims;
  for (const std::string_view name : in_second) {
    if (in_first.contains(name) && !changed.contains(name)) changed.emplace(name, std::string{names.make(name)});
  }
  if (changed.empty()) return;
  for_each_port(second, [&](Port& port) {
    port.encoded = second.keep(with_dims(port.encoded, [&](std::size_t, const schema::Dimension& dim) {
      const auto found = changed.find(dim.name);
      return found == changed.end() ? std::nullopt : std::optional{found->second};
    }));
  });
}

/// By domain, name and overload: the encoding of each function, and nothing for any other operator in use.
using Definitions = std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::string_view>;

Definitions definitions_in(const schema::Model& model) {
  Definitions found;
  for (const OperatorId id : model.operators()) found[{model.op(id).domain, model.op(id).name, model.op(id).overload}];
  std::uint32_t next = 0;
  for_each_field(model.file().text(), proto::model::functions, [&](std::string_view encoded) {
    const schema::Function& function = model.function(FunctionId{next++});
    found[{function.domain, function.name, function.overload}] = encoded;
  });
  return found;
}

/// Functions that both models have are shared if all are alike: one that differs changes its callers too.
Status separate_functions(Draft& second, const schema::Model& first, std::string_view prefix) {
  if (first.functions().empty() && second.functions.empty()) return done;
  const Definitions in_first = definitions_in(first);
  PrefixedNames names{second, prefix};
  for (const auto& [key, encoded] : in_first) names.avoid(std::get<1>(key));
  bool all_alike = true;
  for (const auto& [key, encoded] : definitions_in(second.model())) {
    names.avoid(std::get<1>(key));
    const auto same = in_first.find(key);
    if (same == in_first.end() || same->second == encoded) continue;
    if (encoded.empty()) {
      return wrong_usage("refused, since the first model's function ", std::get<1>(key),
                         " would take the place of the second model's operator of that name");
    }
    all_alike = false;
  }
  for (const FunctionId id : second.functions.ids()) {
    const schema::Function& function = second.model().function(id);
    if (in_first.contains({function.domain, function.name, function.overload}))
      second.functions[id] = {names.make(function.name), !all_alike};
  }
  for (const NodeId id : second.nodes.ids()) {
    const FunctionId called = second.model().op(id).function;
    if (all_alike || !exists(called)) continue;
    second.nodes[id].op = second.functions[called].name;
    second.nodes[id].is_changed = true;
  }
  return done;
}

}  // namespace

Status resolve_clashes(Draft& second, const schema::Model& first, const Links& links, std::string_view prefix) {
  separate_tensors(second, first, links, prefix);
  separate_nodes(second, first, prefix);
  separate_dims(second, first, links, prefix);
  return separate_functions(second, first, prefix);
}

}  // namespace onnxlens::edit
