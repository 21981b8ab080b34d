#include "live_page.hpp"

#include <onnxlens/schema/own_files.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/os.hpp>
#include <set>

namespace onnxlens::cli {
namespace {

using wire::file_state;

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

}  // namespace

/// A file may be half written or shrink while it is read. A child process reads it, so that the server lives on.
/// `text` becomes what `job` writes to its file.
Exit LivePage::in_child(std::string& text, const std::function<Exit(const wire::File&)>& job) const {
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

Exit LivePage::find_data_files() {
  if (file_state(path_).empty() || page_.models.no_external()) return Exit::done;  // A pipe can be read only once.
  return in_child(data_files_, [&](const wire::File& scratch) {
    return page_.models.with(path_, [&](const schema::Model& model, const std::string&, Console&) -> Result<Exit> {
      if (const Status written = scratch.write(data_file_list(model)); !written) return written.error();
      return Exit::done;
    });
  });
}

/// Of the model, its data files and the profile. Empty while the model is missing.
std::string LivePage::files_state() const {
  std::string state = file_state(path_);
  for (std::size_t at = 0; !state.empty() && at < data_files_.size(); at = data_files_.find('\0', at) + 1)
    append(state, ' ', file_state(&data_files_[at]));
  return state.empty() ? state : concat(state, ' ', file_state(page_.profile.path()));
}

/// It notes the state of the files before it reads them, so that no later change is missed.
Exit LivePage::publish() {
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
  if (made == Exit::done) server_.publish(page, version);
  return made;
}

Exit LivePage::serve() {
  wire::os::ignore_closed_pipes();  // A browser may leave in the middle of an answer.
  for (std::string seen = shown_;;) {
    if (const Status served = server_.serve(250); !served) return Console{}.fail(served.error());
    // A file is read once it looks the same twice, so seldom while it is being written.
    const std::string last = std::exchange(seen, files_state());
    if (seen != last || seen == shown_ || seen.empty()) continue;
    Console{}.note(publish() == Exit::done ? "changed" : "the page stays as it was", path_);
  }
}

}  // namespace onnxlens::cli
