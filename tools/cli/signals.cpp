#include "signals.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>
#include <onnxlens/wire/os.hpp>

#include "command.hpp"
#include "console.hpp"

namespace onnxlens::cli {
namespace {

// A handler may not allocate, so the names are ready before it runs.
constinit std::array<char, 1024> mapped_names{};
constinit std::atomic<std::size_t> mapped_names_size{0};
constinit std::atomic_flag reporting_lost_mapping{};

[[noreturn]] void end_with_file_error() {
  wire::remove_temporary_outputs();
  std::_Exit(static_cast<int>(Exit::file));
}

void on_lost_mapping() {
  // Several threads may fault at once. The first reports, and ends them all.
  if (reporting_lost_mapping.test_and_set()) wire::os::wait_for_ever();
  end_from_handler(mapped_names_size == 0 ? "onnxlens" : std::string_view{mapped_names.data(), mapped_names_size},
                   "the file or its external data shrank, or its disk failed, while it was being read");
}

}  // namespace

void end_from_handler(std::string_view subject, std::string_view message) {
  for (const std::string_view part : {start_of_message(), subject, {": "}, message, {"\n"}})
    wire::os::write_to_standard_error(part);
  end_with_file_error();
}

void handle_signals() {
  // Whoever closed the pipe, such as `head`, wants no more output, and no message either.
  wire::os::handle_signals({.lost_mapping = on_lost_mapping,
                            .closed_pipe = end_with_file_error,
                            .stop_request = wire::remove_temporary_outputs});
}

void note_mapped_file(std::string_view path) {
  const std::size_t used = mapped_names_size;
  const std::string name = concat(used == 0 ? "" : " or ", subject_of_message(path));
  mapped_names_size = used + name.copy(mapped_names.data() + used, mapped_names.size() - used);
}

void forget_mapped_files() { mapped_names_size = 0; }

}  // namespace onnxlens::cli
