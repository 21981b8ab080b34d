#include "destination.hpp"

#include <algorithm>
#include <onnxlens/schema/onnx.hpp>
#include <onnxlens/schema/own_files.hpp>
#include <onnxlens/wire/file.hpp>
#include <utility>

namespace onnxlens::edit {
namespace {

/// For the parts of a model that are not indexed.
bool holds_external_tensor(wire::ByteSpan message, const wire::MessageType& type) {
  for (wire::Reader reader{message}; reader.next();) {
    if (&type == &proto::tensor::message && reader.tag() == proto::tensor::data_location && reader.int32() == 1)
      return true;
    const wire::FieldType* const field = type.find(reader.tag());
    if (field != nullptr && field->message != nullptr && holds_external_tensor(reader.bytes(), *field->message))
      return true;
  }
  return false;
}

bool trains_on_external_data(const schema::Model& model) {
  bool found = false;
  for_each_field(model.file().text(), proto::model::training_info, [&](std::string_view step) {
    found |= holds_external_tensor(wire::as_bytes(step), proto::training_info::message);
  });
  return found;
}

bool leads_to_file(const std::string& path) { return wire::real_path(path).ok(); }

/// Readers refuse a location that starts with a dot, or has two in a row.
std::string plain_file_name(std::string_view path) {
  std::string name;
  for (const char c : path.substr(path.rfind('/') + 1, 200)) {
    if (c != '.' || (!name.empty() && name.back() != '.')) name += c;
  }
  if (name.ends_with('.')) name.pop_back();
  return name.empty() ? "model" : name;
}

}  // namespace

Destination::Destination(const PlanState& plan, std::string path)
    : plan_(plan), path_(std::move(path)), is_stream_(wire::is_stream(path_)) {
  for (const schema::Model& source : plan.sources()) {
    for (const TensorId id : source.tensors()) {
      const schema::Tensor tensor = source.tensor(id);
      if (tensor.storage == schema::Storage::external)
        pointers_.try_emplace({tensor.external.location, &source.source()}, &source);
    }
  }
}

std::string Destination::path_of(std::string_view location) const {
  return concat(std::string_view{path_}.substr(0, path_.rfind('/') + 1), location);
}

Status Destination::check() const {
  for (const schema::Model& source : plan_.sources()) {
    if (Status spared = schema::check_spares_data(source, path_); !spared) return spared;
  }
  if (trains_on_external_data(plan_.current()) &&
      (is_stream_ || !wire::is_same_file(wire::folder_of(path_), plan_.source().external_files().folder())))
    return Error{ErrorKind::usage, "the training information has external data, so the model must stay in its folder"};
  return done;
}

Status Destination::check_takes_data() const {
  if (is_stream_)
    return Error{ErrorKind::usage, "has no folder for the external data that the model needs; name a file"};
  const Result<std::string> real = wire::real_path(path_);
  if (real && !wire::is_same_file(wire::folder_of(*real), wire::folder_of(path_)))
    return Error{ErrorKind::usage,
                 "is a link to another folder, so new external data has no one place; name a new file"};
  return done;
}

bool Destination::reaches(const schema::Model& origin, std::string_view location) {
  const auto [entry, is_new] = reached_.try_emplace({location, &origin.source()}, false);
  if (is_new && !is_stream_) {
    entry->second = wire::is_same_file(path_of(location), schema::data_file_path(origin, location)) &&
                    schema::ExternalFiles{path_, {}}.size(location).ok();
  }
  return entry->second;
}

Status Destination::keep_pointer(const schema::Model& origin, std::string_view location) {
  location = schema::plain_location(location);
  if (location.empty() || !kept_.try_emplace({location, &origin.source()}, &origin).second) return done;
  const std::string own = schema::data_file_path(origin, location);
  if (!is_stream_ && leads_to_file(path_of(location)) && !wire::is_same_file(path_of(location), own)) {
    return Error{ErrorKind::usage, concat("the external data ", location,
                                          " was not read, and another file of that name would be taken for it; "
                                          "write to another folder, or name the data's folder with --data-dir")};
  }
  for (auto at = kept_.lower_bound({location, nullptr}); at != kept_.end() && at->first.first == location; ++at) {
    const std::string other = schema::data_file_path(*at->second, location);
    if ((leads_to_file(own) || leads_to_file(other)) && !wire::is_same_file(own, other)) {
      return Error{ErrorKind::usage, concat("two models have different external data called ", location,
                                            ", which must be read to be kept apart")};
    }
  }
  return done;
}

std::optional<schema::Model> Destination::replaced_model() const {
  if (is_stream_) return std::nullopt;
  for (const schema::Model& source : plan_.sources()) {
    if (wire::is_same_file(path_, source.path())) return source;
  }
  // Opening a model takes time, so another one is looked at only if an earlier save has left data beside it.
  if (!wire::is_name_taken(path_of(plain_file_name(path_) + ".data"))) return std::nullopt;
  const Result<schema::Model> other = schema::onnx::open(path_);
  return other ? std::optional{*other} : std::nullopt;
}

std::vector<std::string> Destination::files_left_behind(const std::set<std::string_view>& kept) const {
  const std::optional<schema::Model> replaced = replaced_model();
  if (!replaced || trains_on_external_data(*replaced)) return {};
  std::set<std::string_view> seen = kept;
  std::vector<std::string> left;
  for (const TensorId id : replaced->tensors()) {
    const schema::Tensor tensor = replaced->tensor(id);
    const std::string_view location = schema::plain_location(tensor.external.location);
    if (tensor.storage != schema::Storage::external || !seen.insert(location).second) continue;
    if (replaced->external_files().size(location)) left.emplace_back(location);
  }
  return left;
}

bool Destination::is_free(std::string_view location) const {
  return plain_file_name(location) == location && path_of(location) != path_ && !wire::is_name_taken(path_of(location));
}

std::string Destination::free_location(std::string_view ending) const {
  const std::string stem = plain_file_name(path_);
  for (unsigned number = 0;; ++number) {
    std::string location = number == 0 ? concat(stem, '.', ending) : concat(stem, '.', number, '.', ending);
    const auto pointer = pointers_.lower_bound({location, nullptr});
    const bool pointed_to = pointer != pointers_.end() && pointer->first.first == location;
    if (!pointed_to && !wire::is_name_taken(path_of(location))) return location;
  }
}

}  // namespace onnxlens::edit
