#include "signals.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>

#include "command.hpp"
#include "console.hpp"

namespace onnxlens::cli {
namespace {

// A handler may not allocate, so the names are ready before it runs.
constinit std::array<char, 1024> mapped_names{};
constinit std::atomic<std::size_t> mapped_names_size{0};
constinit std::atomic_flag reporting_lost_mapping{};

void write_from_handler(std::string_view text) {
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
}

[[noreturn]] void end_with_file_error() {
  wire::remove_temporary_outputs();
  ::_exit(static_cast<int>(Exit::file));
}

void on_lost_mapping(int /*signal*/) {
  // Several threads may fault at once. The first reports, and ends them all.
  while (reporting_lost_mapping.test_and_set()) ::pause();
  end_from_handler(mapped_names_size == 0 ? "onnxlens" : std::string_view{mapped_names.data(), mapped_names_size},
                   "the file or its external data shrank, or its disk failed, while it was being read");
}

/// Whoever closed the pipe, such as `head`, wants no more output, and no message either.
void on_closed_pipe(int /*signal*/) { end_with_file_error(); }

void on_request_to_stop(int signal) {
  wire::remove_temporary_outputs();
  // Dying of the signal itself tells a shell to stop its loop too.
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

void end_from_handler(std::string_view subject, std::string_view message) {
  for (const std::string_view part : {subject, {": "}, message, {"\n"}}) write_from_handler(part);
  end_with_file_error();
}

void handle_signals() {
  static_cast<void>(std::signal(SIGBUS, on_lost_mapping));
  static_cast<void>(std::signal(SIGPIPE, on_closed_pipe));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // The write fails instead, as on a full disk.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What the caller ignores, as `nohup` does, stays ignored.
    if (std::signal(signal, on_request_to_stop) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

void note_mapped_file(std::string_view path) {
  const std::size_t used = mapped_names_size;
  const std::string name = concat(used == 0 ? "" : " or ", subject_of_message(path));
  mapped_names_size = used + name.copy(mapped_names.data() + used, mapped_names.size() - used);
}

void forget_mapped_files() { mapped_names_size = 0; }

}  // namespace onnxlens::cli
