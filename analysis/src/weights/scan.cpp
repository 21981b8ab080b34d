#include "scan.hpp"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>

namespace onnxlens::analysis::weights {

void Workers::run(std::span<const Piece> pieces, const std::function<void(std::size_t, PageWindows&)>& work) {
  // Eight cores use up the memory's bandwidth, and each holds a few megabytes of the file.
  constexpr std::uint32_t most_threads = 8;
  constexpr std::uint64_t bytes_worth_a_thread = 1 << 20;
  std::uint64_t bytes = 0;
  for (const Piece& piece : pieces) bytes += piece.bytes;
  std::uint64_t threads = bytes / bytes_worth_a_thread;
  if (threads > 1) {
    threads = std::min<std::uint64_t>(threads, options_.threads != 0
                                                   ? options_.threads
                                                   : std::min(std::thread::hardware_concurrency(), most_threads));
  }

  // A thread takes several pieces at a time, so that it seldom gives back pages that another reads.
  const std::size_t share = std::clamp<std::size_t>(pieces.size() / (4 * threads + 1), 1, 4);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::uint64_t> done = done_bytes_;
  const auto take_pieces = [&](bool reports) {
    PageWindows windows;
    for (std::size_t first = 0; (first = next.fetch_add(share)) < pieces.size();) {
      for (std::size_t at = first; at < std::min(first + share, pieces.size()); ++at) {
        work(at, windows);
        done += pieces[at].bytes;
      }
      if (reports && options_.progress) options_.progress(std::min(done.load(), total_bytes_), total_bytes_);
    }
  };
  std::vector<std::jthread> others;
  try {
    while (others.size() + 1 < threads) others.emplace_back(take_pieces, false);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work.
  }
  take_pieces(true);
  done_bytes_ += bytes;
}

}  // namespace onnxlens::analysis::weights
