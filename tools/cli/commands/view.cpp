#include <onnxlens/export/page_server.hpp>
#include <onnxlens/schema/own_files.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/os.hpp>
#include <set>

#include "../page_flags.hpp"

namespace onnxlens::cli {
namespace {

using wire::file_state;

Status open_in_browser(const std::string& address) {
  if (setting("BROWSER").empty() && setting("DISPLAY").empty() && setting("WAYLAND_DISPLAY").empty())
    return Error{ErrorKind::io, "there is no display to open a browser on; over SSH, use --port and forward that port"};
  const Status started = wire::os::start_detached(setting("BROWSER", "xdg-open"), address);
  return started ? started : Error{ErrorKind::io, concat(started.error().cause, "; BROWSER names another")};
}

/// The external data files of a model, each followed by a NUL. Each is looked at four times a second, hence the limit.
std::string data_file_list(const schema::Model& model) {
  constexpr std::size_t most_files = 4096;
  std::set<std::string_view> seen;
  std::string list;
  for (const TensorId id : model.tensors()) {
    const schema::Tensor tensor = model.tensor(id);
    if (tensor.storage != schema::Storage::external || !seen.insert(tensor.external.location).second) continue;
    append(list, schema::data_file_path(model, tensor.external.location), '\0');
    if (seen.size() == most_files) break;
  }
  return list;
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

  /// A file may be half written or shrink while it is read. A child process reads it, so that the server lives on.
  /// `text` becomes what `job` writes to its file.
  Exit in_child(std::string& text, const std::function<Exit(const wire::File&)>& job) const {
    const Result<wire::File> scratch = wire::File::in_memory();
    if (!scratch) return Console{}.fail(scratch.error());
    const wire::os::ExitCode code =
        wire::os::run_in_child([&] { return static_cast<int>(reporting_no_memory([&] { return job(*scratch); })); });
    if (!code) return Console{}.fail({ErrorKind::io, "the process that makes the page failed"}, path_);
    if (*code != 0) return static_cast<Exit>(*code);
    const Result<wire::Bytes> written = scratch->map();
    if (!written) return Console{}.fail(written.error());
    text = written->text();
    return Exit::done;
  }

  Exit find_data_files() {
    if (file_state(path_).empty() || page_.models.no_external()) return Exit::done;  // A pipe can be read only once.
    return in_child(data_files_, [&](const wire::File& scratch) {
      return page_.models.with(path_, [&](const schema::Model& model, const std::string&, Console&) -> Result<Exit> {
        if (const Status written = scratch.write(data_file_list(model)); !written) return written.error();
        return Exit::done;
      });
    });
  }

  /// Of the model, its data files and the profile. Empty while the model is missing.
  [[nodiscard]] std::string files_state() const {
    std::string state = file_state(path_);
    for (std::size_t at = 0; !state.empty() && at < data_files_.size(); at = data_files_.find('\0', at) + 1)
      append(state, ' ', file_state(&data_files_[at]));
    return state.empty() ? state : concat(state, ' ', file_state(page_.profile.path()));
  }

  /// It notes the state of the files before it reads them, so that no later change is missed.
  Exit publish(exporter::PageServer& server) {
    const Exit found = find_data_files();
    shown_ = files_state();
    if (found != Exit::done) return found;
    // A profile from a pipe cannot be read again.
    const Exit loaded = file_state(page_.profile.path()).empty() ? Exit::done : page_.profile.load();
    if (loaded != Exit::done) return loaded;
    const std::string version = concat(wire::table_seed(), '-', ++pages_, '-', file_state(path_));
    std::string page;
    const Exit made = in_child(page, [&](const wire::File& scratch) {
      return page_.with_page(path_, version, [&](const std::string& text, Console& console) {
        const Status written = scratch.write(text);
        return written ? Exit::done : console.fail(written.error());
      });
    });
    if (made == Exit::done) server.publish(page, version);
    return made;
  }

  [[nodiscard]] Exit serve() {
    Result<exporter::PageServer> server =
        exporter::PageServer::listen(host_.empty() ? "127.0.0.1" : host_, static_cast<std::uint16_t>(port_));
    if (!server) return Console{}.fail(server.error());
    if (const Exit first = publish(*server); first != Exit::done) return first;
    if (const Exit announced = announce(server->url()); announced != Exit::done) return announced;
    wire::os::ignore_closed_pipes();  // A browser may leave in the middle of an answer.
    for (std::string seen = shown_;;) {
      if (const Status served = server->serve(250); !served) return Console{}.fail(served.error());
      // A file is read once it looks the same twice, so seldom while it is being written.
      const std::string last = std::exchange(seen, files_state());
      if (seen != last || seen == shown_ || seen.empty()) continue;
      Console{}.note(publish(*server) == Exit::done ? "changed" : "the page stays as it was", path_);
    }
  }

  std::string path_;
  std::string host_;
  std::uint32_t port_ = no_port;
  bool no_browser_ = false;
  PageFlags page_;
  std::string data_files_;  ///< As `data_file_list` gives them.
  std::string shown_;       ///< The `files_state` when they were last read.
  std::uint64_t pages_ = 0;
};

}  // namespace

extern const CommandEntry view_command{"view", "Explore a model in the browser", "onnxlens view model.onnx",
                                       make_command<View>};

}  // namespace onnxlens::cli
