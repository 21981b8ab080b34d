#pragma once

#include <functional>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/schema/options.hpp>
#include <onnxlens/wire/error.hpp>
#include <span>
#include <string>

#include "command.hpp"
#include "console.hpp"

namespace onnxlens::cli {

/// The flags of every command that opens models, and the opening itself.
class ModelFlags {
 public:
  using Job = std::function<Result<Exit>(const schema::Model& model, const std::string& path, Console& console)>;

  /// Call it last: it starts a section of the help.
  void declare(Flags& flags);

  /// For a command that reads no large weights: those in a pipe are then stepped over, not spooled to disk.
  void skip_payloads() { options_.stream.keep_payloads = false; }
  /// For one that reads them all.
  void read_ahead() { options_.read_ahead = true; }

  [[nodiscard]] bool no_external() const { return no_external_; }

  [[nodiscard]] Result<schema::Model> open(const std::string& path) const;

  /// Runs `job` on each model and returns the worst exit code. A bad file does not stop the rest; if
  /// there are several and `json` is set, it gives a line with `file` and `error`.
  [[nodiscard]] Exit for_each(std::span<const std::string> paths, bool json, const Job& job) const;
  [[nodiscard]] Exit with(const std::string& path, const Job& job) const { return for_each({&path, 1}, false, job); }

 private:
  schema::OpenOptions options_;
  bool no_external_ = false;
};

}  // namespace onnxlens::cli
