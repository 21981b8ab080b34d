#pragma once

#include <cstdint>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/hash.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace onnxlens::exporter::viewer {

/// Each distinct text once, by number.
class Texts {
 public:
  std::uint32_t add(const std::string& text) {
    const auto [known, is_new] = places_.try_emplace(text, static_cast<std::uint32_t>(all_.size()));
    if (is_new) all_.emplace_back(known->first);
    return known->second;
  }

  [[nodiscard]] const std::vector<std::string_view>& all() const { return all_; }

 private:
  std::unordered_map<std::string, std::uint32_t, wire::TextHash> places_;
  std::vector<std::string_view> all_;
};

/// Adds a row to a table for the panel, unless its value is empty. Both are `printable`, so they hold no separator.
inline void add_row(std::string& table, std::string_view name, std::string_view value) {
  if (!value.empty()) append(table, name, '\t', value, '\n');
}

}  // namespace onnxlens::exporter::viewer
