#pragma once

#include <cstddef>
#include <cstdint>
#include <onnxlens/wire/words.hpp>
#include <string>
#include <string_view>

// Text and numbers for people. Everything that comes from a model passes `printable` first.
namespace onnxlens::exporter {

/// Valid UTF-8: other bytes become `\xNN`.
std::string valid_utf8(std::string_view bytes);

/// One line that is safe in a terminal and in XML: also control characters, line breaks, direction
/// overrides and noncharacters become `\xNN` for each of their bytes.
std::string printable(std::string_view bytes);

/// The characters of `valid_utf8`.
std::u32string code_points(std::string_view bytes);

/// The columns that valid UTF-8 takes in a terminal.
std::size_t display_width(std::string_view text);

/// `printable` in at most `width` columns, with … in place of the middle.
std::string shortened(std::string_view bytes, std::size_t width);

using onnxlens::counted;
using onnxlens::percentage;
using onnxlens::with_commas;

/// Three significant digits: 512, 25.5 M, 4.09 G.
std::string short_count(double number);

/// Three significant digits, from milliseconds: 12.5 ps, 340 µs, 1.5 ms.
std::string short_time(double ms);

/// Three significant digits, in powers of 1,000: 512 B, 102 MB.
std::string short_bytes(std::uint64_t bytes);

/// Four significant digits: 0.02313, -3.403e+38.
std::string short_number(double number);

/// Sixteen digits.
std::string hexadecimal(std::uint64_t number);

/// A bar that is `width` columns long for a share of 1.
std::string share_bar(double share, std::size_t width);

}  // namespace onnxlens::exporter
