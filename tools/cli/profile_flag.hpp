#pragma once

#include <memory>
#include <onnxlens/analysis/timing.hpp>
#include <optional>
#include <string>

#include "command.hpp"
#include "console.hpp"

namespace onnxlens::cli {

/// `--profile`, for every command that shows measured times.
class ProfileFlag {
 public:
  void declare(Flags& flags) {
    flags.add("--profile", "FILE", path_, "Measured times, from benchmark_app, ONNX Runtime or trtexec");
  }

  /// Call it first. It reports its own failure.
  Exit load() {
    if (path_.empty()) return Exit::done;
    Result<schema::Profile> opened = schema::open_profile(path_);
    if (!opened) return Console{}.fail(opened.error(), path_);
    profile_ = *std::move(opened);
    return Exit::done;
  }

  [[nodiscard]] const std::optional<schema::Profile>& profile() const { return profile_; }

  /// For `DiagramOptions::timing`; null without the flag.
  [[nodiscard]] Result<std::shared_ptr<const analysis::Timing>> join(const schema::Model& model,
                                                                     const analysis::Shapes& shapes) const {
    if (!profile_) return std::shared_ptr<const analysis::Timing>{};
    Result<analysis::Timing> timing = join_profile(model, count_costs(model, shapes), *profile_);
    if (!timing) return timing.error();
    return std::make_shared<const analysis::Timing>(*std::move(timing));
  }

 private:
  std::string path_;
  std::optional<schema::Profile> profile_;
};

}  // namespace onnxlens::cli
