#include <functional>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/pattern.hpp>

namespace onnxlens {
namespace {

char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

std::size_t after_character(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && (text[at] & 0xc0) == 0x80;) ++at;
  return at;
}

/// Only the latest `*` ever needs to take more text, so nothing before it is tried again.
template <class Equal>
bool fits_glob(std::string_view glob, std::string_view name, Equal equal) {
  std::size_t in_glob = 0;
  std::size_t after_star = 0;
  std::size_t star_end = 0;
  for (std::size_t at = 0; at < name.size();) {
    const bool more = in_glob < glob.size();
    if (more && glob[in_glob] == '*') {
      after_star = ++in_glob;
      star_end = at;
      if (after_star == glob.size()) return true;
    } else if (more && (glob[in_glob] == '?' || equal(glob[in_glob], name[at]))) {
      at = glob[in_glob++] == '?' ? after_character(name, at) : at + 1;
    } else if (after_star > 0) {
      in_glob = after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', in_glob) == std::string_view::npos;
}

}  // namespace

NamePattern::NamePattern(std::string_view text, Plain plain) : text_(text), glob_(text) {
  if (plain == Plain::part && text.find_first_of("*?") == std::string_view::npos) glob_ = concat('*', text, '*');
}

Match NamePattern::match(std::string_view name) const {
  if (name == text_) return Match::exact;
  if (!fits_glob(glob_, name, [](char a, char b) { return ascii_lower(a) == ascii_lower(b); })) return Match::none;
  return fits_glob(glob_, name, std::equal_to{}) ? Match::loose : Match::in_another_case;
}

}  // namespace onnxlens
