#pragma once

#include <cstdint>
#include <onnxlens/wire/file.hpp>

// Hints that speed up a large copy. The system may ignore them; the write reports any failure.
namespace onnxlens::wire {

/// Finds room on the disk for all that an empty file will hold, in one step. Its size stays 0.
void will_write(const File& file, std::uint64_t bytes);

/// Maps the pages of `part` at once. A write that meets an unmapped page has to start over.
void will_copy(ByteSpan part);

}  // namespace onnxlens::wire
