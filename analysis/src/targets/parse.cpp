// Reads a user's list of operators, as an editor, a spreadsheet or a Markdown table has it.
#include <algorithm>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <onnxlens/analysis/target.hpp>
#include <set>

#include "../collector.hpp"
#include "opsets.hpp"

namespace onnxlens::analysis {
namespace targets {
namespace {

using Cells = std::vector<std::string>;

std::string trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  constexpr std::string_view around = " \t`*'\x1a";
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    if (text.starts_with(no_break_space)) text.remove_prefix(2);
    if (text.ends_with(no_break_space)) text.remove_suffix(2);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(around)));
    text = text.substr(0, text.find_last_not_of(around) + 1);
  }
  return std::string{text};
}

/// Cuts text into rows of cells. The first tab, comma, semicolon or bar of a row is its separator.
class RowReader {
 public:
  explicit RowReader(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] std::size_t line() const { return line_; }

  Cells next() {
    Cells cells(1);
    char separator = '\0';
    bool cell_is_blank = true;
    while (!rest_.empty() && !take_line_end()) {
      const char c = rest_.front();
      rest_.remove_prefix(1);
      if (separator == '\0' && std::string_view{"\t,;|"}.find(c) != std::string_view::npos) separator = c;
      if (c == separator) {
        cells.emplace_back();
        cell_is_blank = true;
      } else if (c == '#' && (cells.back().empty() ? cells.size() == 1 : cells.back().ends_with(' '))) {
        rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_of("\r\n")));
      } else {
        cells.back() += c == '"' && cell_is_blank ? take_quoted() : std::string(1, c);
        cell_is_blank &= c == ' ';
      }
    }
    for (std::string& cell : cells) cell = trimmed(cell);
    return cells;
  }

 private:
  bool take_line_end() {
    if (rest_.front() != '\r' && rest_.front() != '\n') return false;
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    ++line_;
    return true;
  }

  /// Up to the closing quotation mark, over any line ends. Two in a row stand for one.
  std::string take_quoted() {
    std::size_t end = rest_.find('"');
    while (end != std::string_view::npos && rest_.substr(end).starts_with("\"\"")) end = rest_.find('"', end + 2);
    if (end == std::string_view::npos) return "\"";
    const std::string_view inside = rest_.substr(0, end);
    line_ += static_cast<std::size_t>(std::ranges::count(inside, '\n'));
    rest_.remove_prefix(end + 1);
    return std::string{inside};
  }

  std::string_view rest_;
  std::size_t line_ = 1;
};

bool is_one_of(std::string_view cell, std::string_view choices) {
  const std::vector<std::string_view> words = words_in(choices, ",");
  return std::ranges::find(words, lower_case(cell)) != words.end();
}

std::optional<Support> support_named(std::string_view cell) {
  if (is_one_of(cell, "yes,y,true,1,supported,full,ok,✓,✔,✅")) return Support::yes;
  if (is_one_of(cell, "no,n,false,0,unsupported,not supported,✗,✘,❌")) return Support::no;
  if (is_one_of(cell, "partial,partly,partially,partially supported,limited")) return Support::partial;
  return std::nullopt;
}

bool is_operator_name(std::string_view cell) {
  const std::string lower = lower_case(cell);
  return !lower.empty() && lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.:") == std::string::npos;
}

/// Where the facts stand in a row.
struct Columns {
  static constexpr std::size_t none = SIZE_MAX;

  std::size_t op = 0;
  std::size_t support = 1;
  std::size_t opsets = 2;
  std::size_t domain = none;
  std::size_t count = 0;  // Of the header; 0 if there is none.
};

std::optional<Columns> header_columns(const Cells& cells) {
  const auto place_of = [&](std::string_view titles) {
    const auto found = std::ranges::find_if(cells, [&](std::string title) {
      std::ranges::replace(title, '_', ' ');
      return is_one_of(title, titles);
    });
    return found == cells.end() ? Columns::none : static_cast<std::size_t>(found - cells.begin());
  };
  Columns columns{place_of("operator,operators,op,ops,op type,optype,op name,operator name,onnx operator,name"),
                  place_of("supported,supported?,support,status"),
                  place_of("opset,opsets,opset range,version,versions"), place_of("domain"), cells.size()};
  if (columns.op == Columns::none) return std::nullopt;
  return columns;
}

class ListParser {
 public:
  ListParser() {
    for (const onnx::Signature& signature : onnx::all_signatures()) standard_.insert(lower_case(signature.name()));
  }

  /// Returns what is wrong with a row; empty if nothing.
  std::string read(Cells cells) {
    if (std::ranges::all_of(
            cells, [](const std::string& cell) { return cell.find_first_not_of("-:= ") == std::string::npos; }))
      return {};
    if (cells.front().starts_with('#')) return {};
    if (const std::optional<Columns> header = header_columns(cells); header && !has_support_word(cells)) {
      if (!started_) target_ = {};  // What stood above it was a title.
      columns_ = *header;
      return {};
    }
    if (columns_.count == 0) {
      cells.erase(cells.begin(), std::ranges::find_if_not(cells, &std::string::empty));
      if (cells.front().starts_with("- ")) cells.front().erase(0, 2);
    }
    if (columns_.count == 0 && cells.front().find(' ') != std::string::npos) cells = split_at_spaces(cells);
    if (columns_.count == 0 && std::ranges::all_of(cells, [&](const std::string& cell) { return is_listable(cell); }))
      return read_names(cells);
    // Until the list has started, a row that cannot be read is a title.
    std::string fault = read_facts(cells);
    return started_ || columns_.count != 0 || is_standard(cells.front()) ? fault : "";
  }

  Target take() { return std::move(target_); }

 private:
  [[nodiscard]] bool is_standard(std::string_view name) const { return standard_.contains(lower_case(name)); }

  /// Whether a cell can only be the name of an operator.
  [[nodiscard]] bool is_listable(const std::string& cell) const {
    const bool has_domain = cell.find('.') < cell.size() - 1 && cell.front() > '9';
    return cell.empty() || is_standard(cell) || (is_operator_name(cell) && has_domain);
  }

  static bool has_support_word(const Cells& cells) {
    return std::ranges::any_of(cells, [](const std::string& cell) { return is_one_of(cell, "yes,no,partial"); });
  }

  static Cells split_at_spaces(const Cells& cells) {
    const std::string row = join(cells, " ");
    const std::vector<std::string_view> words = words_in(row, " ");
    return {words.begin(), words.end()};
  }

  std::string read_names(const Cells& cells) {
    for (const std::string& cell : cells) {
      if (!cell.empty()) target_.add(cell, {});
    }
    started_ = true;
    return {};
  }

  std::string read_facts(const Cells& cells) {
    const auto cell = [&](std::size_t at) { return at < cells.size() ? std::string_view{cells[at]} : ""; };
    const std::string_view op = cell(columns_.op);
    if (!is_operator_name(op)) return concat(reporting::quote(op), " is not the name of an operator");
    const bool is_bare = columns_.count == 0 && join(cells, "") == op;
    const std::optional<Support> support =
        is_bare || columns_.support == Columns::none ? Support::yes : support_named(cell(columns_.support));
    if (!support)
      return concat(reporting::clipped(op), " needs yes, no or partial, not ",
                    reporting::quote(cell(columns_.support)));
    if (columns_.support == Columns::none && has_support_word(cells))
      return "the column of yes, no and partial needs the title \"supported\"";

    std::string ranges{cell(columns_.opsets) == "-" ? "" : cell(columns_.opsets)};
    // Commas that join ranges look like separators. A remark after them is passed over.
    const bool is_last = columns_.opsets != Columns::none && columns_.opsets + 1 >= columns_.count;
    for (std::size_t at = columns_.opsets + 1; is_last && at < cells.size() && parse_opsets(cells[at]); ++at)
      append(ranges, ',', cells[at]);
    const std::optional<std::vector<OpsetRange>> opsets = parse_opsets(ranges);
    if (!opsets) return concat(reporting::quote(cell(columns_.opsets)), " is not a list of opsets such as 9-24 or 13+");

    target_.add(cell(columns_.domain).empty() ? std::string{op} : concat(cell(columns_.domain), '.', op),
                {*support, *opsets});
    started_ |= !is_bare || is_standard(op);
    return {};
  }

  std::set<std::string> standard_;
  Columns columns_;
  Target target_;
  bool started_ = false;  // A row has been read that cannot be a title.
};

}  // namespace
}  // namespace targets

Result<Target> parse_target(std::string_view text, std::string name) {
  if (text.find('\0') != std::string_view::npos)
    return Error{ErrorKind::usage, "is UTF-16 or not text at all; save the list of operators as UTF-8 text or CSV"};
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  targets::ListParser parser;
  for (targets::RowReader rows{text}; !rows.at_end();) {
    const std::size_t line = rows.line();
    const std::string fault = parser.read(rows.next());
    if (!fault.empty()) return Error{ErrorKind::usage, concat("line ", line, ": ", fault)};
  }
  Target target = parser.take();
  if (target.size() == 0)
    return Error{ErrorKind::usage, "lists no operator; a row is a name, then yes, no or partial, then opsets"};
  target.source = concat("a list of ", counted(target.size(), "operator"));
  target.name = std::move(name);
  return target;
}

}  // namespace onnxlens::analysis
