#include "spool.hpp"

#include <utility>

namespace onnxlens::wire {
namespace {

/// A run between two holes also takes a page that it only partly fills, and one of page tables.
constexpr std::uint64_t run_overhead = 8 << 10;
constexpr std::uint64_t write_size = 256 << 10;

Error about_spool(Error error) {
  error.cause = "temporary file for a pipe: " + error.cause;
  error.detail = "TMPDIR names its folder";
  return error;
}

}  // namespace

Status Spool::append(ByteSpan bytes) {
  if (bytes.empty()) return done;
  if (file_ && bytes.size() >= write_size / 4) {  // Worth a write of its own, which saves a copy.
    const Status written = file_->write_at(std::exchange(size_, size_ + bytes.size()), as_text(bytes));
    return written ? written : about_spool(written.error());
  }
  if (runs_.empty() || runs_.back().offset + runs_.back().size != size_) runs_.push_back({size_, 0});
  runs_.back().size += bytes.size();
  waiting_ += as_text(bytes);
  size_ += bytes.size();
  if (waiting_.size() + runs_.size() * run_overhead <= (file_ ? write_size : memory_)) return done;
  if (!file_) {
    Result<File> file = File::temporary();
    if (!file) return about_spool(file.error());
    file_ = *std::move(file);
  }
  return write_runs();
}

Status Spool::write_runs() {
  std::string_view rest = waiting_;
  for (const Run& run : runs_) {
    const Status written = file_->write_at(run.offset, rest.substr(0, run.size));
    if (!written) return about_spool(written.error());
    rest.remove_prefix(run.size);
  }
  runs_.clear();
  waiting_.clear();
  return done;
}

Result<Bytes> Spool::finish() {
  if (!file_) {
    if (waiting_.size() == size_) return Bytes::owning(std::move(waiting_));
    Result<File> file = File::in_memory();
    if (!file) return file.error();
    file_ = *std::move(file);
  }
  if (const Status written = write_runs(); !written) return written.error();
  if (const Status resized = file_->resize(size_); !resized) return about_spool(resized.error());
  return file_->map();
}

}  // namespace onnxlens::wire
