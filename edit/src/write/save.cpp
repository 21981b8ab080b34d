#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <onnxlens/schema/own_files.hpp>
#include <onnxlens/schema/weights.hpp>
#include <onnxlens/wire/checked.hpp>
#include <onnxlens/wire/first_few.hpp>
#include <utility>

#include "destination.hpp"
#include "layout.hpp"

namespace onnxlens::edit {
namespace {

struct PendingFile {
  std::string path;
  Rope content;
};

/// Decides where each tensor goes, and so what files there are to write.
class Placer {
 public:
  Placer(const PlanState& plan, const std::string& path, const SaveOptions& options)
      : plan_(plan), options_(options), destination_(plan, path), layout_(plan) {}

  std::vector<std::string> notes;

  /// The data files, then the model.
  Result<std::vector<PendingFile>> files() {
    if (const Status allowed = destination_.check(); !allowed) return allowed.error();
    if (options_.weights == WeightPlace::stripped) return stripped();
    if (const Status placed = place_all(); !placed) return placed.error();
    const std::string location = destination_.free_location("data");
    std::vector<PendingFile> files = copies_of_data_files();
    Rope data = layout_.data_file();
    Rope model = layout_.model_file(location);
    if (model.size() > options_.max_model_bytes) {
      for (Slot& slot : layout_.slots) {
        if (!stays_outside(slot) && can_go_outside(slot)) slot.fate = Fate::outside;
      }
      data = layout_.data_file();
      model = layout_.model_file(location);
      if (model.size() > options_.max_model_bytes)
        return Error{ErrorKind::limit, "the model passes protobuf's limit of 2 GiB even without its weights"};
      notes.push_back(
          concat("the model passes protobuf's limit of 2 GiB, so its weights are external data in ", location));
    }
    if (layout_.has(Fate::outside)) files.push_back({destination_.path_of(location), std::move(data)});
    if (const Status takes = files.empty() ? done : destination_.check_takes_data(); !takes) return takes.error();
    files.push_back({destination_.path(), std::move(model)});
    return files;
  }

  /// Call it after `files`, and before they are written.
  void note_files_left_behind() {
    std::set<std::string_view> kept;
    for (const Slot& slot : layout_.slots) {
      if (stays_outside(slot)) kept.insert(schema::plain_location(slot.location));
    }
    const std::vector<std::string> left = destination_.files_left_behind(kept);
    if (left.empty()) return;
    const std::string names = first_few(left, left.size(), 4, std::identity{});
    notes.push_back(concat("no longer uses ", names, "; delete what no other model uses"));
  }

 private:
  static bool stays_outside(const Slot& slot) { return slot.was_external && slot.fate == Fate::as_stored; }

  /// Runtimes follow the pointers of dense weights, but not of every tensor.
  [[nodiscard]] bool can_go_outside(const Slot& slot) const {
    return !slot.payload->is_light() && schema::is_weight(plan_.current(), slot.id) && slot.payload->check().ok();
  }

  Status place_all() {
    const bool has_external = std::ranges::any_of(layout_.slots, &Slot::was_external);
    const bool follows_source = options_.weights == WeightPlace::keep && !destination_.is_stream();
    const bool new_go_outside = follows_source && destination_.has_pointers();
    for (Slot& slot : layout_.slots) {
      if (slot.was_external) {
        if (Status placed = place_external(slot); !placed) return placed;
      } else if (options_.weights == WeightPlace::external || (new_go_outside && !slot.payload->origin)) {
        if (can_go_outside(slot)) slot.fate = Fate::outside;
      }
    }
    if (has_external && destination_.is_stream() && !unreadable_)
      notes.emplace_back("has no folder, so the external data is written inside the model");
    return done;
  }

  Status place_external(Slot& slot) {
    const bool wanted_inside = options_.weights == WeightPlace::inside;
    if (const Status readable = slot.payload->check(); !readable) {
      if (wanted_inside) return readable;
      if (!std::exchange(unreadable_, true))
        notes.push_back(concat(readable.error().message(), "; the model points to it as before"));
    } else if (wanted_inside || (destination_.is_stream() && options_.weights == WeightPlace::keep)) {
      slot.fate = Fate::inside;
    } else if (plan_.own_data || options_.weights == WeightPlace::external ||
               !destination_.reaches(*slot.payload->origin, slot.location)) {
      slot.fate = Fate::outside;
    }
    return slot.fate == Fate::as_stored ? destination_.keep_pointer(*slot.payload->origin, slot.location) : done;
  }

  /// If no tensor changes, its data files are copied under their own names, so that its bytes stay the same.
  std::vector<PendingFile> copies_of_data_files() {
    constexpr std::size_t max_open_files = 64;
    if (plan_.is_changed() || plan_.own_data || options_.weights != WeightPlace::keep) return {};
    std::map<std::string_view, std::uint64_t> used;
    for (const Slot& slot : layout_.slots) {
      if (slot.fate == Fate::outside)
        used[slot.location] = wire::saturating_add(used[slot.location], slot.payload->bytes());
    }
    if (used.size() > max_open_files) return {};
    std::vector<PendingFile> copies;
    for (const auto& [location, bytes] : used) {
      const Result<wire::Bytes> whole = plan_.source().external_files().bytes({location, 0, std::nullopt});
      // A file that is mostly something else is not this model's to hand on.
      if (!whole || bytes < whole->size() / 2 || !destination_.is_free(location)) return {};
      copies.push_back({destination_.path_of(location), {}});
      copies.back().content.add(*whole, whole->span());
    }
    for (Slot& slot : layout_.slots) {
      if (slot.fate == Fate::outside) slot.fate = Fate::as_stored;
    }
    return copies;
  }

  std::vector<PendingFile> stripped() {
    for (Slot& slot : layout_.slots) {
      const bool stays = slot.payload->is_light() && slot.payload->check().ok();
      slot.fate = stays ? Fate::inside : Fate::outside;
    }
    layout_.data_file();
    notes.emplace_back("holds no tensor above 1 KiB: it can be read and drawn, but not run");
    if (plan_.current().header().training_steps > 0) notes.emplace_back("the training information keeps its tensors");
    const std::string location = destination_.is_stream() ? "model.stripped" : destination_.free_location("stripped");
    return {{destination_.path(), layout_.model_file(location)}};
  }

  const PlanState& plan_;
  const SaveOptions& options_;
  Destination destination_;
  Layout layout_;
  bool unreadable_ = false;
};

/// Puts data files in place, and takes them away again unless the model follows.
class DataCommits {
 public:
  DataCommits() = default;
  DataCommits(const DataCommits&) = delete;
  DataCommits& operator=(const DataCommits&) = delete;
  ~DataCommits() {
    for (const std::string& path : paths_) std::remove(path.c_str());
  }

  /// Claiming the name first means that the rename can replace no file but our own.
  Status commit(wire::OutputFile& file, const std::string& path) {
    if (Status claimed = wire::claim_name(path); !claimed) return claimed;
    paths_.push_back(path);
    return file.commit(wire::OutputFile::Sync::yes);
  }
  std::vector<std::string> keep() { return std::exchange(paths_, {}); }

 private:
  std::vector<std::string> paths_;
};

Result<Saved> write_files(const std::vector<PendingFile>& files) {
  std::vector<wire::OutputFile> outputs;
  outputs.reserve(files.size());
  for (const PendingFile& file : files) {
    Result<wire::OutputFile> output = wire::OutputFile::create(file.path);
    if (!output) return output.error();
    outputs.push_back(*std::move(output));
  }
  const std::size_t model = files.size() - 1;
  for (std::size_t at = 0; at <= model; ++at) {
    if (at != model) outputs[at].file().copy_permissions(outputs[model].file());
    if (const Status written = files[at].content.write_to(outputs[at].file()); !written) return written.error();
  }
  Saved saved;
  DataCommits data;
  for (std::size_t at = 0; at < model; ++at) {
    if (const Status placed = data.commit(outputs[at], files[at].path); !placed) return placed.error();
    saved.data_bytes += files[at].content.size();
  }
  if (const Status placed = outputs[model].commit(wire::OutputFile::Sync::yes); !placed) return placed.error();
  saved.bytes = files[model].content.size();
  saved.data_files = data.keep();
  return saved;
}

}  // namespace

Result<Saved> save(const Plan& plan, const std::string& path, const SaveOptions& options) {
  Placer placer{plan.state(), path, options};
  const Result<std::vector<PendingFile>> files = placer.files();
  if (!files) return files.error();
  placer.note_files_left_behind();
  Result<Saved> saved = write_files(*files);
  if (saved) saved->notes = std::move(placer.notes);
  return saved;
}

Result<wire::Bytes> to_bytes(const Plan& plan, const SaveOptions& options) {
  const Result<std::vector<PendingFile>> files = Placer{plan.state(), "-", options}.files();
  if (!files) return files.error();
  const Result<wire::File> memory = wire::File::in_memory();
  if (!memory) return memory.error();
  const Status written = files->back().content.write_to(*memory);
  return written ? memory->map() : written.error();
}

}  // namespace onnxlens::edit
