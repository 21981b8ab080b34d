// The step that sets the model's own fields and metadata.
#include <algorithm>

#include "../write/tensor_fields.hpp"
#include "steps.hpp"

namespace onnxlens::edit {
namespace {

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

}  // namespace onnxlens::edit
