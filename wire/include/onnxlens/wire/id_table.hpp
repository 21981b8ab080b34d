#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace onnxlens::wire {

/// A flat hash set of 32-bit ids whose keys the caller holds: the way to intern names and records.
class IdTable {
 public:
  static constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();

  explicit IdTable(std::size_t expected = 0)
      : slots_(std::bit_ceil(std::max<std::size_t>(16, expected + expected / 3 + 1))) {}

  /// The id with this hash for which `matches(id)` holds, or `absent`.
  template <class Matches>
  [[nodiscard]] std::uint32_t find(std::uint64_t hash, Matches matches) const {
    return slots_[probe(hash, matches)].id;
  }

  /// The place of that id. If it holds `absent`, the caller must store a new id there at once.
  template <class Matches>
  std::uint32_t& claim(std::uint64_t hash, Matches matches) {
    if (4 * (size_ + 1) > 3 * slots_.size()) grow();
    Slot& slot = slots_[probe(hash, matches)];
    if (slot.id == absent) {
      slot.hash = static_cast<std::uint32_t>(hash);
      ++size_;
    }
    return slot.id;
  }

  /// Starts to load the place of a hash that will be looked up soon.
  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t id = absent;
  };

  template <class Matches>
  [[nodiscard]] std::size_t probe(std::uint64_t hash, Matches matches) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
      const Slot& slot = slots_[at];
      if (slot.id == absent || (slot.hash == static_cast<std::uint32_t>(hash) && matches(slot.id))) return at;
    }
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.id != absent) slots_[probe(slot.hash, [](std::uint32_t) { return false; })] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace onnxlens::wire
