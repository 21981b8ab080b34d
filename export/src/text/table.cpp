#include <algorithm>
#include <cctype>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>

namespace onnxlens::exporter {

void Table::add(std::vector<std::string> cells, Style style) {
  styles_.push_back(style);
  cells.resize(columns_.size());
  for (const std::string& cell : cells) cells_.push_back(printable(cell));
}

void Table::write_text(Output& output, std::string_view indent) const {
  // One very long cell sticks out, rather than pad every row to its width.
  constexpr std::size_t widest = 72;
  std::vector<std::size_t> widths(columns_.size());
  for (std::size_t at = 0; at < cells_.size(); ++at) {
    std::size_t& width = widths[at % columns_.size()];
    if (!cells_[at].empty())
      width =
          std::max({width, std::min(display_width(cells_[at]), widest), columns_[at % columns_.size()].title.size()});
  }
  std::string line;
  const auto write_row = [&](Style style, auto cell_at) {
    line.clear();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string_view cell = cell_at(column);
      const std::size_t padding = widths[column] - std::min(widths[column], display_width(cell));
      const std::size_t before = columns_[column].align == Align::right ? padding : 0;
      line.append(before, ' ').append(cell).append(padding - before + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    if (line.empty()) return;
    style == Style::plain ? output.write(indent, line, '\n') : output.write(indent, output.styled(style, line), '\n');
  };
  write_row(Style::faint, [&](std::size_t column) { return columns_[column].title; });
  for (std::size_t row = 0; row < cells_.size(); row += columns_.size()) {
    write_row(styles_[row / columns_.size()],
              [&](std::size_t column) { return std::string_view{cells_[row + column]}; });
  }
}

void Table::write_markdown(Output& output) const {
  for (const Column& column : columns_) output.write("| ", column.title, ' ');
  output.write("|\n");
  for (const Column& column : columns_) output.write(column.align == Align::right ? "|--:" : "|---");
  output.write("|\n");
  for (std::size_t at = 0; at < cells_.size(); ++at) {
    output.write("| ", markdown_text(cells_[at]), (at + 1) % columns_.size() == 0 ? " |\n" : " ");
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
