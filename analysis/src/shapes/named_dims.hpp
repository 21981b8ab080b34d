#pragma once

#include <onnxlens/analysis/dim.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <string_view>
#include <utility>
#include <vector>

namespace onnxlens::analysis::shapes {

/// What each name of a dimension stands for. It keeps views of the names.
class NamedDims {
 public:
  /// The name must be new.
  void add(std::string_view name, Dim dim) {
    table_.claim(hash_(name), [](std::uint32_t) { return false; }) = static_cast<std::uint32_t>(entries_.size());
    entries_.emplace_back(name, dim);
  }

  [[nodiscard]] const Dim* find(std::string_view name) const {
    const std::uint32_t at =
        table_.find(hash_(name), [&](std::uint32_t other) { return entries_[other].first == name; });
    return at == wire::IdTable::absent ? nullptr : &entries_[at].second;
  }

 private:
  wire::TextHash hash_;
  wire::IdTable table_;
  std::vector<std::pair<std::string_view, Dim>> entries_;
};

}  // namespace onnxlens::analysis::shapes
