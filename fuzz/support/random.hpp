#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <onnxlens/wire/hash.hpp>
#include <string_view>

namespace onnxlens::fuzz {

/// The same seed gives the same choices, on every platform.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}
  explicit Random(std::string_view bytes) : seed_(wire::hash_text(0, bytes)) {}

  std::uint64_t bits() { return wire::hash_mix(wire::hash_mix(seed_, ++count_), seed_); }
  std::size_t below(std::size_t end) { return bits() % end; }
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(below(static_cast<std::size_t>(most - least + 1)));
  }
  bool percent(std::size_t chance) { return below(100) < chance; }

  template <class Range>
  decltype(auto) among(Range&& items) {
    return items[below(std::size(items))];
  }
  template <class T>
  T one_of(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

 private:
  std::uint64_t seed_;
  std::uint64_t count_ = 0;
};

}  // namespace onnxlens::fuzz
