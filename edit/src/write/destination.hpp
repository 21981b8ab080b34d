#pragma once

#include <map>
#include <onnxlens/schema/model.hpp>
#include <set>
#include <string>
#include <string_view>

#include "plan_state.hpp"

namespace onnxlens::edit {

/// The place that a model is written to, as its external data sees it.
class Destination {
 public:
  Destination(const PlanState& plan, std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Standard output, a pipe or a device: it has no folder.
  [[nodiscard]] bool is_stream() const { return is_stream_; }
  [[nodiscard]] std::string path_of(std::string_view location) const;

  /// Whether a source has external data.
  [[nodiscard]] bool has_pointers() const { return !pointers_.empty(); }

  /// Fails if writing the model would destroy data, or cut its training information off from it.
  [[nodiscard]] Status check() const;
  /// Fails if a new data file would not be found by every path that leads to the model.
  [[nodiscard]] Status check_takes_data() const;

  /// Whether `location` leads from here to the same file as it does from `origin`.
  bool reaches(const schema::Model& origin, std::string_view location);
  /// Notes that the model goes on pointing to `location`. Fails if another model's file would be taken for it.
  Status keep_pointer(const schema::Model& origin, std::string_view location);
  /// The data files of the model that lies at this path now, but for those at the `kept` locations.
  [[nodiscard]] std::vector<std::string> files_left_behind(const std::set<std::string_view>& kept) const;
  /// Whether a new file may be given this location.
  [[nodiscard]] bool is_free(std::string_view location) const;
  /// The model's name with this ending, numbered if a file has that name or a source points to it.
  [[nodiscard]] std::string free_location(std::string_view ending) const;

 private:
  /// A location that a source points to.
  using Pointer = std::pair<std::string_view, const schema::Source*>;

  [[nodiscard]] std::optional<schema::Model> replaced_model() const;

  const PlanState& plan_;
  std::string path_;
  bool is_stream_;
  std::map<Pointer, const schema::Model*> pointers_;
  std::map<Pointer, const schema::Model*> kept_;
  std::map<Pointer, bool> reached_;
};

}  // namespace onnxlens::edit
