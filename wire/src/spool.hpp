#pragma once

#include <cstdint>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/file.hpp>
#include <optional>
#include <string>
#include <vector>

namespace onnxlens::wire {

/// Collects bytes and holes into a sparse file: in memory while it is small, else on disk.
class Spool {
 public:
  explicit Spool(std::uint64_t memory) : memory_(memory) {}

  Status append(ByteSpan bytes);
  void append_hole(std::uint64_t length) { size_ += length; }
  Result<Bytes> finish();

 private:
  struct Run {
    std::uint64_t offset;
    std::size_t size;
  };

  Status write_runs();

  std::uint64_t memory_;
  std::uint64_t size_ = 0;
  std::string waiting_;  // The bytes of `runs_`, without the holes between them.
  std::vector<Run> runs_;
  std::optional<File> file_;
};

}  // namespace onnxlens::wire
