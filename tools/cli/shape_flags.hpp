#pragma once

#include <onnxlens/analysis/shapes.hpp>
#include <string>
#include <vector>

#include "command.hpp"

namespace onnxlens::cli {

/// `--dim` and `--shape`, for every command to which shapes matter.
class ShapeFlags {
 public:
  void declare(Flags& flags) {
    flags.add("--dim", "NAME=SIZE", dims_, "Give a dynamic dimension a size: batch=1");
    flags.add("--shape", "INPUT=SHAPE", shapes_, "Give an input a shape: input=1x3x224x224");
  }

  /// `base` with the bindings of the flags, or a usage error.
  [[nodiscard]] Result<analysis::ShapeOptions> options(analysis::ShapeOptions base = {}) const;
  [[nodiscard]] Result<analysis::Shapes> infer(const schema::Model& model, analysis::ShapeOptions base = {}) const;

 private:
  std::vector<std::string> dims_;
  std::vector<std::string> shapes_;
};

}  // namespace onnxlens::cli
