#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Small helpers for messages and lists of words.
namespace onnxlens {

/// 25,530,472
std::string with_commas(std::uint64_t number);

/// "1 node", "2,311 nodes"
std::string counted(std::uint64_t count, std::string_view noun);

/// "12.5%". Only none is "0%", and only all is "100%".
std::string percentage(double part, double whole);

/// ASCII letters only.
std::string lower_case(std::string_view text);

/// The runs of text between any of `separators`.
std::vector<std::string_view> words_in(std::string_view text, std::string_view separators);

/// The one of `words` that `typed` is most likely a slip for, or is the start of; empty if none is close.
std::string_view closest_word(std::string_view typed, const std::vector<std::string>& words);

}  // namespace onnxlens
