#pragma once

#include <string_view>

namespace onnxlens::cli {

/// Makes the signals that files and pipes raise end the command with exit code 3, and makes every
/// signal that asks it to stop remove its unfinished outputs first.
void handle_signals();

/// Prints a message and ends the command with exit code 3, leaving no unfinished output. A signal handler may call it.
[[noreturn]] void end_from_handler(std::string_view subject, std::string_view message);

/// Adds a file to those that the message blames if a mapping can no longer be read.
void note_mapped_file(std::string_view path);
void forget_mapped_files();

}  // namespace onnxlens::cli
