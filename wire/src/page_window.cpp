#include <algorithm>
#include <onnxlens/wire/page_window.hpp>

namespace onnxlens::wire {

void PageWindow::move_to(const Bytes& bytes, ByteSpan part) {
  const ByteSpan mapping = bytes.mapping();
  if (part.empty() || mapping.empty()) return;
  const auto begin = static_cast<std::size_t>(part.data() - mapping.data());
  const std::size_t end = begin + part.size();
  const bool same_file = mapping.data() == file_.span().data();
  if (!same_file || std::max(end, end_) - std::min(begin, begin_) > reach) {
    release();
    if (!same_file) file_ = bytes.slice(mapping);
    begin_ = end_ = begin;
  }
  begin_ = std::min(begin, begin_);
  end_ = std::max(end, end_);
}

void PageWindow::release() { file_.done_with(file_.span().subspan(begin_, end_ - begin_)); }

}  // namespace onnxlens::wire
