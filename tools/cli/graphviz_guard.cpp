#include "graphviz_guard.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <onnxlens/export/layout.hpp>
#include <onnxlens/wire/os.hpp>

#include "console.hpp"
#include "signals.hpp"

namespace onnxlens::cli {
namespace {

constinit std::array<char, 1024> subject{};
constinit std::atomic<bool> is_running{false};
constinit unsigned time_limit = 0;

void on_graphviz_crash() {
  end_from_handler(subject.data(), "Graphviz crashed during the layout; try another --detail or --direction");
}

void on_graphviz_timeout() {
  end_from_handler(subject.data(),
                   "Graphviz did not finish the layout in time; try another --detail or raise --layout-timeout");
}

/// The handlers are in place only while Graphviz runs, so that they never blame it for a fault of ours.
void watch(bool running) {
  is_running = running;
  running ? wire::os::begin_watch(on_graphviz_crash, on_graphviz_timeout, time_limit) : wire::os::end_watch();
}

}  // namespace

void guard_graphviz(std::string_view path, unsigned seconds) {
  subject[subject_of_message(path).copy(subject.data(), subject.size() - 1)] = '\0';
  time_limit = seconds;
  [[maybe_unused]] static const int registered = std::atexit([] {
    if (is_running) on_graphviz_crash();
  });
  exporter::watch_graphviz(watch);
}

}  // namespace onnxlens::cli
