#include <onnxlens/export/page_server.hpp>
#include <onnxlens/wire/os.hpp>

#include "../live_page.hpp"

namespace onnxlens::cli {
namespace {

Status open_in_browser(const std::string& address) {
  if (setting("BROWSER").empty() && setting("DISPLAY").empty() && setting("WAYLAND_DISPLAY").empty())
    return Error{ErrorKind::io, "there is no display to open a browser on; over SSH, use --port and forward that port"};
  const Status started = wire::os::start_detached(setting("BROWSER", "xdg-open"), address);
  return started ? started : Error{ErrorKind::io, concat(started.error().cause, "; BROWSER names another")};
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
      // The file stays, since the browser reads it later and on each reload.
      const Result<std::string> saved = wire::save_temporary(page, ".html");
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

  [[nodiscard]] Exit serve() {
    Result<exporter::PageServer> server =
        exporter::PageServer::listen(host_.empty() ? "127.0.0.1" : host_, static_cast<std::uint16_t>(port_));
    if (!server) return Console{}.fail(server.error());
    LivePage live{path_, page_, *server};
    if (const Exit first = live.publish(); first != Exit::done) return first;
    if (const Exit announced = announce(server->url()); announced != Exit::done) return announced;
    return live.serve();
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
