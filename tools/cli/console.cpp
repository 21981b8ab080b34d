#include "console.hpp"

#include <unistd.h>

#include <cstdio>
#include <onnxlens/export/messages.hpp>
#include <onnxlens/export/text.hpp>

namespace onnxlens::cli {

std::string subject_of_message(std::string_view file) {
  return exporter::printable(file.empty() ? "onnxlens" : file == "-" ? "standard input" : file);
}

Console::Console() : standard_output_(::dup(STDOUT_FILENO)), output_(standard_output_) {}

void Console::note(std::string_view message, std::string_view file) {
  static_cast<void>(output_.flush());  // Keeps the order on a terminal; `finish` reports a failure.
  std::fputs(concat(subject_of_message(file), ": ", exporter::message_line(message), '\n').c_str(), stderr);
}

Exit Console::fail(const Error& error, std::string_view file) {
  note(error.message(), file);
  return error.kind == ErrorKind::usage ? Exit::usage : Exit::file;
}

Exit Console::finish(Exit code) {
  const Status flushed = output_.flush();
  return flushed ? code : fail(flushed.error(), "standard output");
}

}  // namespace onnxlens::cli
