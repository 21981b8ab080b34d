#include <onnxlens/schema/external.hpp>
#include <onnxlens/schema/own_files.hpp>
#include <onnxlens/wire/checked.hpp>
#include <utility>
#include <vector>

namespace onnxlens::schema {
namespace {

/// Why a location may not be followed, judged by its text; empty if it may.
std::string_view location_fault(std::string_view location) {
  location = plain_location(location);
  if (location.empty()) return "has no name";
  if (location.find('\0') != std::string_view::npos) return "has a NUL in its name";
  if (location.starts_with('/')) return "is not a relative path";
  if (location.starts_with('.') || location.find("/.") != std::string_view::npos) {
    return "has a part that starts with a dot, which may lead out of the model's folder or to a hidden file";
  }
  return {};
}

Error about(std::string_view location, Error error) {
  error.cause = "external data " + std::string{location} + ": " + error.cause;
  return error;
}

}  // namespace

ExternalFiles::ExternalFiles(std::string model_path, const OpenOptions& options)
    : model_path_(std::move(model_path)), options_(options) {}

std::string ExternalFiles::folder() const {
  return options_.data_dir.empty() && !model_path_.empty() ? wire::folder_of(model_path_) : options_.data_dir;
}

Result<wire::File> ExternalFiles::open(std::string_view location) const {
  if (const std::string_view fault = location_fault(location); !fault.empty())
    return Error{ErrorKind::refused, std::string{fault}};
  if (!options_.external_data) return Error{ErrorKind::usage, "not read, because of --no-external"};
  if (folder().empty()) {
    return Error{ErrorKind::usage, "not read, because a pipe or buffer has no folder; name one with --data-dir"};
  }
  const Result<std::string> start = wire::real_path(folder());
  if (!start) return start.error();
  std::vector<std::string> allowed{*start};
  if (const Result<std::string> model = wire::real_path(model_path_)) allowed.push_back(wire::folder_of(*model));
  return wire::File::open_under(*start + "/" + std::string{location}, allowed);
}

ExternalFiles::Entry& ExternalFiles::entry(std::string_view location) const {
  if (const auto found = entries_.find(location); found != entries_.end()) return found->second;
  const Result<wire::File> file = open(location);
  Entry added{file ? Result<std::uint64_t>{file->size()} : about(location, file.error())};
  return entries_.emplace(location, std::move(added)).first->second;
}

Result<std::uint64_t> ExternalFiles::size(std::string_view location) const {
  const std::lock_guard lock{mutex_};
  return entry(location).size;
}

Result<std::uint64_t> ExternalFiles::length(const ExternalRange& range) const {
  if (range.malformed) return about(range.location, {ErrorKind::malformed, "its offset or length is not a number"});
  const Result<std::uint64_t> total = size(range.location);
  if (!total) return total.error();
  if (wire::fits(range.offset, range.length.value_or(0), *total)) return range.length.value_or(*total - range.offset);
  return about(range.location,
               {.kind = ErrorKind::truncated,
                .cause = "too short",
                .detail = "needs " + std::to_string(range.length.value_or(0)) + " bytes from offset " +
                          std::to_string(range.offset) + ", has " + std::to_string(*total) + " in all"});
}

Result<wire::Bytes> ExternalFiles::bytes(const ExternalRange& range) const {
  const Result<std::uint64_t> wanted = length(range);
  if (!wanted) return wanted.error();
  const std::lock_guard lock{mutex_};
  Entry& known = entry(range.location);
  if (!known.bytes) {
    const Result<wire::File> file = open(range.location);
    if (!file) return about(range.location, file.error());
    Result<wire::Bytes> whole = options_.map ? file->map() : file->read_all();
    if (!whole) return about(range.location, whole.error());
    if (whole->size() != *known.size) return about(range.location, {ErrorKind::io, "changed while it was being read"});
    known.bytes = *std::move(whole);
  }
  return known.bytes->slice(known.bytes->span().subspan(range.offset, *wanted));
}

}  // namespace onnxlens::schema
