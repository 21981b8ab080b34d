#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

namespace onnxlens::cli {

/// A bar on standard error, if that is a terminal and the work takes long. It leaves no trace.
class ProgressBar {
 public:
  enum class Unit : std::uint8_t { bytes, models };

  explicit ProgressBar(Unit unit = Unit::bytes) : unit_(unit) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Takes the amount done and the total. It is empty if there is no terminal.
  std::function<void(std::uint64_t, std::uint64_t)> callback();

 private:
  using Clock = std::chrono::steady_clock;

  void show(std::uint64_t done, std::uint64_t total);

  Unit unit_;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds{300};
  bool shown_ = false;
};

}  // namespace onnxlens::cli
