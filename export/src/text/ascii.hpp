#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

// Nearly all text in a model is plain ASCII, which these recognise eight bytes at a time.
namespace onnxlens::exporter {

/// Whether each byte is printable ASCII, and none is one of `Marks`.
template <char... Marks>
bool is_plain_ascii(std::string_view bytes) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  // Some byte of the result has its high bit set if and only if some byte of the word is below `limit`.
  const auto below = [](std::uint64_t word, unsigned limit) { return (word - ones * limit) & ~word; };
  const auto faults = [&](std::uint64_t word) {
    return ((word | (word + ones) | below(word, ' ')) | ... | below(word ^ (ones * Marks), 1));
  };
  const auto word_at = [&](std::size_t at) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, sizeof word);
    return word;
  };
  std::uint64_t found = 0;
  if (bytes.size() < 8) {
    std::uint64_t word = ones * 'a';
    for (const char c : bytes) word = word << 8 | static_cast<unsigned char>(c);
    found = faults(word);
  } else {
    for (std::size_t at = 0; at + 8 < bytes.size(); at += 8) found |= faults(word_at(at));
    found |= faults(word_at(bytes.size() - 8));
  }
  return (found & ones * 0x80) == 0;
}

}  // namespace onnxlens::exporter
