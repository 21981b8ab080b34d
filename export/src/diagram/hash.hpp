#pragma once

#include <cmath>
#include <cstdint>
#include <onnxlens/analysis/blocks.hpp>
#include <onnxlens/export/make_diagram.hpp>
#include <onnxlens/wire/hash.hpp>
#include <ranges>
#include <string_view>
#include <type_traits>

namespace onnxlens::exporter::drawing {

/// Adds text, numbers, ids and lists of them to a hash that is the same on every machine.
template <class... Parts>
std::uint64_t hash_of(std::uint64_t hash, const Parts&... parts) {
  const auto add = [&hash]<class Part>(const Part& part) {
    if constexpr (std::is_convertible_v<Part, std::string_view>) {
      hash = wire::hash_text(hash, part);
    } else if constexpr (std::ranges::range<Part>) {
      hash = wire::hash_mix(hash, part.size());
      for (const auto& item : part) hash = hash_of(hash, item);
    } else if constexpr (std::is_floating_point_v<Part>) {
      // Processors that fuse a product into a sum round differently, so the last digits are left out.
      int exponent = 0;
      const long long digits = std::llround(std::frexp(part, &exponent) * 0x1p24);
      hash = hash_of(hash, digits, exponent);
    } else {
      hash = wire::hash_mix(hash, static_cast<std::uint64_t>(part));
    }
  };
  (add(parts), ...);
  return hash;
}

/// For `Diagram::hash`. The options count too, since they steer the later drafts.
std::uint64_t hash_of_draft(const Diagram& draft, const DiagramOptions& options);

/// Adds what each block would say when it is closed.
std::uint64_t hash_of_blocks(std::uint64_t hash, const analysis::Blocks& blocks, analysis::BlockId id);

}  // namespace onnxlens::exporter::drawing
