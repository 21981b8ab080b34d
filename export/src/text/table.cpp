#include <algorithm>
#include <cctype>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>
#include <utility>

#include "ascii.hpp"

namespace onnxlens::exporter {

void Table::add(std::vector<std::string> cells, Style style) {
  styles_.push_back(style);
  cells.resize(columns_.size());
  for (std::string& cell : cells) {
    const bool is_plain = is_plain_ascii(cell);
    if (!is_plain) cell = printable(cell);
    text_ += cell;
    cells_.push_back({text_.size(), is_plain ? cell.size() : display_width(cell)});
  }
}

std::string_view Table::text_at(std::size_t cell) const {
  return std::string_view{text_}.substr(0, cells_[cell].end).substr(cell == 0 ? 0 : cells_[cell - 1].end);
}

void Table::write_text(Output& output, std::string_view indent) const {
  // One very long cell sticks out, rather than pad every row to its width.
  constexpr std::size_t widest = 72;
  std::vector<std::size_t> widths(columns_.size());
  for (std::size_t row = 0; row < cells_.size(); row += columns_.size()) {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (text_at(row + column).empty()) continue;
      widths[column] =
          std::max({widths[column], std::min(cells_[row + column].width, widest), columns_[column].title.size()});
    }
  }
  std::string line;
  std::size_t owed = 0;  // Spaces, which are written only before more text.
  const auto add_cell = [&](std::size_t column, std::string_view text, std::size_t width) {
    if (widths[column] == 0) return;
    const std::size_t padding = widths[column] - std::min(widths[column], width);
    const std::size_t before = columns_[column].align == Align::right ? padding : 0;
    owed += before;
    if (!text.empty()) line.append(std::exchange(owed, 0), ' ').append(text);
    owed += padding - before + 2;
  };
  const auto end_row = [&](Style style) {
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) {
      style == Style::plain ? output.write(indent, line, '\n') : output.write(indent, output.styled(style, line), '\n');
    }
    line.clear();
    owed = 0;
  };
  for (std::size_t column = 0; column < columns_.size(); ++column)
    add_cell(column, columns_[column].title, display_width(columns_[column].title));
  end_row(Style::faint);
  for (std::size_t row = 0; row < styles_.size(); ++row) {
    for (std::size_t column = 0, at = row * columns_.size(); column < columns_.size(); ++column, ++at)
      add_cell(column, text_at(at), cells_[at].width);
    end_row(styles_[row]);
  }
}

void Table::write_markdown(Output& output) const {
  for (const Column& column : columns_) output.write("| ", column.title, ' ');
  output.write("|\n");
  for (const Column& column : columns_) output.write(column.align == Align::right ? "|--:" : "|---");
  output.write("|\n");
  for (std::size_t at = 0; at < cells_.size(); ++at) {
    output.write("| ", markdown_text(text_at(at)), (at + 1) % columns_.size() == 0 ? " |\n" : " ");
  }
}

std::string markdown_text(std::string_view bytes) {
  const std::string plain = printable(bytes);
  const auto is_word = [&](std::size_t at) {
    return at < plain.size() && std::isalnum(static_cast<unsigned char>(plain[at])) != 0;
  };
  std::string text;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char c = plain[at];
    // An underscore inside a word marks nothing; "://" and "www." would start a link.
    const bool marks = std::string_view{"\\`*[]<>|&~#$@"}.find(c) != std::string_view::npos ||
                       (c == '_' && !(is_word(at - 1) && is_word(at + 1))) || plain.compare(at, 3, "://") == 0 ||
                       (c == '.' && text.ends_with("www"));
    append(text, marks ? "\\" : "", c);
  }
  return text;
}

}  // namespace onnxlens::exporter
