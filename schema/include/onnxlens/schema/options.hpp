#pragma once

#include <cstdint>
#include <onnxlens/wire/stream.hpp>
#include <string>

namespace onnxlens::schema {

/// Input beyond these is refused with `ErrorKind::limit`. Each has a flag of the same name.
struct Limits {
  std::uint32_t max_nesting = 100;       ///< Levels of messages, as in protobuf.
  std::uint32_t max_call_depth = 100;    ///< Functions that call functions.
  std::uint32_t max_nodes = 10'000'000;  ///< Also after functions are expanded.
  std::uint32_t max_rank = 64;
  std::uint32_t max_piped = 2048;  ///< MiB that are read from a pipe, besides large payloads.

  // Nested graphs and calls are followed by recursion, so the stack bounds these two.
  static constexpr std::uint32_t highest_nesting = 2000;
  static constexpr std::uint32_t highest_call_depth = 1000;
};

struct OpenOptions {
  Limits limits{};
  /// False copies the file into memory, for one that may change while it is open.
  bool map = true;
  /// Opens a file that was cut short, with the nodes and weights that are whole.
  bool partial = false;
  /// False reads no external data at all.
  bool external_data = true;
  /// The folder of the external data, in place of the model's own. A pipe or buffer has no other.
  std::string data_dir{};
  /// For a pipe. A job that reads no large weights should turn `keep_payloads` off.
  wire::StreamOptions stream{};
  /// For a job that will read most weights. A file that is not cached is then fetched in large parts from the start.
  bool read_ahead = false;
};

}  // namespace onnxlens::schema
