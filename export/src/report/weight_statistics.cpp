#include <algorithm>
#include <array>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/export/weight_report.hpp>

namespace onnxlens::exporter {
namespace {

using analysis::Statistics;
using analysis::WeightStatistics;

std::string_view name_of_weight(const schema::Model& model, TensorId id) {
  return weight_name(model, describe_weight(model, id));
}

/// An empty bin is a dot, so that one outlier still shows.
std::string sparkline(std::span<const std::uint64_t> bins) {
  static constexpr std::array<std::string_view, 8> bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double highest = bins.empty() ? 0 : static_cast<double>(std::ranges::max(bins));
  return join(bins, "", [&](std::uint64_t count) {
    return count == 0 ? "·" : bars[static_cast<std::size_t>(static_cast<double>(count) / highest * 7.5)];
  });
}

void add_statistics_cells(std::vector<std::string>& cells, const Statistics& numbers,
                          std::span<const std::uint64_t> bins) {
  for (const double number :
       {numbers.min, numbers.max, static_cast<double>(numbers.mean), numbers.standard_deviation()}) {
    cells.push_back(numbers.finite == 0 ? "-" : short_number(number));
  }
  const double count = static_cast<double>(numbers.finite) + static_cast<double>(numbers.nan + numbers.inf);
  cells.push_back(percentage(static_cast<double>(numbers.zeros), count));
  for (const std::uint64_t odd : {numbers.nan, numbers.inf}) cells.push_back(odd == 0 ? "" : with_commas(odd));
  cells.push_back(sparkline(bins));
}

struct WeightRemark {
  std::string_view code;
  std::string_view heading;
  bool (*applies)(const WeightStatistics&);
};

constexpr std::array weight_remarks{
    WeightRemark{"nan", "Hold NaN", [](const WeightStatistics& w) { return w.numbers && w.numbers->nan > 0; }},
    WeightRemark{"inf", "Hold infinities", [](const WeightStatistics& w) { return w.numbers && w.numbers->inf > 0; }},
    WeightRemark{"overflows-float16", "Would overflow float16",
                 [](const WeightStatistics& w) { return w.overflows_float16; }},
    WeightRemark{"all-zero", "All zero", [](const WeightStatistics& w) { return w.all_zero; }},
    WeightRemark{"duplicate", "Duplicates", [](const WeightStatistics& w) { return exists(w.duplicate_of); }},
    WeightRemark{"unreadable", "Not read", [](const WeightStatistics& w) { return w.error.has_value(); }},
};

void write_weight_remark(Output& output, const schema::Model& model, const analysis::StatisticsReport& report,
                         const WeightRemark& remark) {
  constexpr std::size_t most_named = 8;
  const auto count = static_cast<std::size_t>(std::ranges::count_if(report.weights, remark.applies));
  if (count == 0) return;
  output.write('\n', remark.heading, " (", counted(count, "weight"), ")\n");
  std::size_t named = 0;
  for (const WeightStatistics& weight : report.weights) {
    if (!remark.applies(weight)) continue;
    if (named++ == most_named) return output.write("  … and ", with_commas(count - most_named), " more\n");
    output.write("  ", shortened(name_of_weight(model, weight.id), 100));
    if (remark.code == "duplicate") output.write(" = ", shortened(name_of_weight(model, weight.duplicate_of), 100));
    output.write('\n');
  }
}

void write_statistics_members(JsonWriter& json, const Statistics& numbers, std::span<const std::uint64_t> bins) {
  const auto if_any = [&](double number) { return numbers.finite == 0 ? std::nullopt : std::optional{number}; };
  json.field("min", if_any(numbers.min));
  json.field("max", if_any(numbers.max));
  json.field("mean", if_any(static_cast<double>(numbers.mean)));
  json.field("std", if_any(numbers.standard_deviation()));
  json.field("zeros", numbers.zeros);
  json.field("nan", numbers.nan);
  json.field("inf", numbers.inf);
  if (!bins.empty()) json.key("histogram").values(bins);
}

}  // namespace

void write_statistics_text(Output& output, const schema::Model& model, const analysis::StatisticsReport& report) {
  constexpr Align right = Align::right;
  constexpr std::size_t rows_per_table = 10'000;  // A table is held in memory.
  const Table empty{{{"Name"},
                     {"Type"},
                     {"Shape"},
                     {"Min", right},
                     {"Max", right},
                     {"Mean", right},
                     {"Std", right},
                     {"Zeros", right},
                     {"NaN", right},
                     {"Inf", right},
                     {"Histogram"}}};
  Table table = empty;
  std::size_t rows = 0;
  for (const WeightStatistics& entry : report.weights) {
    if (++rows % rows_per_table == 0) std::exchange(table, empty).write_text(output);
    const schema::Weight weight = describe_weight(model, entry.id);
    std::vector<std::string> cells{shortened(weight_name(model, weight), 72),
                                   std::string{element_name(weight.tensor.type)}, sizes_text(weight.tensor.dims)};
    if (entry.numbers) add_statistics_cells(cells, *entry.numbers, entry.histogram);
    table.add(std::move(cells));
  }
  if (report.weights.empty()) return output.write("0 weights\n");
  std::vector<std::string> total{"All parameters", "", with_commas(report.total.finite)};
  add_statistics_cells(total, report.total, report.histogram);
  if (report.weights.size() > 1) table.add(std::move(total));
  table.write_text(output);
  for (const WeightRemark& remark : weight_remarks) write_weight_remark(output, model, report, remark);
}

void write_statistics_json(Output& output, const schema::Model& model, const analysis::StatisticsReport& report) {
  JsonWriter json{output};
  const auto write_entry = [&](const WeightStatistics& entry) {
    write_weight_members(json, model, describe_weight(model, entry.id));
    if (entry.numbers) write_statistics_members(json, *entry.numbers, entry.histogram);
    if (entry.error) json.field("error", entry.error->message());
    if (exists(entry.duplicate_of)) json.field("duplicate_of", name_of_weight(model, entry.duplicate_of));
    json.key("flags").array([&] {
      for (const WeightRemark& remark : weight_remarks) {
        if (remark.applies(entry)) json.value(remark.code);
      }
    });
  };
  json.object([&] {
    json.key("weights").array([&] {
      for (const WeightStatistics& entry : report.weights) json.object([&] { write_entry(entry); });
    });
    json.key("total").object([&] {
      json.field("count", report.total.finite);
      write_statistics_members(json, report.total, report.histogram);
    });
  });
}

}  // namespace onnxlens::exporter
