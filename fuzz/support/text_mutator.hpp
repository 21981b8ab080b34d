#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "random.hpp"
#include "vocabulary.hpp"

// The two mutation hooks, for a target that reads text. Only that target's own file includes this.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace onnxlens::fuzz {

struct TextPart {
  std::size_t start;
  std::size_t size;
};

/// The run of characters without any of `borders` at a random place.
inline TextPart any_part(std::string_view text, std::string_view borders, Random& random) {
  const std::size_t start = text.find_last_of(borders, random.below(text.size())) + 1;
  return {start, std::min(text.find_first_of(borders, start), text.size()) - start};
}

/// Changes a number, a word or a line, which mostly keeps the syntax. `donor` gives the words and lines.
inline void change_text(std::string& text, std::string_view donor, Random& random) {
  const std::string_view borders = random.percent(30) ? "\n" : "\n\"<>;,:";
  const TextPart part = any_part(text, borders, random);
  const TextPart gift = any_part(donor, borders, random);
  const std::size_t digits = text.find_first_of("0123456789", part.start);
  if (random.percent(45) && digits != std::string::npos) {
    text.replace(digits, text.find_first_not_of("0123456789", digits) - digits, std::to_string(any_integer(random)));
  } else if (random.percent(75)) {
    text.replace(part.start, part.size, std::string{donor.substr(gift.start, gift.size)});
  } else {
    text.replace(part.start, random.percent(50) ? part.size : 0,
                 random.percent(50) ? std::string{donor.substr(gift.start, gift.size + 1)} : "");
  }
}

inline std::size_t changed_text(std::string text, std::string_view donor, std::uint8_t* out, std::size_t max_size,
                                Random& random) {
  if (!text.empty() && !donor.empty()) change_text(text, donor, random);
  text.resize(std::min(text.size(), max_size));
  text.copy(reinterpret_cast<char*>(out), text.size());
  return text.size();
}

}  // namespace onnxlens::fuzz

// NOLINTBEGIN(misc-definitions-in-headers)
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  onnxlens::fuzz::Random random{seed};
  if (random.percent(15)) return LLVMFuzzerMutate(data, size, max_size);
  const std::string text{data, data + size};
  return changed_text(text, text, data, max_size, random);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second, std::size_t second_size, std::uint8_t* out,
                                                 std::size_t max_size, unsigned seed) {
  onnxlens::fuzz::Random random{seed};
  return changed_text({first, first + first_size}, std::string{second, second + second_size}, out, max_size, random);
}
// NOLINTEND(misc-definitions-in-headers)
