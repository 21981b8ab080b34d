#pragma once

#include <cstdint>
#include <onnxlens/wire/error.hpp>
#include <string>
#include <string_view>
#include <vector>

// Layer times as a runtime measured them. The readers are in the target onnxlens::formats.
namespace onnxlens::schema {

enum class ProfileKind : std::uint8_t { openvino_counters, openvino_graph, onnx_runtime, tensorrt };

/// One layer as the runtime ran it.
struct ProfileRow {
  /// Two nodes, or tensors, with all that lies between them.
  struct Region {
    std::string first;  ///< Empty if the runtime made its name up.
    std::string last;
  };

  std::string name;
  std::string op{};      ///< In the runtime's words; may be empty.
  std::string kernel{};  ///< The implementation or execution provider; may be empty.
  double ms = 0;         ///< The mean over all runs.
  /// The nodes or tensors of the model that the row speaks of. None if the runtime made its name up.
  std::vector<std::string> parts{};
  std::vector<Region> regions{};
  bool inserted = false;  ///< A change of memory layout or a copy that the model does not have.
};

struct Profile {
  ProfileKind kind = ProfileKind::openvino_counters;
  std::uint64_t runs = 0;  ///< 0 if the file holds means without saying of how many runs.
  std::vector<ProfileRow> rows{};
};

/// Reads benchmark_app's counters (CSV or JSON), an OpenVINO execution graph, or a profile of ONNX
/// Runtime or trtexec. The kind is known from the content.
Result<Profile> read_profile(std::string_view contents);
/// The same for a file, or standard input for `-`.
Result<Profile> open_profile(const std::string& path);

}  // namespace onnxlens::schema
