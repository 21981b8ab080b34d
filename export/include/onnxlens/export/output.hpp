#pragma once

#include <cstdint>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/file.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace onnxlens::exporter {

/// How text looks in a terminal. Each has the number of its ANSI code.
enum class Style : std::uint8_t { plain = 0, strong = 1, faint = 2, bad = 31, good = 32, warning = 33, note = 36 };

inline std::string in_color(Style style, std::string_view text) {
  return concat("\x1b[", static_cast<int>(style), 'm', text, "\x1b[0m");
}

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

  /// Text is plain unless this is called.
  void use_color() { colored_ = true; }
  [[nodiscard]] std::string styled(Style style, std::string_view text) const {
    return colored_ && style != Style::plain ? in_color(style, text) : std::string{text};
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
  bool colored_ = false;
};

}  // namespace onnxlens::exporter
