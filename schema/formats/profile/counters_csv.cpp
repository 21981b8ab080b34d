// benchmark_app's counters, as it writes them and as a spreadsheet saves them again.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/parse.hpp>
#include <span>

#include "readers.hpp"

namespace onnxlens::schema::profiles {
namespace {

using Cells = std::vector<std::string>;
constexpr std::size_t nowhere = std::string_view::npos;

/// Letters alone, in lower case.
std::string letters_of(std::string_view text) {
  std::string letters;
  for (const unsigned char c : text) {
    if (std::isalpha(c) != 0) letters += static_cast<char>(std::tolower(c));
  }
  return letters;
}

bool is_status(std::string_view cell) {
  const std::string letters = letters_of(cell);
  return wire::lists_word("executed notrun optimizedout",
                          std::string_view{letters}.substr(letters.starts_with("status") ? 6 : 0));
}

/// Reads records one at a time. Quotes count only at the start of a cell.
class CsvCursor {
 public:
  explicit CsvCursor(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] std::string_view peek_line() const { return rest_.substr(0, rest_.find_first_of("\r\n")); }
  void skip_line() {
    rest_.remove_prefix(peek_line().size());
    end_line();
  }

  /// Without the empty cells at its end.
  Cells record(char separator) {
    Cells cells{cell(separator)};
    while (rest_.starts_with(separator)) {
      rest_.remove_prefix(1);
      cells.push_back(cell(separator));
    }
    end_line();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
  }

 private:
  void end_line() {
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++line_;
  }

  std::string cell(char separator) {
    std::string text;
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    for (bool is_first = true; rest_.starts_with('"'); is_first = false) {
      const std::size_t end = std::min(rest_.find('"', 1), rest_.size());
      append(text, is_first ? "" : "\"", rest_.substr(1, end - 1));
      rest_.remove_prefix(std::min(end + 1, rest_.size()));
    }
    line_ += std::ranges::count(text, '\n');
    const std::string_view plain = rest_.substr(0, rest_.find_first_of(std::string{separator, '\r', '\n'}));
    rest_.remove_prefix(plain.size());
    return std::string{wire::trimmed(text += plain)};
  }

  std::string_view rest_;
  std::size_t line_ = 0;
};

struct CounterColumns {
  std::size_t name = nowhere;
  std::size_t status = nowhere;
  std::size_t type = nowhere;
  std::size_t kernel = nowhere;
  std::size_t time = nowhere;
  std::size_t count = 0;
};

std::optional<CounterColumns> columns_in(const Cells& header) {
  const auto place = [&](std::string_view title) {
    const auto found = std::ranges::find(header, title, letters_of);
    return found == header.end() ? nowhere : static_cast<std::size_t>(found - header.begin());
  };
  const CounterColumns columns{place("layername"), place("execstatus"), place("layertype"),
                               place("exectype"),  place("realtimems"), header.size()};
  return columns.name != nowhere && columns.time != nowhere ? std::optional{columns} : std::nullopt;
}

class CountersReader {
 public:
  explicit CountersReader(std::string_view text) : cursor_(text) {}

  Result<Profile> read() {
    while (!cursor_.at_end() && !find_separator()) cursor_.skip_line();
    if (cursor_.at_end()) return not_a_profile("no line has the columns layerName and realTime (ms)");
    while (!cursor_.at_end()) {
      Cells cells = cursor_.record(separator_);
      if (const Status taken = take(cells); !taken) return taken.error();
    }
    if (sums_.empty()) return Error{ErrorKind::malformed, "has a header, but no layers"};
    end_run();
    Profile profile = std::move(sums_).finish(ProfileKind::openvino_counters, runs_);
    if (unlisted_ > 0)
      profile.rows.push_back({.name = "(in the total, but in no row)", .ms = unlisted_ / static_cast<double>(runs_)});
    // A report of averages has one block, of any number of runs.
    if (runs_ == 1) profile.runs = 0;
    return profile;
  }

 private:
  bool find_separator() {
    const std::string_view line = cursor_.peek_line();
    if (letters_of(line).find("layername") == nowhere) return false;
    return std::ranges::any_of(std::string_view{";,\t|"}, [&](char separator) {
      separator_ = separator;
      return columns_in(CsvCursor{line}.record(separator)).has_value();
    });
  }

  [[nodiscard]] Error fault(const std::string& cause) const {
    return {ErrorKind::malformed, concat("line ", cursor_.line(), ": ", cause)};
  }

  /// benchmark_app does not quote a name that holds the separator, as names from TensorFlow Lite do.
  void rejoin_name(Cells& cells) const {
    if (columns_.name != 0 || columns_.status != 1 || cells.size() <= columns_.count) return;
    const auto status = std::find_if(cells.begin() + 1, cells.end(), is_status);
    if (status == cells.end()) return;
    cells[0] = join(std::span{cells.begin(), status}, std::string{separator_});
    cells.erase(cells.begin() + 1, status);
  }

  Status take(Cells& cells) {
    if (const std::optional<CounterColumns> header = columns_in(cells)) {
      end_run();
      columns_ = *header;
      return done;
    }
    if (cells.size() <= 1 && (cells.empty() || !in_run() || letters_of(cells[0]).starts_with("total"))) return done;
    rejoin_name(cells);
    if (cells.size() > columns_.count)
      return fault(concat("has ", cells.size(), " cells under ", columns_.count,
                          " titles; if commas separate both cells and decimals, save it with semicolons"));
    const auto cell = [&](std::size_t column) {
      return column < cells.size() ? std::string_view{cells[column]} : std::string_view{};
    };
    std::string digits{cell(columns_.time)};
    std::ranges::replace(digits, ',', '.');
    const std::optional<double> ms = parse_time(digits);
    if (!ms)
      return fault(
          concat('"', cell(columns_.time).substr(0, 40), "\" under realTime (ms) is not a time, such as 0.25"));
    if (letters_of(cell(columns_.name)) == "total" && cell(columns_.type).empty()) return take_total(*ms);
    if (cell(columns_.name).empty() && *ms > 0) return fault("has a time, but no layerName");
    sums_.add(cell(columns_.name), cell(columns_.type), cell(columns_.kernel), *ms);
    run_ms_ += *ms;
    ++run_rows_;
    return done;
  }

  /// The total guards against numbers that a spreadsheet took for thousands, and rows that were filtered out.
  Status take_total(double total) {
    if (!in_run()) return done;  // A spreadsheet's own sum, under the report's.
    const double rounding = 0.0005 * static_cast<double>(run_rows_ + 1) + 1e-5 * total;
    if (run_ms_ > total + rounding)
      return fault(concat("the total is ", total, " ms, but the rows above add up to ", static_cast<float>(run_ms_),
                          "; were rows repeated, or decimals read as thousands?"));
    if (total > run_ms_ + rounding) unlisted_ += total - run_ms_;
    end_run();
    return done;
  }

  [[nodiscard]] bool in_run() const { return run_rows_ > 0; }

  void end_run() {
    runs_ += in_run() ? 1 : 0;
    run_rows_ = 0;
    run_ms_ = 0;
  }

  CsvCursor cursor_;
  char separator_ = ';';
  CounterColumns columns_;
  RowSums sums_;
  std::uint64_t runs_ = 0;
  std::uint64_t run_rows_ = 0;
  double run_ms_ = 0;
  double unlisted_ = 0;
};

}  // namespace

Result<Profile> read_counters_csv(std::string_view text) { return CountersReader{text}.read(); }

}  // namespace onnxlens::schema::profiles
