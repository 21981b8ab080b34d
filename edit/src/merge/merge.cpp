#include <algorithm>
#include <onnxlens/edit/merge.hpp>
#include <set>

#include "../changes/steps.hpp"
#include "clashes.hpp"
#include "joined.hpp"
#include "links.hpp"

namespace onnxlens::edit {
namespace {

Status require_same_opsets(const schema::Model& first, const schema::Model& second) {
  // A model below IR version 3 uses ai.onnx without importing it.
  std::set<std::string_view> domains{""};
  for (const schema::Opset& opset : second.header().opsets) domains.insert(opset.domain);
  for (const std::string_view domain : domains) {
    const std::optional<std::int64_t> in_first = first.opset_version(domain);
    const std::optional<std::int64_t> in_second = second.opset_version(domain);
    if (!in_first || !in_second || in_first == in_second) continue;
    return wrong_usage("the opsets disagree: the first model has ", schema::domain_name(domain), ' ', *in_first,
                       " and the second ", *in_second, "; convert one of them first");
  }
  return done;
}

/// Readies either model for the merge.
void harmonise(Draft& draft, std::int64_t ir_version) {
  // Before IR 4 a weight is listed as an input without being one.
  if (draft.ir_version < 4 && ir_version >= 4) draft.freeze_weights();
  draft.ir_version = ir_version;
  draft.remove_stray_declarations();
}

std::string first_half(Draft draft, const schema::Model& second, const Links& links, const MergeOptions& options) {
  harmonise(draft, std::max(draft.ir_version, second.header().ir_version.value_or(0)));
  std::set<ValueId> consumed;
  for (const auto& [input, output] : links.feeders) {
    if (!options.keep_outputs || second.wiring().value(input).is_output) consumed.insert(output);
  }
  std::erase_if(draft.graphs[main_graph].outputs, [&](const Port& port) { return consumed.contains(port.value); });
  return draft.encode();
}

/// The second model, in a form whose graph can simply follow the first one's.
Result<std::string> second_half(Draft draft, const schema::Model& first, const Links& links,
                                const MergeOptions& options) {
  harmonise(draft, std::max(draft.ir_version, first.header().ir_version.value_or(0)));
  if (const Status resolved = resolve_clashes(draft, first, links, options.prefix); !resolved) return resolved.error();
  for (const auto& [input, output] : links.feeders) {
    draft.detach(input);
    draft.rename(input, first.wiring().value(output).name);
  }
  const auto is_linked = [&](const Port& port) { return links.feeders.contains(port.value); };
  std::erase_if(draft.graphs[main_graph].inputs, is_linked);
  for (DraftGraph& graph : draft.graphs) std::erase_if(graph.declared, is_linked);
  return draft.encode();
}

/// Drafts are large, so there is one at a time.
Result<std::string> merged(PlanState& plan, const schema::Model& first, const schema::Model& second,
                           const MergeOptions& options) {
  const Result<Links> links = find_links(first, second, options);
  if (!links) return links.error();
  const Result<std::string> back = second_half({plan, second}, first, *links, options);
  if (!back) return back.error();
  const std::string front = first_half({plan, first}, second, *links, options);
  return joined(front, *back);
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
  Result<std::string> whole = merged(state, halves[0], halves[1], options);
  if (!whole) return whole.error();
  const Status updated = state.update(*std::move(whole));
  // Only a link can make the shapes of two valid models disagree.
  const bool is_linked = options.by_name || !options.connections.empty();
  return updated ? require_valid(state, halves, is_linked ? Scrutiny::full : Scrutiny::plain) : updated;
}

}  // namespace onnxlens::edit
