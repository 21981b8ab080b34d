#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What simplifying a model achieved: `edit::simplify` counts it, and `export` reports it.
namespace onnxlens::analysis {

/// A count before and after. Nodes are counted in all graphs and functions.
struct Tally {
  std::string name;
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

struct PassCount {
  std::string_view name;
  std::uint64_t rewrites = 0;
};

struct Simplified {
  std::vector<PassCount> passes;  ///< Those that changed something.
  std::vector<Tally> operators;   ///< Those whose count changed, the largest fall first.
  Tally nodes{"nodes"};
  Tally initializers{"initializers"};
  Tally bytes{"bytes"};  ///< With external data.
};

}  // namespace onnxlens::analysis
