#pragma once

#include <cstdint>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens::exporter::viewer {

/// Each distinct text once, by number.
class Texts {
 public:
  std::uint32_t add(const std::string& text) {
    std::uint32_t& place = places_.claim(hash_(text), [&](std::uint32_t other) { return all_[other] == text; });
    if (place == wire::IdTable::absent) {
      place = static_cast<std::uint32_t>(all_.size());
      all_.push_back(text);
    }
    return place;
  }

  [[nodiscard]] const std::vector<std::string>& all() const { return all_; }

 private:
  wire::TextHash hash_;
  wire::IdTable places_;
  std::vector<std::string> all_;
};

/// Adds a row to a table for the panel, unless its value is empty. Both are `printable`, so they hold no separator.
inline void add_row(std::string& table, std::string_view name, std::string_view value) {
  if (!value.empty()) append(table, name, '\t', value, '\n');
}

}  // namespace onnxlens::exporter::viewer
