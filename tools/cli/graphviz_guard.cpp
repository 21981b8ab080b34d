#include "graphviz_guard.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <onnxlens/export/layout.hpp>

#include "console.hpp"
#include "signals.hpp"

namespace onnxlens::cli {
namespace {

constexpr std::array guarded_signals{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGALRM};

// The handlers are in place only while Graphviz runs, so that they never blame it for a fault of ours.
constinit std::array<struct sigaction, guarded_signals.size()> usual_actions{};
constinit std::array<char, 1 << 16> handler_stack{};  // The fault may be a stack overflow.
constinit std::array<char, 1024> subject{};
constinit std::atomic<bool> is_running{false};
constinit unsigned time_limit = 0;

void on_graphviz_fault(int signal) {
  end_from_handler(subject.data(), signal == SIGALRM
                                       ? "Graphviz did not finish the layout in time; try another --detail or raise "
                                         "--layout-timeout"
                                       : "Graphviz crashed during the layout; try another --detail or --direction");
}

void watch(bool running) {
  is_running = running;
  struct sigaction guard {};
  guard.sa_handler = on_graphviz_fault;
  guard.sa_flags = SA_ONSTACK;
  ::alarm(running ? time_limit : 0);
  for (std::size_t at = 0; at < guarded_signals.size(); ++at)
    ::sigaction(guarded_signals[at], running ? &guard : &usual_actions[at], running ? &usual_actions[at] : nullptr);
}

}  // namespace

void guard_graphviz(std::string_view path, unsigned seconds) {
  subject[subject_of_message(path).copy(subject.data(), subject.size() - 1)] = '\0';
  time_limit = seconds;
  const stack_t stack{.ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
  ::sigaltstack(&stack, nullptr);
  static_cast<void>(std::atexit([] {
    if (is_running) on_graphviz_fault(SIGABRT);
  }));
  exporter::watch_graphviz(watch);
}

}  // namespace onnxlens::cli
