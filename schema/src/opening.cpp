#include "opening.hpp"

#include <onnxlens/wire/file.hpp>
#include <utility>

namespace onnxlens::schema {
namespace {

/// The folder of such a path is not one that the model came with.
bool names_a_descriptor(std::string_view path) {
  return path == "-" || path == "/dev/stdin" || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

}  // namespace

Result<Model> open_with(Readers readers, const std::string& path, const OpenOptions& options) {
  const Result<wire::File> file = path == "-" ? wire::File::standard_input() : wire::File::open(path);
  if (!file) return file.error();
  if (!options.data_dir.empty() && !wire::is_folder(options.data_dir))
    return Error{ErrorKind::io, "--data-dir names " + options.data_dir + ", which is not a folder"};
  if (!file->is_regular()) {
    if (file->is_terminal()) return Error{ErrorKind::usage, "is a terminal; name a model, or pipe one in"};
    file->enlarge_pipe();
    return readers.stream([&](std::span<std::byte> into) { return file->read(into); }, options);
  }
  Result<wire::Bytes> bytes = options.map ? file->map() : file->read_all();
  if (!bytes) return bytes.error();
  return readers.bytes(*std::move(bytes), options, names_a_descriptor(path) ? std::string{} : path);
}

}  // namespace onnxlens::schema
