#include <chrono>
#include <onnxlens/wire/hash.hpp>

namespace onnxlens::wire {

std::uint64_t table_seed() {
  // The clock and a randomised address: a file's author knows neither, and both are free to read.
  static const std::uint64_t seed =
      hash_mix(static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count()),
               reinterpret_cast<std::uintptr_t>(&seed));
  return seed;
}

}  // namespace onnxlens::wire
