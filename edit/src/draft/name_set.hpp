#pragma once

#include <cstdint>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/text_table.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens::edit {

/// Names in use, and a source of new ones. It keeps views of the names that it is given.
class NameSet {
 public:
  /// Returns whether the name is new.
  bool add(std::string_view name) { return names_.add_view(name).is_new; }

  [[nodiscard]] bool contains(std::string_view name) const { return names_.find(name).has_value(); }

  /// Adds `wanted`, or if that is taken `wanted_1`, `wanted_2`, …. The result lives as long as this set.
  std::string_view fresh(std::string_view wanted) {
    wire::TextTable::Entry entry = names_.add(std::string{wanted});
    const std::uint32_t taken = entry.number;
    if (!entry.is_new) last_suffix_.resize(names_.texts().size());
    while (!entry.is_new) entry = names_.add(concat(wanted, '_', ++last_suffix_[taken]));
    return names_.texts().back();
  }

 private:
  wire::TextTable names_;
  std::vector<std::uint32_t> last_suffix_;
};

}  // namespace onnxlens::edit
