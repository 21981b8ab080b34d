#pragma once

#include <algorithm>

namespace onnxlens::analysis {

/// Sorts a list, and keeps each item once.
template <class List>
void make_distinct(List& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace onnxlens::analysis
