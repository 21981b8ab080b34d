#pragma once

#include <onnxlens/edit/plan.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fields.hpp"
#include "payload.hpp"

namespace onnxlens::edit {

/// Inside a plan: a skeleton, which is a whole model in memory but for its heavy tensors, and the
/// payloads of those. Each change turns one skeleton into the next, so every analysis works on it.
class PlanState {
 public:
  explicit PlanState(const schema::Model& source) : sources_{source} {}

  [[nodiscard]] const schema::Model& source() const { return sources_.front(); }
  /// The source, and those merged into it.
  [[nodiscard]] const std::vector<schema::Model>& sources() const { return sources_; }
  /// The model to write: the source itself until a skeleton has been changed.
  [[nodiscard]] const schema::Model& current() const { return changed_ ? *changed_ : source(); }
  [[nodiscard]] bool is_changed() const { return changed_.has_value(); }

  Result<schema::Model> skeleton() { return changed_ ? *changed_ : first_skeleton(); }
  /// That of the source.
  Result<schema::Model> first_skeleton();
  /// The skeleton of another model, whose payloads join this plan.
  Result<schema::Model> adopt(const schema::Model& other);
  /// Opens an encoded skeleton without making it the plan's.
  [[nodiscard]] Result<schema::Model> read(std::string encoded) const;
  /// Makes it the plan's skeleton.
  Status update(std::string encoded);
  /// Goes back to what `current` was earlier.
  void restore(const schema::Model& earlier);

  /// The elements of a dense numeric tensor of a skeleton.
  [[nodiscard]] PayloadPtr payload_of(const schema::Model& skeleton, TensorId id) const;
  /// The payload that a skeleton leaves out of a tensor; null if it holds all of it.
  [[nodiscard]] PayloadPtr payload_left_out(const schema::Model& skeleton, TensorId id) const;
  /// A TensorProto for a skeleton. `description` may be the tensor that it replaces.
  std::string encode(const PayloadPtr& payload, std::string_view description);

  /// Changes to fields of the model that no other field depends on. They need no skeleton.
  std::vector<Replacement> header;
  /// The result gets a data file of its own even where the source's could serve.
  bool own_data = false;
  std::vector<std::string> notes;

 private:
  Result<schema::Model> make_skeleton(const schema::Model& model);
  std::string stand_in(const PayloadPtr& payload, std::string description);

  std::vector<schema::Model> sources_;
  std::optional<schema::Model> first_skeleton_;
  std::optional<schema::Model> changed_;
  std::vector<PayloadPtr> payloads_;
};

/// Whether a skeleton leaves out the elements of this tensor.
bool is_heavy(const schema::Tensor& tensor);

/// Fails for a model that a plan cannot start from.
Status check_editable(const schema::Model& model);

}  // namespace onnxlens::edit
