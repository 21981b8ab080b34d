#pragma once

#include <cstdint>
#include <deque>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens::edit {

/// Names in use, and a source of new ones. It keeps views of the names that it is given.
class NameSet {
 public:
  /// Returns whether the name is new.
  bool add(std::string_view name) {
    std::uint32_t& id = table_.claim(hash_(name), [&](std::uint32_t other) { return names_[other] == name; });
    if (id != wire::IdTable::absent) return false;
    id = static_cast<std::uint32_t>(names_.size());
    names_.push_back(name);
    next_suffix_.push_back(1);
    return true;
  }

  [[nodiscard]] bool contains(std::string_view name) const { return find(name) != wire::IdTable::absent; }

  /// Adds `wanted`, or if that is taken `wanted_1`, `wanted_2`, …. The result lives as long as this set.
  std::string_view fresh(std::string_view wanted) {
    std::string name{wanted};
    const std::uint32_t taken = find(wanted);
    while (contains(name)) name = concat(wanted, '_', next_suffix_[taken]++);
    add(made_.emplace_back(std::move(name)));
    return made_.back();
  }

 private:
  [[nodiscard]] std::uint32_t find(std::string_view name) const {
    return table_.find(hash_(name), [&](std::uint32_t other) { return names_[other] == name; });
  }

  wire::TextHash hash_;
  wire::IdTable table_;
  std::vector<std::string_view> names_;
  std::vector<std::uint32_t> next_suffix_;
  std::deque<std::string> made_;
};

}  // namespace onnxlens::edit
