#pragma once

#include <onnxlens/schema/profile.hpp>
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

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::optional<schema::Profile>& profile() const { return profile_; }

 private:
  std::string path_;
  std::optional<schema::Profile> profile_;
};

}  // namespace onnxlens::cli
