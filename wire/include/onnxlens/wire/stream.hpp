#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/message.hpp>
#include <span>

namespace onnxlens::wire {

/// Fills the start of a buffer and returns how many bytes it wrote; 0 means the end.
using ByteSource = std::function<Result<std::size_t>(std::span<std::byte>)>;

/// Adds to `text` until it is `size` long or the stream ends.
Status fill_to(std::string& text, std::uint64_t size, const ByteSource& source);

/// What is kept of a stream, and where.
struct StreamOptions {
  /// False steps over each `bulk` list of bytes or numbers that is longer than `large_payload`.
  bool keep_payloads = true;
  /// Never less than `small_payload`.
  std::uint64_t large_payload = 64 << 10;
  /// More than this goes to a file without a name in `$TMPDIR`.
  std::uint64_t memory = 8 << 20;

  [[nodiscard]] bool is_large(std::uint64_t length) const { return length > large_payload && length > small_payload; }
  [[nodiscard]] bool skips(std::uint64_t length) const { return !keep_payloads && is_large(length); }
};

struct StreamLimits {
  std::uint32_t max_depth;
  /// Of all but large payloads. The outermost message may use a 128th of it outside its inner
  /// messages, which ends a stream of text that happens to read as unknown fields.
  std::uint64_t max_bytes;
};

/// This much of the start of a stream is always kept, so that a wrong kind of file can be named.
inline constexpr std::size_t stream_head = 1024;

struct Streamed {
  /// Each byte at its offset in the stream. A payload that was stepped over is a hole, which takes
  /// no memory and reads as zeros.
  Bytes bytes;
  /// Why reading stopped before the end of the stream, if it did.
  Status status = done;
};

/// Reads one message, once and front to back. It stops at a fault in the levels that it must follow
/// to find the payloads, with the error that `validate` gives for the whole file. Other faults, and
/// a stream that is cut short, are left for whoever reads the result.
Result<Streamed> read_stream(const ByteSource& source, const MessageType& type, const StreamOptions& options,
                             const StreamLimits& limits);

}  // namespace onnxlens::wire
