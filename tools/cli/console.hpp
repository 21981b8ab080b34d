#pragma once

#include <new>
#include <onnxlens/export/output.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/file.hpp>
#include <string>
#include <string_view>

#include "command.hpp"

namespace onnxlens::cli {

/// How a message names a file, or the command if `file` is empty.
std::string subject_of_message(std::string_view file);

/// The value of an environment variable; `otherwise` if it is unset or empty.
std::string setting(const char* name, const char* otherwise = "");

/// Whether this is a terminal that has colours and can move its cursor.
bool takes_escapes(const wire::File& stream);

/// While a progress bar may stand in the last line, a message first clears that.
void let_messages_clear_line(bool clear);
/// What does so, or nothing. A signal handler may call it.
std::string_view start_of_message();

/// Prints a command's whole result.
Exit print(std::string_view text);

/// Results go to standard output, and messages to standard error. Each is in colour if it is a terminal.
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
  void say(exporter::Style style, std::string_view message, std::string_view file);

  wire::File standard_output_;
  exporter::Output output_;
};

/// Runs `job`, and turns a lack of memory into a message about `file`.
template <class Job>
Exit reporting_no_memory(Job job, std::string_view file = {}) {
  try {
    return job();
  } catch (const std::bad_alloc&) {
    return Console{}.fail({ErrorKind::limit, "out of memory"}, file);
  }
}

}  // namespace onnxlens::cli
