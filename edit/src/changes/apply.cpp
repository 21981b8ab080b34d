#include <algorithm>
#include <onnxlens/analysis/check.hpp>

#include "../write/tensor_fields.hpp"
#include "steps.hpp"

namespace onnxlens::edit {
namespace {

/// The message of the first error, or nothing if there is none.
Result<std::optional<std::string>> first_fault(const schema::Model& skeleton, bool full) {
  const Result<analysis::Findings> findings =
      analysis::check(skeleton, {.full = full, .external_files = false, .max_per_code = 1});
  if (!findings) return findings.error();
  return findings->ok() ? std::nullopt : std::optional{findings->list.front().message};
}

Result<Replacement> changed_metadata(const schema::Model& model, const PlanState& plan, const Changes& changes) {
  const wire::Tag tag = proto::model::metadata_props;
  const auto pending = std::ranges::find(plan.header, tag, &Replacement::tag);
  std::vector<std::string> entries;
  for_each_field(pending == plan.header.end() ? model.file().text() : pending->fields, tag,
                 [&](std::string_view entry) { entries.emplace_back(entry); });
  const auto key_of = [](const std::string& entry) { return text_field(entry, proto::entry::key); };
  for (const std::string& key : changes.remove_metadata) {
    if (std::erase_if(entries, [&](const std::string& entry) { return key_of(entry) == key; }) == 0)
      return wrong_usage("has no metadata with the key ", key);
  }
  for (const Assignment& added : changes.metadata) {
    const auto has_key = [&](const std::string& entry) { return key_of(entry) == added.name; };
    const auto first = std::ranges::find_if(entries, has_key);
    if (first == entries.end()) {
      entries.push_back(encode_entry(added.name, added.value));
      continue;
    }
    *first = patched(*first, {with(proto::entry::value, added.value)});
    entries.erase(std::remove_if(first + 1, entries.end(), has_key), entries.end());
  }
  wire::Writer fields;
  for (const std::string& entry : entries) fields.text(tag, entry);
  return Replacement{tag, fields.take()};
}

}  // namespace

Status change_header(PlanState& plan, const Changes& changes) {
  namespace field = proto::model;
  const auto set = [&](Replacement replacement) {
    std::erase_if(plan.header, [&](const Replacement& earlier) { return earlier.tag == replacement.tag; });
    plan.header.insert(std::ranges::lower_bound(plan.header, replacement.tag, {}, &Replacement::tag),
                       std::move(replacement));
  };
  if (changes.producer) set(with_any(field::producer_name, *changes.producer));
  if (changes.producer_version) set(with_any(field::producer_version, *changes.producer_version));
  if (changes.doc) set(with_any(field::doc_string, *changes.doc));
  if (const std::optional<std::int64_t> version = changes.model_version)
    set(*version == 0 ? Replacement{field::model_version} : with_integer(field::model_version, *version));
  if (changes.metadata.empty() && changes.remove_metadata.empty()) return done;
  Result<Replacement> metadata = changed_metadata(plan.current(), plan, changes);
  if (!metadata) return metadata.error();
  set(*std::move(metadata));
  return done;
}

Status require_valid(PlanState& plan, std::span<const schema::Model> before) {
  const Result<schema::Model> after = plan.skeleton();
  if (!after) return after.error();
  // A model that fails only the full check must still pass the plain one.
  for (const bool full : {true, false}) {
    const Result<std::optional<std::string>> fault = first_fault(*after, full);
    if (!fault) return fault.error();
    if (!*fault) return done;
    const bool was_valid = std::ranges::all_of(before, [&](const schema::Model& model) {
      const Result<std::optional<std::string>> earlier = first_fault(model, full);
      return earlier && !*earlier;
    });
    if (was_valid) return wrong_usage("refused, since the result would be invalid: ", **fault);
  }
  return done;
}

Status require_no_training(const schema::Model& model) {
  const auto is_gradient = [&](OperatorId id) {
    return model.op(id).full_name() == "ai.onnx.preview.training.Gradient";
  };
  if (model.header().training_steps == 0 && std::ranges::none_of(model.operators(), is_gradient)) return done;
  return wrong_usage("has training information, which this change would break");
}

Status apply(Plan& plan, const Changes& changes) {
  PlanState& state = plan.state();
  const schema::Model before = state.current();
  const bool was_skeleton = state.is_changed();
  for (const auto step : {change_attributes, change_weights, change_ports, change_dims, store_shapes, change_names,
                          tidy_nodes, change_header}) {
    if (Status made = step(state, changes); !made) return made;
  }
  if (&state.current().source() == &before.source()) return done;
  const Result<schema::Model> earlier = was_skeleton ? before : state.first_skeleton();
  if (!earlier) return earlier.error();
  return require_valid(state, {&*earlier, 1});
}

}  // namespace onnxlens::edit
