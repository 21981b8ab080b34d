#pragma once

#include <cstdint>
#include <memory>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/error.hpp>
#include <string>
#include <vector>

// Changes are planned on a model's structure. Its weights stay where they are until `save` streams them.
//
//     Result<Plan> plan = Plan::of(model);
//     apply(*plan, {.add_outputs = {"hidden"}});
//     save(*plan, "out.onnx");
namespace onnxlens::edit {

class PlanState;

/// A model as it will be. After a function that changes it has failed, throw it away.
class Plan {
 public:
  /// Fails for a model that is not ONNX, or was cut short.
  static Result<Plan> of(const schema::Model& source);

  Plan(Plan&& other) noexcept;
  Plan& operator=(Plan&& other) noexcept;
  ~Plan();

  /// The planned graphs and functions. Tensors above 1 KiB look like external data that cannot be read.
  Result<schema::Model> skeleton();
  /// What the user should be told. The text may quote a model, so escape it for display.
  [[nodiscard]] const std::vector<std::string>& notes() const;

  /// For this library's own use.
  [[nodiscard]] PlanState& state() const { return *state_; }

 private:
  explicit Plan(std::unique_ptr<PlanState> state);

  std::unique_ptr<PlanState> state_;
};

/// Where weights above 1 KiB go.
enum class WeightPlace : std::uint8_t {
  keep,      ///< Inside or outside the model's file, as they are.
  external,  ///< Outside.
  inside,    ///< Inside, if the file stays within protobuf's limit.
  stripped,  ///< Nowhere: they point to a file that is not written.
};

struct SaveOptions {
  WeightPlace weights = WeightPlace::keep;
  /// A model that would be larger gets external data. Protobuf reads no more than this.
  std::uint64_t max_model_bytes = (std::uint64_t{1} << 31) - 1;
};

struct Saved {
  std::uint64_t bytes = 0;              ///< Of the model's file.
  std::vector<std::string> data_files;  ///< Those written beside it.
  std::uint64_t data_bytes = 0;
  std::vector<std::string> notes;
};

/// Writes the model to `path`, which may be the source itself, or `-`. Data goes first, under a name
/// that nothing has, and the model is renamed into place last: a failure changes no existing file.
Result<Saved> save(const Plan& plan, const std::string& path, const SaveOptions& options = {});

/// What `save` writes to standard output, in memory: the model with its external data inside.
Result<wire::Bytes> to_bytes(const Plan& plan, const SaveOptions& options = {});

}  // namespace onnxlens::edit
