#pragma once

#include <cstdint>
#include <onnxlens/export/output.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens::exporter {

enum class Align : std::uint8_t { left, right };

struct Column {
  std::string_view title;
  Align align = Align::left;
};

/// Rows in aligned columns. Cells may hold any bytes: they are escaped when written.
class Table {
 public:
  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// Missing cells are empty.
  void add(std::vector<std::string> cells, Style style = Style::plain);
  [[nodiscard]] bool empty() const { return cells_.empty(); }

  /// Leaves out the line of titles if they are all empty, and any column without content.
  void write_text(Output& output, std::string_view indent = {}) const;
  void write_markdown(Output& output) const;

 private:
  struct Cell {
    std::size_t end;  // In `text_`.
    std::size_t width;
  };

  [[nodiscard]] std::string_view text_at(std::size_t cell) const;

  std::vector<Column> columns_;
  std::string text_;         // Of all cells, printable.
  std::vector<Cell> cells_;  // Row by row.
  std::vector<Style> styles_;
};

/// Any bytes as one line of Markdown that shows just that text, in a table too.
std::string markdown_text(std::string_view bytes);

}  // namespace onnxlens::exporter
