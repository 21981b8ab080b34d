#include "links.hpp"

#include <algorithm>

#include "../draft/declarations.hpp"
#include "../draft/lookup.hpp"

namespace onnxlens::edit {
namespace {

Status link_as_given(const schema::Model& first, const schema::Model& second, const Connection& connection,
                     Links& links) {
  const Result<ValueId> output = find_tensor(first, connection.output);
  if (!output) return wrong_usage("the first model ", output.error().cause);
  const ValueId input = second.wiring().find(connection.input);
  if (!exists(input) || !second.wiring().value(input).is_input) {
    return wrong_usage(
        "the second model has no input named ", connection.input, "; it has ",
        join(second.required_inputs(), ", ", [&](DeclarationId id) { return second.declaration_name(id); }));
  }
  if (!links.feeders.emplace(input, *output).second)
    return wrong_usage("the input ", connection.input, " is connected twice");
  return done;
}

Status link_by_name(const schema::Wiring& first, const schema::Wiring& second, Links& links) {
  const std::size_t given = links.feeders.size();
  for (const ValueId input : second.inputs(main_graph)) {
    const ValueId same = first.find(second.value(input).name);
    if (!exists(same) || exists(second.value(input).initializer)) continue;
    if (first.value(same).is_output || first.value(same).is_input) links.feeders.emplace(input, same);
  }
  if (links.feeders.size() > given) return done;
  return wrong_usage("no input of the second model has the name of an output or input of the first");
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

Status match_types(const schema::Model& first, const schema::Model& second, Links& links) {
  const Result<analysis::Shapes> outputs = analysis::infer_shapes(first);
  if (!outputs) return outputs.error();
  const Result<analysis::Shapes> inputs = analysis::infer_shapes(second);
  if (!inputs) return inputs.error();
  for (const auto& [input, output] : links.feeders) {
    const analysis::Fact& given = (*outputs)[output];
    const analysis::Fact& wanted = (*inputs)[input];
    if (!can_feed(given, wanted)) {
      return wrong_usage("the ", type_text(given) == type_text(wanted) ? "shapes" : "types",
                         " disagree: ", first.wiring().value(output).name, " is ", to_string(given), ", but ",
                         second.wiring().value(input).name, " takes ", to_string(wanted));
    }
    for (std::int64_t axis = 0; axis < std::ssize(wanted.shape); ++axis) {
      const analysis::Symbol* const symbol = wanted.shape.at(axis).symbol();
      const Dim dim = declared_dim(given.shape.at(axis));
      if (symbol != nullptr && dim != Dim{}) links.dims.try_emplace(symbol->name, dim);
    }
  }
  return done;
}

}  // namespace

Result<Links> find_links(const schema::Model& first, const schema::Model& second, const MergeOptions& options) {
  Links links;
  Status status = done;
  for (const Connection& connection : options.connections) {
    if (status) status = link_as_given(first, second, connection, links);
  }
  if (status && options.by_name) status = link_by_name(first.wiring(), second.wiring(), links);
  if (status && !links.feeders.empty()) status = match_types(first, second, links);
  if (!status) return status.error();
  return links;
}

}  // namespace onnxlens::edit
