// The calls to the operating system behind os.hpp.
#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>
#include <onnxlens/wire/os.hpp>
#include <vector>

namespace onnxlens::wire::os {
namespace {

constexpr std::array watched_signals{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGALRM};

constinit SignalHandlers signal_handlers{};
constinit Handler crash_handler = nullptr;
constinit Handler timeout_handler = nullptr;
constinit std::array<struct sigaction, watched_signals.size()> usual_actions{};
constinit std::array<char, 1 << 16> handler_stack{};  // A crash may be a stack overflow.

void on_stop_request(int signal) {
  signal_handlers.stop_request();
  // Dying of the signal itself tells a shell to stop its loop too.
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

/// The child never returns into its parent's code, not even by an exception.
pid_t start_child(const std::function<int()>& job) noexcept {
  const pid_t child = ::fork();
  if (child == 0) ::_exit(job());
  return child;
}

ExitCode wait_for(pid_t child) {
  int status = 0;
  if (child < 0 || ::waitpid(child, &status, 0) < 0 || !WIFEXITED(status)) return std::nullopt;
  return WEXITSTATUS(status);
}

template <class T>
bool send_number(const File& line, T number) {
  return ::send(line.descriptor(), &number, sizeof number, MSG_NOSIGNAL) == static_cast<ssize_t>(sizeof number);
}

template <class T>
std::optional<T> receive_number(const File& line) {
  T number{};
  if (::recv(line.descriptor(), &number, sizeof number, MSG_WAITALL) != static_cast<ssize_t>(sizeof number))
    return std::nullopt;
  return number;
}

/// A child that answers each job's number with its result, until its line is closed.
struct Worker {
  pid_t process;
  File line;
  std::size_t job = 0;
};

std::optional<Worker> start_worker(std::vector<Worker>& others, const std::function<int(std::size_t)>& job) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return std::nullopt;
  File ours{ends[0]};
  const File theirs{ends[1]};
  const pid_t process = start_child([&] {
    // A worker sees the end of its line only when no other holds a copy.
    others.clear();
    ours = File{-1};
    while (const std::optional<std::size_t> number = receive_number<std::size_t>(theirs))
      send_number(theirs, job(*number));
    return 0;
  });
  if (process < 0) return std::nullopt;
  return Worker{process, std::move(ours)};
}

std::vector<Worker>::iterator next_to_answer(std::vector<Worker>& workers) {
  std::vector<pollfd> lines;
  lines.reserve(workers.size());
  for (const Worker& worker : workers) lines.push_back({worker.line.descriptor(), POLLIN, 0});
  ::poll(lines.data(), lines.size(), -1);
  const auto ready = std::ranges::find_if(lines, [](const pollfd& line) { return line.revents != 0; });
  return workers.begin() + (ready == lines.end() ? 0 : ready - lines.begin());
}

}  // namespace

Result<void*> load_library(const char* path) {
  if (void* const library = ::dlopen(path, RTLD_LAZY)) return library;
  return Error{ErrorKind::io, ::dlerror()};
}

void* find_symbol(void* library, const char* name) { return ::dlsym(library, name); }

Result<SocketAddress> socket_address(const std::string& host, std::uint16_t port) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int fault = ::getaddrinfo(host.c_str(), concat(port).c_str(), &hints, &found); fault != 0)
    return Error{ErrorKind::io, ::gai_strerror(fault)};
  SocketAddress address{.is_ipv6 = found->ai_family == AF_INET6};
  static_assert(sizeof address.bytes >= sizeof(sockaddr_storage));
  std::memcpy(address.bytes.data(), found->ai_addr, found->ai_addrlen);
  ::freeaddrinfo(found);
  return address;
}

bool is_ip_address(const std::string& name) {
  in6_addr address{};
  return ::inet_pton(AF_INET, name.c_str(), &address) == 1 || ::inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

std::string machine_name() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

int process_id() { return ::getpid(); }

Status start_detached(std::string program, std::string argument) {
  const std::array<char*, 3> arguments{program.data(), argument.data(), nullptr};
  posix_spawn_file_actions_t streams;
  ::posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  const int fault = ::posix_spawnp(nullptr, program.c_str(), &streams, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&streams);
  if (fault == 0) return done;
  return Error{ErrorKind::io, concat("cannot start ", program, ": ", std::strerror(fault))};
}

ExitCode run_in_child(const std::function<int()>& job) { return wait_for(start_child(job)); }

void run_in_workers(std::size_t count, std::size_t workers, const std::function<int(std::size_t)>& job,
                    const std::function<void(std::size_t, ExitCode)>& finished) {
  std::vector<Worker> busy;
  std::size_t next = 0;
  const auto give_job = [&](Worker& worker) { send_number(worker.line, worker.job = next++); };
  while (next < count || !busy.empty()) {
    while (next < count && busy.size() < workers) {
      std::optional<Worker> started = start_worker(busy, job);
      if (!started) break;
      give_job(busy.emplace_back(*std::move(started)));
    }
    if (busy.empty()) {  // The system allows no more processes.
      finished(next, job(next));
      ++next;
      continue;
    }
    const auto worker = next_to_answer(busy);
    const std::size_t number = worker->job;
    ExitCode code = receive_number<int>(worker->line);
    if (code && next < count) {
      give_job(*worker);
    } else {
      const pid_t process = worker->process;
      busy.erase(worker);
      const ExitCode end = wait_for(process);
      if (!code && end != 0) code = end;
    }
    finished(number, code);
  }
}

void handle_signals(const SignalHandlers& handlers) {
  signal_handlers = handlers;
  static_cast<void>(std::signal(SIGBUS, [](int) { signal_handlers.lost_mapping(); }));
  static_cast<void>(std::signal(SIGPIPE, [](int) { signal_handlers.closed_pipe(); }));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What the caller ignores, as `nohup` does, stays ignored.
    if (std::signal(signal, on_stop_request) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

void ignore_closed_pipes() { static_cast<void>(std::signal(SIGPIPE, SIG_IGN)); }

void begin_watch(Handler on_crash, Handler on_timeout, unsigned seconds) {
  crash_handler = on_crash;
  timeout_handler = on_timeout;
  const stack_t stack{.ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction watch {};
  watch.sa_handler = [](int signal) { signal == SIGALRM ? timeout_handler() : crash_handler(); };
  watch.sa_flags = SA_ONSTACK;
  for (std::size_t at = 0; at < watched_signals.size(); ++at)
    ::sigaction(watched_signals[at], &watch, &usual_actions[at]);
  ::alarm(seconds);
}

void end_watch() {
  ::alarm(0);
  for (std::size_t at = 0; at < watched_signals.size(); ++at)
    ::sigaction(watched_signals[at], &usual_actions[at], nullptr);
}

void write_to_standard_error(std::string_view text) {
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
}

void wait_for_ever() {
  for (;;) ::pause();
}

}  // namespace onnxlens::wire::os
