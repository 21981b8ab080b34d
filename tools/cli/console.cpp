#include "console.hpp"

#include <cstdio>
#include <cstdlib>
#include <onnxlens/export/messages.hpp>
#include <onnxlens/export/text.hpp>

namespace onnxlens::cli {
namespace {

constinit bool messages_clear_line = false;

bool wants_color(const wire::File& stream) {
  return setting("NO_COLOR").empty() && (setting("CLICOLOR_FORCE", "0") != "0" || takes_escapes(stream));
}

}  // namespace

std::string setting(const char* name, const char* otherwise) {
  const char* const value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

bool takes_escapes(const wire::File& stream) { return stream.is_terminal() && setting("TERM") != "dumb"; }

void let_messages_clear_line(bool clear) { messages_clear_line = clear; }

std::string_view start_of_message() { return messages_clear_line ? "\r\x1b[K" : ""; }

Exit print(std::string_view text) {
  Console console;
  console.out().write(text);
  return console.finish(Exit::done);
}

std::string subject_of_message(std::string_view file) {
  return exporter::printable(file.empty() ? "onnxlens" : file == "-" ? "standard input" : file);
}

Console::Console() : standard_output_(wire::File::standard_output()), output_(standard_output_) {
  if (wants_color(standard_output_)) output_.use_color();
}

void Console::say(exporter::Style style, std::string_view message, std::string_view file) {
  static_cast<void>(output_.flush());  // Keeps the order on a terminal; `finish` reports a failure.
  std::string subject = subject_of_message(file) + ':';
  if (wants_color(wire::File::standard_error())) subject = in_color(style, subject);
  std::fputs(concat(start_of_message(), subject, ' ', exporter::message_line(message), '\n').c_str(), stderr);
}

void Console::note(std::string_view message, std::string_view file) { say(exporter::Style::warning, message, file); }

Exit Console::fail(const Error& error, std::string_view file) {
  say(exporter::Style::bad, error.message(), file);
  return error.kind == ErrorKind::usage ? Exit::usage : Exit::file;
}

Exit Console::finish(Exit code) {
  const Status flushed = output_.flush();
  return flushed ? code : fail(flushed.error(), "standard output");
}

}  // namespace onnxlens::cli
