#pragma once

#include <cstddef>
#include <onnxlens/wire/bytes.hpp>

namespace onnxlens::wire {

/// One reader's share of a mapped file in memory. It gives back the pages that the reader has left behind.
class PageWindow {
 public:
  /// The most that a window spans. One fault maps the pages around it too, up to a huge page of this size.
  static constexpr std::size_t reach = 2 << 20;

  PageWindow() = default;
  PageWindow(const PageWindow&) = delete;
  PageWindow& operator=(const PageWindow&) = delete;
  ~PageWindow() { release(); }

  /// Says that the reader is at `part`, which lies in `bytes`.
  void move_to(const Bytes& bytes, ByteSpan part);

 private:
  void release();

  Bytes file_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace onnxlens::wire
