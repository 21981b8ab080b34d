#pragma once

#include <functional>
#include <onnxlens/edit/plan.hpp>
#include <string>

#include "command.hpp"
#include "console.hpp"
#include "model_flags.hpp"

namespace onnxlens::cli {

/// The flags of every command that writes a model, and the steps around its change.
class SaveFlags {
 public:
  using Change = std::function<Status(edit::Plan& plan)>;

  /// Call it last: it adds the sections on writing and reading to the help.
  void declare(Flags& flags);

  /// Opens a model, changes it and saves it. `report` prints what there is to say once all is written.
  [[nodiscard]] Exit run(const std::string& path, const Change& change,
                         const std::function<void(Console&)>& report = {}) const;

  [[nodiscard]] ModelFlags& models() { return models_; }
  [[nodiscard]] bool writes_standard_output() const;

  bool strip_weights = false;

 private:
  [[nodiscard]] Result<edit::SaveOptions> options() const;

  ModelFlags models_;
  std::string output_;
  bool external_ = false;
  bool inside_ = false;
};

}  // namespace onnxlens::cli
