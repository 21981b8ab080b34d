#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace onnxlens::wire {

namespace detail {

inline std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  __extension__ using Wide = unsigned __int128;
  const Wide product = static_cast<Wide>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

template <class T>
std::uint64_t load(const char* at) {
  T word;
  std::memcpy(&word, at, sizeof word);
  return word;
}

}  // namespace detail

/// Adds a number to a running hash. The order of additions matters.
inline std::uint64_t hash_mix(std::uint64_t hash, std::uint64_t word) {
  return detail::folded_product((hash * 0xd1342543de82ef95ULL + 0x2545f4914f6cdd1dULL) ^ word, 0x9e3779b97f4a7c15ULL);
}

/// Adds text to a running hash. The result is the same in every run.
inline std::uint64_t hash_text(std::uint64_t hash, std::string_view text) {
  const char* at = text.data();
  const std::size_t size = text.size();
  hash += size << 32;
  if (size >= 8) {
    const char* const last = at + size - 8;
    for (; at < last; at += 8) hash = hash_mix(hash, detail::load<std::uint64_t>(at));
    return hash_mix(hash, detail::load<std::uint64_t>(last));
  }
  if (size >= 4) {
    return hash_mix(hash, detail::load<std::uint32_t>(at) << 32 | detail::load<std::uint32_t>(at + size - 4));
  }
  std::uint64_t word = 0;
  for (const char c : text) word = word << 8 | static_cast<unsigned char>(c);
  return hash_mix(hash, word);
}

/// `a == b`, without a call for the short names that operators have.
inline bool same_text(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  const auto same_ends = [&]<class Word>(Word) {
    const auto same_at = [&](std::size_t at) { return detail::load<Word>(&a[at]) == detail::load<Word>(&b[at]); };
    return same_at(0) && same_at(size - sizeof(Word));
  };
  if (size < 2 || size > 16) return a == b;
  return size < 4 ? same_ends(std::uint16_t{}) : size < 8 ? same_ends(std::uint32_t{}) : same_ends(std::uint64_t{});
}

/// The start value for hash tables. It differs between runs, so that a file cannot hold names made
/// to collide; nothing that is printed may depend on it.
std::uint64_t table_seed();

/// For `std::unordered_map` keyed by text from a model.
struct TextHash {
  std::uint64_t seed = table_seed();
  std::size_t operator()(std::string_view text) const { return hash_text(seed, text); }
};

}  // namespace onnxlens::wire
