#pragma once

#include <onnxlens/analysis/shapes.hpp>
#include <string>
#include <unordered_map>

namespace onnxlens::exporter {

/// Few facts serve many tensors, so each is written once. A result lasts until the next call.
class FactTexts {
 public:
  template <class Write>
  const std::string& of(const analysis::Fact& fact, Write write) {
    // Where each tensor has a fact of its own, remembering them all costs more than writing them.
    if (texts_.size() == most_texts) texts_.clear();
    const auto [entry, is_new] = texts_.try_emplace(&fact);
    if (is_new) entry->second = write(fact);
    return entry->second;
  }

 private:
  static constexpr std::size_t most_texts = 2048;

  std::unordered_map<const analysis::Fact*, std::string> texts_;
};

}  // namespace onnxlens::exporter
