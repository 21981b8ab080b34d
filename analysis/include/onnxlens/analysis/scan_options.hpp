#pragma once

#include <cstdint>
#include <functional>

namespace onnxlens::analysis {

/// How a job reads the elements of many tensors. No result depends on it.
struct ScanOptions {
  std::uint32_t threads = 0;  ///< 0 takes the cores that there are, up to eight.
  /// Called now and then on the caller's thread, with the bytes read so far and in all.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress{};
};

}  // namespace onnxlens::analysis
