#pragma once

#include <onnxlens/wire/concat.hpp>
#include <string>
#include <string_view>

namespace onnxlens::exporter::viewer {

/// Adds a row to a table for the panel, unless its value is empty. Both are `printable`, so they hold no separator.
inline void add_row(std::string& table, std::string_view name, std::string_view value) {
  if (!value.empty()) append(table, name, '\t', value, '\n');
}

}  // namespace onnxlens::exporter::viewer
