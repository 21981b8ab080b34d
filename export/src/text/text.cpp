#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/concat.hpp>
#include <span>
#include <utility>

#include "ascii.hpp"

namespace onnxlens::exporter {
namespace {

/// Calls `use` with each character and its bytes. A byte that is not UTF-8 comes alone, as -1.
template <class Use>
void for_each_character(std::string_view bytes, Use use) {
  while (!bytes.empty()) {
    utf8proc_int32_t character = static_cast<unsigned char>(bytes[0]);
    const auto size = character < 0x80 ? 1
                                       : utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()),
                                                          std::ssize(bytes), &character);
    const std::string_view encoded = bytes.substr(0, size > 0 ? static_cast<std::size_t>(size) : 1);
    use(size > 0 ? character : -1, encoded);
    bytes.remove_prefix(encoded.size());
  }
}

bool is_plain(utf8proc_int32_t character) { return character >= ' ' && character <= '~'; }

template <class Keeps>
std::string escape_unless(std::string_view bytes, Keeps keeps) {
  if (is_plain_ascii(bytes)) return std::string{bytes};
  std::string text;
  const char* kept = bytes.data();
  for_each_character(bytes, [&](utf8proc_int32_t character, std::string_view encoded) {
    if (is_plain(character) || (character >= 0 && keeps(character))) return;
    text.append(std::exchange(kept, encoded.data() + encoded.size()), encoded.data());
    constexpr std::string_view digits = "0123456789abcdef";
    for (const unsigned char byte : encoded) append(text, "\\x", digits[byte >> 4], digits[byte & 15]);
  });
  text.append(kept, bytes.data() + bytes.size());
  return text;
}

bool is_printable(utf8proc_int32_t character) {
  const utf8proc_property_t* const property = utf8proc_get_property(character);
  const int category = property->category;
  const int direction = property->bidi_class;
  const bool breaks =
      category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
  const bool steers = category == UTF8PROC_CATEGORY_CF && direction != UTF8PROC_BIDI_CLASS_BN;
  return !breaks && !steers && (character & 0xfffe) != 0xfffe;
}

std::size_t columns_of(utf8proc_int32_t character) {
  return character < 0 || is_plain(character) ? 1 : static_cast<std::size_t>(utf8proc_charwidth(character));
}

std::string rounded_text(double number, std::chars_format format, int precision) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, format, precision).ptr};
}

std::string scaled(double number, std::span<const std::string_view> units) {
  std::size_t unit = 0;
  for (; number >= 999.5 && unit + 1 < units.size(); ++unit) number /= 1000;
  return concat(rounded_text(number, std::chars_format::general, 3), units[unit]);
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  return escape_unless(bytes, [](utf8proc_int32_t) { return true; });
}

std::string printable(std::string_view bytes) { return escape_unless(bytes, is_printable); }

std::u32string code_points(std::string_view bytes) {
  std::u32string characters;
  for_each_character(valid_utf8(bytes), [&](utf8proc_int32_t character, std::string_view) {
    characters += static_cast<char32_t>(character);
  });
  return characters;
}

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  std::size_t width = 0;
  for_each_character(text, [&](utf8proc_int32_t character, std::string_view) { width += columns_of(character); });
  return width;
}

std::string shortened(std::string_view bytes, std::size_t width) {
  if (bytes.size() <= width && is_plain_ascii(bytes)) return std::string{bytes};
  // Combining marks take no columns, so the bytes are bounded too.
  const std::size_t most = 8 * width;
  std::string text = bytes.size() > most ? concat(printable(bytes.substr(0, most / 2)), "…",
                                                  printable(bytes.substr(bytes.size() - most / 2)))
                                         : printable(bytes);
  const std::size_t total = display_width(text);
  if (total <= width) return text;
  std::string head;
  std::string tail;
  std::size_t before = 0;
  for_each_character(text, [&](utf8proc_int32_t character, std::string_view encoded) {
    if (total - before < width - width / 2) tail += encoded;
    before += columns_of(character);
    if (before <= width / 2) head += encoded;
  });
  return concat(head, "…", tail);
}

std::string short_count(double number) {
  static constexpr std::array<std::string_view, 7> units{"", " k", " M", " G", " T", " P", " E"};
  return scaled(number, units);
}

std::string short_time(double ms) {
  static constexpr std::array<std::string_view, 7> units{" fs", " ps", " ns", " µs", " ms", " s", " ks"};
  return ms <= 0 ? "0" : scaled(ms * 1e12, units);
}

std::string short_bytes(std::uint64_t bytes) {
  static constexpr std::array<std::string_view, 7> units{" B", " kB", " MB", " GB", " TB", " PB", " EB"};
  return scaled(static_cast<double>(bytes), units);
}

std::string short_number(double number) { return rounded_text(number, std::chars_format::general, 4); }

std::string hexadecimal(std::uint64_t number) {
  std::string digits(16, '0');
  for (std::size_t at = digits.size(); at-- > 0; number >>= 4) digits[at] = "0123456789abcdef"[number & 15];
  return digits;
}

std::string share_bar(double share, std::size_t width) {
  static constexpr std::array<std::string_view, 8> ends{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths =
      static_cast<std::size_t>(std::lround(std::clamp(share, 0.0, 1.0) * 8 * static_cast<double>(width)));
  std::string bar;
  for (std::size_t column = 0; column < eighths / 8; ++column) bar += "█";
  return concat(bar, ends[eighths % 8]);
}

}  // namespace onnxlens::exporter
