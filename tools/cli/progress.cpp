#include "progress.hpp"

#include <unistd.h>

#include <cstdio>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/concat.hpp>

namespace onnxlens::cli {

ProgressBar::~ProgressBar() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

std::function<void(std::uint64_t, std::uint64_t)> ProgressBar::callback() {
  if (::isatty(STDERR_FILENO) == 0) return {};
  return [this](std::uint64_t done, std::uint64_t total) { show(done, total); };
}

void ProgressBar::show(std::uint64_t done, std::uint64_t total) {
  if (Clock::now() < next_ || total == 0) return;
  next_ = Clock::now() + std::chrono::milliseconds{100};
  shown_ = true;
  constexpr std::size_t width = 30;
  const std::string bar = exporter::share_bar(static_cast<double>(done) / static_cast<double>(total), width);
  const std::string line = concat("\r[", bar, std::string(width - exporter::display_width(bar), ' '), "] ",
                                  exporter::short_bytes(done), " of ", exporter::short_bytes(total), "\x1b[K");
  std::fputs(line.c_str(), stderr);
}

}  // namespace onnxlens::cli
