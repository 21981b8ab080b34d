// Mappings, and the hints on how they will be read.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <onnxlens/wire/copy_hints.hpp>
#include <onnxlens/wire/file.hpp>
#include <onnxlens/wire/page_window.hpp>

#include "system.hpp"

namespace onnxlens::wire {
namespace {

void advise(ByteSpan part, int advice) {
  static const auto page = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
  const std::uintptr_t before = reinterpret_cast<std::uintptr_t>(part.data()) % page;
  ::madvise(const_cast<std::byte*>(part.data() - before), before + part.size(), advice);
}

}  // namespace

Result<Bytes> File::map() const {
  const std::size_t length = size();
  if (length == 0) return Bytes{};
  void* const start = ::mmap(nullptr, length, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (start == MAP_FAILED) return system_error("map into memory");  // NOLINT(performance-no-int-to-ptr)
  const ByteSpan span{static_cast<const std::byte*>(start), length};
  // Read-ahead would fetch the weights that a reader steps over.
  advise(span, MADV_RANDOM);
  return Bytes{span, std::shared_ptr<void>{start, [length](void* mapping) { ::munmap(mapping, length); }}, true};
}

void Bytes::will_read(ByteSpan part) const {
  if (!mapping_.empty()) advise(part, MADV_WILLNEED);
}

void Bytes::will_scan() const {
  if (mapping_.empty()) return;
  advise(span_, MADV_SEQUENTIAL);
  // Read in huge pages, a cold file comes three times as fast.
  if (mapping_.size() > PageWindow::reach) advise(span_, MADV_HUGEPAGE);
}

void Bytes::will_jump_to(const std::byte* at) const {
  // A fault maps a whole folio of the page cache, but never across the border of a memory area. Any
  // flag that its neighbours lack makes this page an area of its own.
  if (!mapping_.empty() && at < span_.data() + span_.size()) advise({at, 1}, MADV_DONTDUMP);
}

void Bytes::done_with(ByteSpan part) const {
  if (mapping_.empty() || part.empty()) return;
  constexpr std::size_t reach = PageWindow::reach;
  const auto first = static_cast<std::size_t>(part.data() - mapping_.data());
  const std::size_t end = std::min((first + part.size() + reach - 1) / reach * reach, mapping_.size());
  advise(mapping_.first(end).subspan(first / reach * reach), MADV_DONTNEED);
}

void prefer_huge_pages(ByteSpan memory) {
  constexpr std::size_t head = 256 << 10;
  constexpr std::size_t huge_page = 2 << 20;
  if (memory.size() >= 2 * huge_page) advise(memory.subspan(head), MADV_HUGEPAGE);
}

void will_copy([[maybe_unused]] ByteSpan part) {
#ifdef MADV_POPULATE_READ
  advise(part, MADV_POPULATE_READ);
#endif
}

}  // namespace onnxlens::wire
