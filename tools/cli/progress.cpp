#include "progress.hpp"

#include <cstdio>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/concat.hpp>

#include "console.hpp"

namespace onnxlens::cli {

ProgressBar::~ProgressBar() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
  let_messages_clear_line(false);
}

std::function<void(std::uint64_t, std::uint64_t)> ProgressBar::callback() {
  if (!takes_escapes(wire::File::standard_error())) return {};
  let_messages_clear_line(true);
  return [this](std::uint64_t done, std::uint64_t total) { show(done, total); };
}

void ProgressBar::show(std::uint64_t done, std::uint64_t total) {
  using namespace exporter;
  if (Clock::now() < next_ || total == 0) return;
  next_ = Clock::now() + std::chrono::milliseconds{100};
  shown_ = true;
  constexpr std::size_t width = 30;
  const std::string bar = share_bar(static_cast<double>(done) / static_cast<double>(total), width);
  const std::string amount = unit_ == Unit::bytes ? concat(short_bytes(done), " of ", short_bytes(total))
                                                  : concat(with_commas(done), " of ", counted(total, "model"));
  std::fputs(concat("\r[", bar, std::string(width - display_width(bar), ' '), "] ", amount, "\x1b[K").c_str(), stderr);
}

}  // namespace onnxlens::cli
