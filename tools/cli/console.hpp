#pragma once

#include <onnxlens/export/output.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/file.hpp>
#include <string>
#include <string_view>

#include "command.hpp"

namespace onnxlens::cli {

/// How a message names a file, or the command if `file` is empty.
std::string subject_of_message(std::string_view file);

/// Results go to standard output, and messages to standard error.
class Console {
 public:
  Console();

  exporter::Output& out() { return output_; }

  /// Prints one line about a file, or about the command if `file` is empty.
  void note(std::string_view message, std::string_view file = {});
  /// Prints an error, and returns the exit code for it.
  Exit fail(const Error& error, std::string_view file = {});
  /// Flushes the output. Returns `code`, unless the output could not be written.
  Exit finish(Exit code);

 private:
  wire::File standard_output_;
  exporter::Output output_;
};

}  // namespace onnxlens::cli
