#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <onnxlens/export/page_server.hpp>

#include "../page_flags.hpp"

namespace onnxlens::cli {
namespace {

std::string setting(const char* name, const char* otherwise = "") {
  const char* const value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

/// The browser outlives the command, so it must not hold the command's pipes open.
Status open_in_browser(std::string address) {
  if (setting("BROWSER").empty() && setting("DISPLAY").empty() && setting("WAYLAND_DISPLAY").empty())
    return Error{ErrorKind::io, "there is no display to open a browser on; over SSH, use --port and forward that port"};
  std::string program = setting("BROWSER", "xdg-open");
  const std::array<char*, 3> arguments{program.data(), address.data(), nullptr};
  posix_spawn_file_actions_t streams;
  ::posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  const int fault = ::posix_spawnp(nullptr, program.c_str(), &streams, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&streams);
  if (fault == 0) return done;
  return Error{ErrorKind::io, concat("cannot start ", program, ": ", std::strerror(fault), "; BROWSER names another")};
}

/// A new file that only this user can read. It stays, since the browser reads it later and on each reload.
Result<std::string> save_for_browser(const std::string& page) {
  constexpr std::string_view extension = ".html";
  std::string path = concat(setting("TMPDIR", "/tmp"), "/onnxlens-XXXXXX", extension);
  const int descriptor = ::mkostemps(path.data(), static_cast<int>(extension.size()), O_CLOEXEC);
  if (descriptor < 0) return Error{ErrorKind::io, concat("cannot create ", path, ": ", std::strerror(errno))};
  if (const Status written = wire::File{descriptor}.write(page); !written) return written.error();
  return wire::real_path(path);
}

/// Changes whenever the file is written or replaced. Empty for a pipe, and while the file is missing.
std::string file_state(const std::string& path) {
  struct stat file {};
  if (path == "-" || ::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
  return concat(file.st_ino, '-', file.st_size, '-', file.st_ctim.tv_sec, '-', file.st_ctim.tv_nsec);
}

class View final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.add("--port", "N", port_, "Serve the page and follow the model as it changes; 0 takes any free port",
              UINT16_MAX);
    flags.add("--host", "ADDRESS", host_, "Where to listen (127.0.0.1); whoever can reach it can read the page");
    flags.add("--no-browser", no_browser_, "Only print where the page is");
    page_.declare(flags);
  }

  Exit run() override {
    if (port_ == no_port && !host_.empty()) return Console{}.fail({ErrorKind::usage, "--host needs --port"});
    if (const Exit prepared = page_.prepare(path_); prepared != Exit::done) return prepared;
    if (port_ != no_port) return serve();
    return page_.with_page(path_, "", [&](const std::string& page, Console& console) {
      const Result<std::string> saved = save_for_browser(page);
      return saved ? announce(*saved) : console.fail(saved.error());
    });
  }

 private:
  static constexpr std::uint32_t no_port = UINT32_MAX;

  [[nodiscard]] Exit announce(const std::string& address) const {
    Console console;
    console.out().write(address, '\n');
    const Exit code = console.finish(Exit::done);
    if (const Status opened = no_browser_ ? Status{done} : open_in_browser(address); !opened)
      console.note(opened.error().message());
    return code;
  }

  /// A file may be half written or shrink while it is read. A child process reads it, so that the server lives on.
  Exit publish(exporter::PageServer& server, const std::string& state) const {
    const std::string version = concat(::getpid(), '-', state);
    const Result<wire::File> scratch = wire::File::in_memory();
    if (!scratch) return Console{}.fail(scratch.error());
    const pid_t child = ::fork();
    if (child == 0) {
      ::_exit(static_cast<int>(page_.with_page(path_, version, [&](const std::string& page, Console& console) {
        const Status written = scratch->write(page);
        return written ? Exit::done : console.fail(written.error());
      })));
    }
    int status = 0;
    if (child < 0 || ::waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
      return Console{}.fail({ErrorKind::io, "the process that makes the page failed"}, path_);
    if (WEXITSTATUS(status) != 0) return static_cast<Exit>(WEXITSTATUS(status));
    const Result<wire::Bytes> page = scratch->map();
    if (!page) return Console{}.fail(page.error());
    server.publish(page->text(), version);
    return Exit::done;
  }

  [[nodiscard]] Exit serve() const {
    Result<exporter::PageServer> server =
        exporter::PageServer::listen(host_.empty() ? "127.0.0.1" : host_, static_cast<std::uint16_t>(port_));
    if (!server) return Console{}.fail(server.error());
    std::string shown = file_state(path_);
    if (const Exit first = publish(*server, shown); first != Exit::done) return first;
    if (const Exit announced = announce(server->url()); announced != Exit::done) return announced;
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // A browser may leave in the middle of an answer.
    for (std::string seen = shown;;) {
      if (const Status served = server->serve(250); !served) return Console{}.fail(served.error());
      // A file is read once it looks the same twice, so seldom while it is being written.
      const std::string last = std::exchange(seen, file_state(path_));
      if (seen != last || seen == shown || seen.empty()) continue;
      shown = seen;
      Console{}.note(publish(*server, shown) == Exit::done ? "changed" : "the page stays as it was", path_);
    }
  }

  std::string path_;
  std::string host_;
  std::uint32_t port_ = no_port;
  bool no_browser_ = false;
  PageFlags page_;
};

}  // namespace

extern const CommandEntry view_command{"view", "Explore a model in the browser", "onnxlens view model.onnx",
                                       make_command<View>};

}  // namespace onnxlens::cli
