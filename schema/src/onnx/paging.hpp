#pragma once

#include <algorithm>
#include <cstddef>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/page_window.hpp>

namespace onnxlens::schema::onnx {

/// Tells the system how a scan moves through a mapped file, so that it reads ahead where the fields
/// are dense and keeps the weights between them out of memory.
class PagingHints {
 public:
  /// A page that is fetched alone keeps the system from reading the 2 MB around it in one piece later. So a job
  /// that `reads_all` says so now.
  PagingHints(const wire::Bytes& file, bool reads_all) : file_(file) {
    if (reads_all) {
      file.will_scan();
      until_ = file.span().data() + file.size();
    } else if (file.size() > 0) {
      read_ahead(file.span().data());
    }
  }

  /// Call it when the field's header has been read, and nothing after that.
  void reached(wire::ByteSpan field) {
    if (field.size() >= sparse_field) [[unlikely]] {
      dense_ = 0;
      return;
    }
    dense_ += field.size();
    if (dense_ >= trigger && field.data() >= until_) [[unlikely]]
      read_ahead(field.data());
  }

  /// The field will be read again, and so will what follows it.
  void keep_end_of(wire::ByteSpan field) {
    if (field.size() < long_jump || areas_left_ == 0) [[likely]]
      return;
    --areas_left_;
    file_.will_jump_to(field.data() + field.size());
  }

  /// Nothing reads the field's description from the file again.
  void leave(wire::ByteSpan field) {
    if (file_.size() > wire::PageWindow::reach) window_.move_to(file_, field.last(1));
  }

 private:
  /// A disk reads through a shorter field sooner than it answers another request.
  static constexpr std::size_t sparse_field = 128 << 10;
  static constexpr std::size_t long_jump = 256 << 10;
  static constexpr std::size_t trigger = 16 << 10;
  static constexpr std::size_t window = 512 << 10;

  /// The system's own read-ahead is the faster, with its larger pages, but it overshoots. So it gets the long runs.
  void read_ahead(const std::byte* from) {
    const auto left = static_cast<std::size_t>(file_.span().data() + file_.size() - from);
    const wire::ByteSpan ahead{from, std::min(std::max(window, dense_), left)};
    if (dense_ > window && areas_left_ > 0) {
      --areas_left_;
      file_.slice(ahead).will_scan();
    } else {
      file_.will_read(ahead);
    }
    until_ = ahead.data() + ahead.size();
  }

  const wire::Bytes& file_;
  wire::PageWindow window_;
  const std::byte* until_ = nullptr;
  std::size_t dense_ = 0;
  std::size_t areas_left_ = 2048;  // Each takes two of the 65,530 memory areas that a process may have.
};

}  // namespace onnxlens::schema::onnx
