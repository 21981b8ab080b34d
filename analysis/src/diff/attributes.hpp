#pragma once

#include <algorithm>
#include <onnxlens/wire/hash.hpp>

#include "keyed.hpp"
#include "side.hpp"

namespace onnxlens::analysis::diff {

/// Calls `use` with the attributes of two lists that have one name. One without a twin comes with none.
template <class List, class Use>
void for_each_attribute_pair(const Comparison& comparison, const List& in_a, const List& in_b, Use use) {
  const auto name_a = [&](std::size_t at) { return comparison.before.model.attribute_name(in_a[at]); };
  const auto name_b = [&](std::size_t at) { return comparison.after.model.attribute_name(in_b[at]); };
  std::size_t same = 0;
  for (; same < std::min(in_a.size(), in_b.size()) && name_a(same) == name_b(same); ++same) use(in_a[same], in_b[same]);
  if (same == in_a.size() && same == in_b.size()) return;

  std::vector<AttributeId> twins(in_a.size() - same, no<AttributeId>);
  std::vector<bool> taken(in_b.size() - same);
  const wire::TextHash hash;
  pair_by_key(
      twins.size(), [&](std::uint32_t a) { return hash(name_a(same + a)); }, taken.size(),
      [&](std::uint32_t b) { return hash(name_b(same + b)); }, Ties::in_order,
      [&](std::uint32_t a, std::uint32_t b) {
        twins[a] = in_b[same + b];
        taken[b] = true;
      });
  for (std::size_t a = 0; a < twins.size(); ++a) use(in_a[same + a], twins[a]);
  for (std::size_t b = 0; b < taken.size(); ++b) {
    if (!taken[b]) use(no<AttributeId>, in_b[same + b]);
  }
}

}  // namespace onnxlens::analysis::diff
