#include <array>
#include <onnxlens/wire/reader.hpp>

namespace onnxlens::wire {
namespace {

constexpr std::ptrdiff_t max_tag_size = 5;
constexpr std::size_t max_group_depth = 100;

Fault varint_fault(const std::byte* at, const std::byte* end) {
  return static_cast<std::size_t>(end - at) < max_varint_size ? Fault::cut_header : Fault::long_varint;
}

}  // namespace

[[gnu::flatten]] Reader Reader::read_any(const std::byte* start, const std::byte* end) {
  Reader reader{{start, end}};
  reader.start_ = start;
  reader.fault_ = reader.read_header();
  if (!reader.failed()) {
    reader.fault_ = type_of(reader.tag_) == WireType::group_start ? reader.skip_group() : reader.read_scalar();
  }
  if (reader.failed()) reader.next_ = end;
  return reader;
}

Fault Reader::read_header() {
  std::uint64_t tag = 0;
  const std::byte* const after = read_varint(next_, end_, tag);
  if (after == nullptr) return varint_fault(next_, end_);
  if (after - next_ > max_tag_size || number_of(static_cast<Tag>(tag)) == 0) return Fault::bad_tag;
  tag_ = static_cast<Tag>(tag);
  next_ = after;
  return Fault::none;
}

Fault Reader::read_scalar() {
  const WireType type = type_of(tag_);
  if (type == WireType::fixed32 || type == WireType::fixed64) {
    const std::size_t size = type == WireType::fixed32 ? 4 : 8;
    if (static_cast<std::size_t>(end_ - next_) < size) return Fault::cut_header;
    value_ = 0;
    std::memcpy(&value_, next_, size);
    next_ += size;
    return Fault::none;
  }
  if (type == WireType::group_end) return Fault::bad_group;
  if (type != WireType::varint && type != WireType::length) return Fault::bad_tag;
  const std::byte* const after = read_varint(next_, end_, value_);
  if (after == nullptr) return varint_fault(next_, end_);
  next_ = after;
  if (type == WireType::length) {
    if (value_ > static_cast<std::uint64_t>(end_ - next_)) return Fault::cut_payload;
    next_ += value_;
  }
  return Fault::none;
}

[[gnu::noinline]] Fault Reader::skip_group() {
  std::array<std::uint32_t, max_group_depth> open{number_of(tag_)};
  Reader inner{{next_, end_}};
  for (std::size_t depth = 1; depth > 0;) {
    if (const Fault fault = inner.read_header(); fault != Fault::none) return fault;
    if (type_of(inner.tag_) == WireType::group_start) {
      if (depth == max_group_depth) return Fault::deep_group;
      open[depth++] = number_of(inner.tag_);
    } else if (type_of(inner.tag_) == WireType::group_end) {
      if (open[--depth] != number_of(inner.tag_)) return Fault::bad_group;
    } else if (const Fault fault = inner.read_scalar(); fault != Fault::none) {
      return fault == Fault::cut_payload ? Fault::cut_header : fault;
    }
  }
  next_ = inner.next_;
  return Fault::none;
}

ByteSpan Reader::cut_payload() const {
  std::uint64_t unused = 0;
  return {read_varint(read_varint(start_, end_, unused), end_, unused), end_};
}

}  // namespace onnxlens::wire
