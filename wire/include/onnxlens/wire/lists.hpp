#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace onnxlens::wire {

/// Many short lists in two flat arrays, such as the readers of each value.
template <class T>
class Lists {
 public:
  Lists() = default;

  /// `for_each_item(add)` calls `add(list, item)` for every item. It runs twice: to count, then to fill.
  template <class ForEachItem>
  Lists(std::size_t lists, ForEachItem for_each_item) : starts_(lists + 2) {
    // Counts stand two places up, so that filling leaves each start in its own place.
    for_each_item([&](std::size_t list, const T&) { ++starts_[list + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    for_each_item([&](std::size_t list, const T& item) { items_[starts_[list + 1]++] = item; });
    starts_.pop_back();
  }

  /// Adds to the list that `close` ends next.
  void push_back(const T& item) { items_.push_back(item); }
  void close() { starts_.push_back(static_cast<std::uint32_t>(items_.size())); }
  void reserve(std::size_t lists, std::size_t items) {
    starts_.reserve(lists + 1);
    items_.reserve(items);
  }

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  std::span<const T> operator[](std::size_t list) const {
    return {items_.data() + starts_[list], items_.data() + starts_[list + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_{0};
  std::vector<T> items_;
};

}  // namespace onnxlens::wire
