#include <algorithm>
#include <map>
#include <onnxlens/edit/merge.hpp>
#include <onnxlens/schema/onnx_encoding.hpp>
#include <set>

#include "../write/tensor_fields.hpp"
#include "steps.hpp"

namespace onnxlens::edit {
namespace {

using FunctionKey = std::tuple<std::string_view, std::string_view, std::string_view>;

std::string_view domain_name(std::string_view domain) { return domain.empty() ? "ai.onnx" : domain; }

Status require_same_opsets(const schema::Model& first, const schema::Model& second) {
  std::map<std::string_view, std::int64_t> versions;
  for (const schema::Opset& opset : first.header().opsets) versions[opset.domain] = opset.version;
  for (const schema::Opset& opset : second.header().opsets) {
    const auto found = versions.find(opset.domain);
    if (found == versions.end() || found->second == opset.version) continue;
    return wrong_usage("the opsets disagree: the first model has ", domain_name(opset.domain), ' ', found->second,
                       " and the second ", opset.version, "; convert one of them first");
  }
  return done;
}

bool can_feed(const analysis::Fact& given, const analysis::Fact& wanted) {
  if (given.kind == schema::TypeKind::unknown || wanted.kind == schema::TypeKind::unknown) return true;
  if (given.kind != wanted.kind) return false;
  if (schema::is_known(given.type) && schema::is_known(wanted.type) && given.type != wanted.type) return false;
  if (given.inner != nullptr && wanted.inner != nullptr) return can_feed(*given.inner, *wanted.inner);
  if (!given.shape.is_known() || !wanted.shape.is_known()) return true;
  return std::ranges::equal(given.shape, wanted.shape, [](analysis::Dim a, analysis::Dim b) {
    return !a.is_constant() || !b.is_constant() || a == b;
  });
}

/// Renames within the second model until its graph can simply follow the first one's.
class Merger {
 public:
  Merger(PlanState& plan, const schema::Model& first, const schema::Model& second, const MergeOptions& options)
      : first_(plan, first), second_(plan, second), options_(options) {}

  /// The encodings of both models, ready to be joined.
  Result<std::pair<std::string, std::string>> run() {
    if (const Status found = find_links(); !found) return found.error();
    if (const Status fitting = match_types(); !fitting) return fitting.error();
    // Before IR 4 a weight is listed as an input without being one.
    const std::int64_t ir_version = std::max(first_.ir_version, second_.ir_version);
    for (Draft* const draft : {&first_, &second_}) {
      if (draft->ir_version < 4 && ir_version >= 4) draft->freeze_weights();
      draft->ir_version = ir_version;
      for (DraftGraph& graph : draft->graphs)
        std::erase_if(graph.declared, [](const Port& port) { return !exists(port.value); });
    }
    separate_tensors();
    separate_nodes();
    separate_dims();
    separate_functions();
    connect();
    return std::pair{first_.encode(), second_.encode()};
  }

 private:
  struct Link {
    ValueId output;
    ValueId input;
  };

  [[nodiscard]] bool is_linked(ValueId input) const {
    return std::ranges::find(links_, input, &Link::input) != links_.end();
  }
  [[nodiscard]] std::string prefixed(std::string_view name) const { return concat(options_.prefix, name); }

  Status find_links() {
    for (const Connection& connection : options_.connections) {
      const Result<ValueId> output = find_tensor(first_.model(), connection.output);
      if (!output) return wrong_usage("the first model ", output.error().cause);
      const ValueId input = second_.model().wiring().find(connection.input);
      if (!exists(input) || !second_.values[input].is_input) {
        return wrong_usage("the second model has no input named ", connection.input, "; it has ",
                           join(second_.model().required_inputs(), ", ",
                                [&](DeclarationId id) { return second_.model().declaration_name(id); }));
      }
      if (is_linked(input)) return wrong_usage("the input ", connection.input, " is connected twice");
      links_.push_back({*output, input});
    }
    if (!options_.by_name) return done;
    const std::size_t named = links_.size();
    for (const Port& port : second_.graphs[main_graph].inputs) {
      const ValueId same = first_.model().wiring().find(second_.values[port.value].name);
      if (!exists(same) || second_.values[port.value].is_initializer || is_linked(port.value)) continue;
      if (first_.values[same].is_output || first_.values[same].is_input) links_.push_back({same, port.value});
    }
    return links_.size() > named
               ? Status{done}
               : wrong_usage("no input of the second model has the name of an output or input of the first");
  }

  Status match_types() {
    if (links_.empty()) return done;
    const Result<analysis::Shapes> outputs = analysis::infer_shapes(first_.model());
    if (!outputs) return outputs.error();
    const Result<analysis::Shapes> inputs = analysis::infer_shapes(second_.model());
    if (!inputs) return inputs.error();
    for (const Link& link : links_) {
      const analysis::Fact& given = (*outputs)[link.output];
      const analysis::Fact& wanted = (*inputs)[link.input];
      if (!can_feed(given, wanted)) {
        return wrong_usage("the ", type_text(given) == type_text(wanted) ? "shapes" : "types",
                           " disagree: ", first_.values[link.output].name, " is ", to_string(given), ", but ",
                           second_.values[link.input].name, " takes ", to_string(wanted));
      }
      for (std::int64_t axis = 0; axis < std::ssize(wanted.shape); ++axis) {
        const analysis::Symbol* const symbol = wanted.shape.at(axis).symbol();
        const Dim dim = declared_dim(given.shape.at(axis));
        if (symbol != nullptr && dim != Dim{}) linked_dims_.try_emplace(symbol->name, dim);
      }
    }
    return done;
  }

  void separate_tensors() {
    NameSet taken;
    const auto outside_functions = [](const Draft& draft, auto use) {
      for (const ValueId id : draft.values.ids()) {
        if (!draft.in_function(draft.values[id].graph)) use(id, draft.values[id].name);
      }
    };
    outside_functions(first_, [&](ValueId, std::string_view name) { taken.add(name); });
    std::vector<ValueId> clashing;
    outside_functions(second_, [&](ValueId id, std::string_view name) {
      if (taken.contains(name) && !(second_.values[id].is_input && is_linked(id))) clashing.push_back(id);
    });
    outside_functions(second_, [&](ValueId, std::string_view name) { taken.add(name); });
    for (const ValueId id : clashing) {
      const DraftValue& value = second_.values[id];
      const std::string_view name = second_.keep(std::string{taken.fresh(prefixed(value.name))});
      if (value.graph == main_graph && (value.is_output || (value.is_input && !value.is_initializer)))
        second_.plan().notes.push_back(
            concat("the second model's ", value.is_input ? "input " : "output ", value.name, " is now ", name));
      second_.rename(id, name);
    }
  }

  void separate_nodes() {
    NameSet taken;
    for (const NodeId id : first_.graphs[main_graph].nodes) taken.add(first_.nodes[id].name);
    std::vector<NodeId> clashing;
    for (const NodeId id : second_.graphs[main_graph].nodes) {
      if (!second_.nodes[id].name.empty() && !taken.add(second_.nodes[id].name)) clashing.push_back(id);
    }
    for (const NodeId id : clashing) {
      second_.nodes[id].name = second_.keep(std::string{taken.fresh(prefixed(second_.nodes[id].name))});
      second_.nodes[id].is_changed = true;
    }
  }

  /// One name means one size, so the models may share only those that a link ties together.
  void separate_dims() {
    std::set<std::string, std::less<>> taken;
    for_each_port(first_, [&](const Port& port) {
      with_dims(port.encoded, [&](std::size_t, const schema::Dimension& dim) {
        if (is_named(dim)) taken.emplace(dim.name);
        return std::nullopt;
      });
    });
    for_each_port(second_, [&](Port& port) {
      port.encoded =
          second_.keep(with_dims(port.encoded, [&](std::size_t, const schema::Dimension& dim) -> std::optional<Dim> {
            if (const auto linked = linked_dims_.find(dim.name); linked != linked_dims_.end()) return linked->second;
            if (!taken.contains(dim.name)) return std::nullopt;
            std::string name = prefixed(dim.name);
            while (taken.contains(name)) name += '_';
            return name;
          }));
    });
  }

  /// Functions that both models have are shared if all are alike: one that differs changes its callers too.
  void separate_functions() {
    const auto definitions = [](const schema::Model& model) {
      std::map<FunctionKey, std::string_view> found;
      for (const OperatorId id : model.operators())
        found[{model.op(id).domain, model.op(id).name, model.op(id).overload}];
      std::uint32_t next = 0;
      for_each_field(model.file().text(), proto::model::functions, [&](std::string_view encoded) {
        const schema::Function& function = model.function(FunctionId{next++});
        found[{function.domain, function.name, function.overload}] = encoded;
      });
      return found;
    };
    const std::map<FunctionKey, std::string_view> in_first = definitions(first_.model());
    const std::map<FunctionKey, std::string_view> in_second = definitions(second_.model());
    NameSet taken;
    bool all_alike = true;
    for (const auto* const all : {&in_first, &in_second}) {
      for (const auto& [key, encoded] : *all) {
        taken.add(std::get<1>(key));
        all_alike &= !in_first.contains(key) || in_first.at(key) == encoded;
      }
    }
    for (const FunctionId id : second_.functions.ids()) {
      const schema::Function& function = second_.model().function(id);
      if (!in_first.contains({function.domain, function.name, function.overload})) continue;
      second_.functions[id] = {second_.keep(std::string{taken.fresh(prefixed(function.name))}), !all_alike};
    }
    for (const NodeId id : second_.nodes.ids()) {
      const FunctionId called = second_.model().op(id).function;
      if (all_alike || !exists(called)) continue;
      second_.nodes[id].op = second_.functions[called].name;
      second_.nodes[id].is_changed = true;
    }
  }

  void connect() {
    for (const Link& link : links_) {
      second_.detach(link.input);
      second_.rename(link.input, first_.values[link.output].name);
      const auto is_input = [&](const Port& port) { return port.value == link.input; };
      std::erase_if(second_.graphs[main_graph].inputs, is_input);
      for (DraftGraph& graph : second_.graphs) std::erase_if(graph.declared, is_input);
      if (!options_.keep_outputs || second_.values[link.input].is_output)
        std::erase_if(first_.graphs[main_graph].outputs, [&](const Port& port) { return port.value == link.output; });
    }
  }

  Draft first_;
  Draft second_;
  const MergeOptions& options_;
  std::vector<Link> links_;
  std::map<std::string, Dim, std::less<>> linked_dims_;  // By the second model's names.
};

/// The fields of `a` with this tag, and those of `b` whose key is new.
template <class KeyOf>
Replacement united(std::string_view a, std::string_view b, wire::Tag tag, KeyOf key_of) {
  NameSet keys;
  Replacement fields = only(a, tag, [&](std::string_view entry) { return keys.add(key_of(entry)) || true; });
  fields.fields += only(b, tag, [&](std::string_view entry) { return keys.add(key_of(entry)); }).fields;
  return fields;
}

Replacement appended(std::string_view a, std::string_view b, wire::Tag tag) {
  wire::Writer fields;
  for (const std::string_view message : {a, b})
    for_each_field(message, tag, [&](std::string_view entry) { fields.text(tag, entry); });
  return {tag, fields.take()};
}

std::string_view first_text(std::string_view entry) { return text_field(entry, wire::length_tag(1)); }

std::string joined_graph(std::string_view first, std::string_view second) {
  std::vector<Replacement> lists;
  for (const wire::FieldType& field : proto::graph::message.fields) {
    if (field.tag == proto::graph::metadata_props) {
      lists.push_back(united(first, second, field.tag, first_text));
    } else if (field.repeated) {
      lists.push_back(appended(first, second, field.tag));
    }
  }
  return patched(first, lists);
}

/// The first model's fields, with those of the second's lists that it lacks.
std::string joined(std::string_view first, std::string_view second) {
  namespace field = proto::model;
  const auto domain_of = [](std::string_view opset) { return schema::onnx::read_opset(wire::as_bytes(opset)).domain; };
  return patched(
      first,
      {enclosed(field::graph, joined_graph(text_field(first, field::graph), text_field(second, field::graph))),
       united(first, second, field::opset_import, domain_of), united(first, second, field::metadata_props, first_text),
       appended(first, second, field::functions), united(first, second, field::configuration, first_text)});
}

/// The drafts are large, so they go before the models are joined.
Result<std::string> merged(PlanState& plan, std::span<const schema::Model> halves, const MergeOptions& options) {
  const auto apart = Merger{plan, halves[0], halves[1], options}.run();
  if (!apart) return apart.error();
  return joined(apart->first, apart->second);
}

}  // namespace

Status merge(Plan& plan, const schema::Model& second, const MergeOptions& options) {
  PlanState& state = plan.state();
  std::vector<schema::Model> halves;
  for (const Result<schema::Model>& half : {state.skeleton(), state.adopt(second)}) {
    if (!half) return half.error();
    if (Status allowed = require_no_training(*half); !allowed) return allowed;
    halves.push_back(*half);
  }
  if (Status agree = require_same_opsets(halves[0], halves[1]); !agree) return agree;
  Result<std::string> whole = merged(state, halves, options);
  if (!whole) return whole.error();
  const Status updated = state.update(*std::move(whole));
  return updated ? require_valid(state, halves) : updated;
}

}  // namespace onnxlens::edit
