#pragma once

#include <algorithm>
#include <cstdint>
#include <onnxlens/wire/concat.hpp>
#include <span>
#include <string>

namespace onnxlens {

/// "a, b, c and 4 more", for at most `most` of `items`, which stand for `count` in all.
template <class Items, class Show>
std::string first_few(const Items& items, std::uint64_t count, std::size_t most, Show show) {
  const std::size_t shown = std::min(items.size(), most);
  return concat(join(std::span{items}.first(shown), ", ", show),
                count > shown ? concat(" and ", count - shown, " more") : "");
}

}  // namespace onnxlens
