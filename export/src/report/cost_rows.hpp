#pragma once

#include <array>
#include <onnxlens/analysis/cost_report.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/concat.hpp>

// What the tables of `cost` have in common, with a profile and without.
namespace onnxlens::exporter {

inline std::string_view title_of_rows(analysis::CostGrouping grouping) {
  constexpr std::array<std::string_view, 3> titles{"Operator", "Block", "Node"};
  return titles[static_cast<std::size_t>(grouping)];
}

/// The name, indented by its depth and followed by its number of copies.
inline std::string cost_row_label(const analysis::CostRow& row, std::size_t width) {
  return concat(std::string(2 * std::size_t{row.depth}, ' '), shortened(row.name, width),
                row.repeat > 1 ? concat(" ×", row.repeat) : "");
}

}  // namespace onnxlens::exporter
