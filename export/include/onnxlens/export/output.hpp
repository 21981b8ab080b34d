#pragma once

#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/file.hpp>
#include <string>
#include <utility>

namespace onnxlens::exporter {

/// Where a report or picture goes: a string, or in pieces a file.
class Output {
 public:
  Output() = default;
  explicit Output(const wire::File& file) : file_(&file) {}

  /// Takes text and numbers, as `concat` does.
  template <class... Parts>
  void write(const Parts&... parts) {
    append(buffer_, parts...);
    if (file_ != nullptr && buffer_.size() >= piece) drain();
  }

  /// Writes what is left. The result is the first failure, after which nothing more was written.
  Status flush() {
    if (file_ != nullptr) drain();
    return status_;
  }

  /// All that was written, if there is no file.
  std::string take() { return std::exchange(buffer_, {}); }

 private:
  static constexpr std::size_t piece = 1 << 16;

  void drain() {
    if (status_) status_ = file_->write(buffer_);
    buffer_.clear();
  }

  const wire::File* file_ = nullptr;
  std::string buffer_;
  Status status_ = done;
};

}  // namespace onnxlens::exporter
