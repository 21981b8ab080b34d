#pragma once

#include <cstdint>
#include <forward_list>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace onnxlens::wire {

/// Numbers distinct texts from 0, in the order in which they come.
class TextTable {
 public:
  struct Entry {
    std::uint32_t number;
    bool is_new;
  };

  TextTable() = default;
  // A copy would hold views of this table's strings.
  TextTable(const TextTable&) = delete;
  TextTable& operator=(const TextTable&) = delete;
  TextTable(TextTable&&) = default;
  TextTable& operator=(TextTable&&) = default;
  ~TextTable() = default;

  /// The text must outlive the table.
  Entry add_view(std::string_view text) {
    std::uint32_t& number = numbers_.claim(hash_(text), [&](std::uint32_t other) { return texts_[other] == text; });
    if (number != IdTable::absent) return {number, false};
    number = static_cast<std::uint32_t>(texts_.size());
    texts_.push_back(text);
    return {number, true};
  }

  /// The table keeps the text, if it is new.
  Entry add(std::string text) {
    const Entry entry = add_view(text);
    if (entry.is_new) texts_.back() = kept_.emplace_front(std::move(text));
    return entry;
  }

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view text) const {
    const std::uint32_t number = numbers_.find(hash_(text), [&](std::uint32_t other) { return texts_[other] == text; });
    return number == IdTable::absent ? std::nullopt : std::optional{number};
  }

  /// By number.
  [[nodiscard]] std::span<const std::string_view> texts() const { return texts_; }

 private:
  TextHash hash_;
  IdTable numbers_;
  std::vector<std::string_view> texts_;
  std::forward_list<std::string> kept_;
};

}  // namespace onnxlens::wire
