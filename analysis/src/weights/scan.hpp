#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <onnxlens/analysis/scan_options.hpp>
#include <utility>
#include <vector>

#include "payload.hpp"

namespace onnxlens::analysis::weights {

/// One for each of the tensors that a job reads side by side.
using PageWindows = std::array<PageWindow, 2>;

/// A part of one job. Its size does not depend on the number of threads.
struct Piece {
  std::size_t job;
  Stretch stretch;
  std::uint64_t bytes;
};

/// Shares pieces among threads, and reports the progress of all calls together.
class Workers {
 public:
  Workers(const ScanOptions& options, std::uint64_t total_bytes) : options_(options), total_bytes_(total_bytes) {}
  void run(std::span<const Piece> pieces, const std::function<void(std::size_t piece, PageWindows&)>& work);

 private:
  const ScanOptions& options_;
  std::uint64_t total_bytes_;
  std::uint64_t done_bytes_ = 0;
};

/// Runs jobs over payloads on all cores. A `Job` has
///
///     const Payload& lead() const;                    // The payload whose numbers are cut into pieces.
///     std::uint64_t bytes_in_memory() const;
///     Partial measure(Stretch, PageWindows&) const;   // On any thread.
///     void collect(const Partial&);                   // On the caller's thread, in order.
template <class Job>
class Scan {
 public:
  explicit Scan(Workers& workers) : workers_(workers) {}

  void add(Job job) {
    const Payload& lead = job.lead();
    for_each_part({0, lead.count}, lead.piece_size(), [&](Stretch stretch) {
      pieces_.push_back({jobs_.size(), stretch, lead.part(stretch).size()});
    });
    bytes_in_memory_ += job.bytes_in_memory();
    jobs_.push_back(std::move(job));
    if (bytes_in_memory_ > most_bytes_in_memory || pieces_.size() > most_pieces) finish();
  }

  /// Runs the jobs that still wait.
  void finish() {
    using Partial = decltype(jobs_[0].measure({}, std::declval<PageWindows&>()));
    std::vector<Partial> partials(pieces_.size());
    workers_.run(pieces_, [&](std::size_t at, PageWindows& windows) {
      partials[at] = std::as_const(jobs_[pieces_[at].job]).measure(pieces_[at].stretch, windows);
    });
    for (std::size_t at = 0; at < pieces_.size(); ++at) jobs_[pieces_[at].job].collect(partials[at]);
    jobs_.clear();
    pieces_.clear();
    bytes_in_memory_ = 0;
  }

 private:
  static constexpr std::uint64_t most_bytes_in_memory = 8 << 20;
  static constexpr std::size_t most_pieces = 4096;

  Workers& workers_;
  std::vector<Job> jobs_;
  std::vector<Piece> pieces_;
  std::uint64_t bytes_in_memory_ = 0;
};

}  // namespace onnxlens::analysis::weights
