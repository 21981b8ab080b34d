#pragma once

#include <onnxlens/export/table.hpp>

namespace onnxlens::exporter {

/// A title, the table under it and an empty line; nothing for an empty table.
inline void write_section(Output& output, std::string_view title, const Table& table) {
  if (table.empty()) return;
  output.write(output.styled(Style::strong, title), '\n');
  table.write_text(output, "  ");
  output.write('\n');
}

}  // namespace onnxlens::exporter
