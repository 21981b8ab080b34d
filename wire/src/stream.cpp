#include <algorithm>
#include <cstring>
#include <limits>
#include <onnxlens/wire/checked.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/stream.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "spool.hpp"

namespace onnxlens::wire {
namespace {

/// The bytes of a stream that have been read but not yet used.
class Window {
 public:
  explicit Window(const ByteSource& source) : source_(source) {}

  [[nodiscard]] ByteSpan bytes() const { return std::span{buffer_}.subspan(begin_, end_ - begin_); }
  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] bool ended() const { return ended_; }

  void drop(std::size_t count) {
    begin_ += count;
    offset_ += count;
  }

  /// Reads until there are `wanted` bytes, or the stream ends.
  Status fill(std::size_t wanted) {
    if (size() >= wanted || ended_) return done;
    std::memmove(buffer_.data(), buffer_.data() + begin_, size());
    end_ -= std::exchange(begin_, 0);
    // A short stream never pays for a large buffer.
    if (offset_ >= buffer_.size() && buffer_.size() < largest_read) buffer_.resize(largest_read);
    if (wanted > buffer_.size()) buffer_.resize(wanted);
    while (end_ < wanted && !ended_) {
      const Result<std::size_t> count = source_(std::span{buffer_}.subspan(end_));
      if (!count) return count.error();
      end_ += *count;
      ended_ = *count == 0;
    }
    return done;
  }

 private:
  static constexpr std::size_t largest_read = 256 << 10;

  const ByteSource& source_;
  std::vector<std::byte> buffer_ = std::vector<std::byte>(8 << 10);
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t offset_ = 0;
  bool ended_ = false;
};

/// Follows a stream into each message that is large enough to hold a large payload.
class StreamWalker {
 public:
  StreamWalker(const ByteSource& source, const MessageType& type, const StreamOptions& options,
               const StreamLimits& limits)
      : window_(source), spool_(options.memory), options_(options), limits_(limits), levels_{{&type, unbounded}} {}

  Result<Streamed> run() {
    note(window_.fill(stream_head));
    while (going() && has_more()) read_field();
    if (!failure_) note(spool_.append(window_.bytes()));
    if (failure_) return *failure_;
    Result<Bytes> bytes = spool_.finish();
    if (!bytes) return bytes.error();
    if (refusal_) return Streamed{*bytes, *refusal_};
    return Streamed{*bytes, faulty_ ? validate(bytes->span(), *levels_.front().type, limits_.max_depth) : done};
  }

 private:
  static constexpr std::uint64_t unbounded = std::numeric_limits<std::uint64_t>::max();
  static constexpr std::uint64_t loose_share = 128;

  /// A message that has begun. Counting down needs no offset, which a claimed length could overflow.
  struct Level {
    const MessageType* type;
    std::uint64_t room;
  };

  [[nodiscard]] bool going() const { return !faulty_ && !refusal_ && !failure_ && !cut_; }

  void note(const Status& status) {
    if (!status) failure_ = status.error();
  }

  bool has_more() {
    if (window_.size() == 0) note(window_.fill(1));
    return window_.size() > 0;
  }

  void read_field() {
    while (levels_.back().room == 0) levels_.pop_back();
    const std::uint64_t room = levels_.back().room;
    Reader reader{window_.bytes().first(std::min<std::uint64_t>(window_.size(), room))};
    if (reader.next()) {
      const std::size_t length = type_of(reader.tag()) == WireType::length ? reader.bytes().size() : 0;
      take_field(reader.tag(), reader.field().size() - length, length);
    } else if (reader.fault() == Fault::cut_payload) {
      take_field(reader.tag(), reader.field().size() - reader.cut_payload().size(), reader.uint64());
    } else if (reader.fault() == Fault::cut_header && window_.size() < room) {
      widen();
    } else {
      faulty_ = true;
    }
  }

  /// Gets the rest of a header or a group. Doubling keeps the repeated scans of a group linear.
  void widen() {
    cut_ = window_.ended();
    if (!cut_) limit(window_.size(), limits_.max_bytes / loose_share, "in one group of unknown fields");
    if (going()) note(window_.fill(2 * window_.size()));
  }

  void take_field(Tag tag, std::size_t header, std::uint64_t length) {
    Level& level = levels_.back();
    const bool outermost = levels_.size() == 1;
    faulty_ = !outermost && length > level.room - header;
    if (faulty_) return;
    if (!outermost) level.room -= header + length;

    const FieldType* const field = outermost || options_.is_large(length) ? level.type->find(tag) : nullptr;
    if (field != nullptr && field->message != nullptr && !field->whole) {
      faulty_ = levels_.size() > limits_.max_depth;
      levels_.push_back({field->message, length});
      keep(header, false);
    } else if (field != nullptr && field->is_payload() && options_.is_large(length)) {
      keep(header, false);
      pass_payload(length);
    } else {
      keep(saturating_add(header, length), outermost);
    }
  }

  /// Calls `use` with the next `count` bytes, a piece at a time.
  template <class Use>
  void for_each_piece(std::uint64_t count, Use use) {
    while (count > 0 && going() && has_more()) {
      const ByteSpan piece = window_.bytes().first(std::min<std::uint64_t>(window_.size(), count));
      use(piece);
      window_.drop(piece.size());
      count -= piece.size();
    }
  }

  void keep(std::uint64_t count, bool loose) {
    for_each_piece(count, [&](ByteSpan piece) {
      note(spool_.append(piece));
      limit(kept_ += piece.size(), limits_.max_bytes, "besides its large weights");
      if (loose) limit(loose_ += piece.size(), limits_.max_bytes / loose_share, "of text or unknown fields");
    });
  }

  void pass_payload(std::uint64_t length) {
    for_each_piece(length, [&](ByteSpan piece) {
      const std::uint64_t head = stream_head - std::min<std::uint64_t>(window_.offset(), stream_head);
      const std::size_t kept = options_.keep_payloads ? piece.size() : std::min<std::uint64_t>(piece.size(), head);
      note(spool_.append(piece.first(kept)));
      spool_.append_hole(piece.size() - kept);
    });
  }

  void limit(std::uint64_t bytes, std::uint64_t most, const char* what) {
    if (bytes <= most) return;
    refusal_ = Error{.kind = ErrorKind::limit,
                     .cause = concat("holds more than ", most, " bytes ", what, ", too much for a pipe"),
                     .detail = "save it to a file, or raise the limit with --max-piped"};
  }

  Window window_;
  Spool spool_;
  const StreamOptions& options_;
  const StreamLimits& limits_;
  std::vector<Level> levels_;
  std::uint64_t kept_ = 0;
  std::uint64_t loose_ = 0;
  bool faulty_ = false;
  bool cut_ = false;
  std::optional<Error> refusal_;
  std::optional<Error> failure_;
};

}  // namespace

Status fill_to(std::string& text, std::uint64_t size, const ByteSource& source) {
  constexpr std::uint64_t step = 1 << 16;
  while (text.size() < size) {
    const std::size_t filled = text.size();
    text.resize(std::min(size, filled + step));
    const Result<std::size_t> count = source(std::as_writable_bytes(std::span{text}).subspan(filled));
    if (!count) return count.error();
    text.resize(filled + *count);
    if (*count == 0) break;
  }
  return done;
}

Result<Streamed> read_stream(const ByteSource& source, const MessageType& type, const StreamOptions& options,
                             const StreamLimits& limits) {
  return StreamWalker{source, type, options, limits}.run();
}

}  // namespace onnxlens::wire
