#include "timing.hpp"

#include <algorithm>
#include <array>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/text.hpp>

#include "cost_rows.hpp"

namespace onnxlens::exporter {
namespace {

using analysis::CostGrouping;
using analysis::CostReport;
using analysis::CostRow;
using analysis::Timing;
using schema::ProfileRow;

struct ProfileWords {
  std::string_view code;
  std::string_view text;
};

const ProfileWords& profile_words(schema::ProfileKind kind) {
  static constexpr std::array<ProfileWords, 4> words{{{"benchmark_app", "benchmark_app's counters"},
                                                      {"execution_graph", "OpenVINO's execution graph"},
                                                      {"onnxruntime", "ONNX Runtime's profile"},
                                                      {"trtexec", "trtexec's profile"}}};
  return words[static_cast<std::size_t>(kind)];
}

/// The slowest first.
std::vector<const ProfileRow*> rows_without_nodes(const Timing& timing) {
  std::vector<const ProfileRow*> rows;
  for (std::size_t at = 0; at < timing.profile.rows.size(); ++at) {
    if (timing.nodes_of_rows[at].empty() && timing.profile.rows[at].ms > 0) rows.push_back(&timing.profile.rows[at]);
  }
  std::ranges::stable_sort(rows, std::greater{}, &ProfileRow::ms);
  return rows;
}

/// No padding, steps of one and the usual modes say nothing about a layer's speed.
bool is_telling(const schema::Attribute& attribute) {
  const auto all_are = [&](std::int64_t usual) {
    return std::ranges::count(attribute.integers, usual) == std::ssize(attribute.integers);
  };
  if (attribute.name.starts_with("auto_") || attribute.text == "false") return false;
  if (attribute.name == "strides" || attribute.name == "dilations") return !all_are(1);
  if (attribute.name == "group") return attribute.integer != 1;
  return !attribute.name.starts_with("pads") && !attribute.name.starts_with("kernel_");
}

std::string layer_settings(const schema::Model& model, const analysis::SlowLayer& layer) {
  constexpr std::size_t most = 4;
  std::vector<std::string> parts;
  if (!layer.weight_shape.empty()) parts.push_back("by " + shortened(layer.weight_shape, 40));
  if (!layer.output_shape.empty()) parts.push_back("to " + shortened(layer.output_shape, 40));
  for (const AttributeId id : model.attributes(layer.node)) {
    const schema::Attribute attribute = model.attribute(id);
    const bool is_window = layer.weight_shape.empty() && attribute.name.starts_with("kernel");
    if (parts.size() < 2 + most && (is_window || is_telling(attribute)))
      parts.push_back(concat(shortened(attribute.name, 24), ' ', attribute_text(model, attribute, 20)));
  }
  return join(parts, ", ");
}

class TimeTables {
 public:
  TimeTables(Output& output, const schema::Model& model, const CostReport& report)
      : output_(output), model_(model), report_(report), timing_(report.times->timing) {}

  void write() {
    if (report_.grouping != CostGrouping::node) write_layers();
    write_rows(title_of_rows(report_.grouping), report_.rows);
    if (report_.grouping == CostGrouping::op) write_rows("Slowest blocks", report_.times->blocks);
    write_rows_without_nodes();
  }

 private:
  static Table timed_table(std::vector<Column> columns, std::string_view last = {}) {
    constexpr Align right = Align::right;
    columns.insert(columns.end(), {{"MACs", right}, {"Per MAC", right}, {"Time", right}, {"Share", right}, {last}});
    return Table{std::move(columns)};
  }

  void add(Table& table, std::vector<std::string> cells, double ms, std::uint64_t macs,
           const std::optional<std::string>& last = {}) const {
    const auto count = static_cast<double>(macs);
    cells.insert(cells.end(), {macs == 0 ? "" : short_count(count), macs == 0 || ms <= 0 ? "" : short_time(ms / count),
                               short_time(ms), percentage(ms, timing_.total_ms),
                               last.value_or(share_bar(ms / timing_.total_ms, 20))});
    table.add(std::move(cells));
  }

  void write_table(const Table& table) {
    if (table.empty()) return;
    output_.write('\n');
    table.write_text(output_);
  }

  void write_layers() {
    Table table = timed_table({{"#", Align::right}, {"Slowest layers"}, {"Operator"}}, "Attributes");
    for (const analysis::SlowLayer& layer : report_.times->layers) {
      const std::uint64_t macs = model_.bodies(layer.node).empty() ? report_.costs.nodes[layer.node].macs : 0;
      add(table,
          {node_place(model_, layer.node), shortened(model_.node(layer.node).name, 36),
           shortened(model_.op(layer.node).name, 24)},
          layer.ms, macs, layer_settings(model_, layer));
    }
    write_table(table);
  }

  void write_rows(std::string_view title, std::span<const CostRow> rows) {
    const bool are_nodes = report_.grouping == CostGrouping::node;
    Table table =
        timed_table({{"#", Align::right}, {title}, {are_nodes ? "Operator" : "Module"}, {"Nodes", Align::right}});
    for (const CostRow& row : rows) {
      if (row.time_ms <= 0 && row.cost.macs == 0) continue;
      const bool is_node = are_nodes && exists(row.node);
      add(table,
          {is_node ? node_place(model_, row.node) : "", cost_row_label(row, 56),
           shortened(is_node ? model_.op(row.node).name : row.module, 32),
           is_node || row.count == 0 ? "" : with_commas(row.count)},
          row.time_ms, row.cost.macs);
    }
    write_table(table);
  }

  void write_rows_without_nodes() {
    constexpr std::size_t most = 8;
    const std::vector<const ProfileRow*> rows = rows_without_nodes(timing_);
    Table table = timed_table({{"Time without a node"}, {"Operator"}, {""}});
    double rest = 0;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const ProfileRow& row = *rows[at];
      if (at < most)
        add(table, {shortened(row.name, 56), shortened(row.op, 24), row.inserted ? "inserted" : "unmatched"}, row.ms,
            0);
      rest += at < most ? 0 : row.ms;
    }
    if (rows.size() > most)
      add(table, {concat("… and ", with_commas(rows.size() - most), " more; --json lists them"), "", ""}, rest, 0);
    write_table(table);
  }

  Output& output_;
  const schema::Model& model_;
  const CostReport& report_;
  const Timing& timing_;
};

void write_slow_layer(JsonWriter& json, const schema::Model& model, const CostReport& report,
                      const analysis::SlowLayer& layer) {
  json.key("node").node(model, layer.node);
  json.field("name", model.node(layer.node).name);
  json.field("op", model.op(layer.node).full_name());
  json.field("kernel", layer.kernel);
  json.field("settings", layer_settings(model, layer));
  write_time_members(json, layer.ms, model.bodies(layer.node).empty() ? report.costs.nodes[layer.node].macs : 0);
}

}  // namespace

void add_time_totals(Table& totals, const Timing& timing) {
  const std::uint64_t runs = timing.profile.runs;
  totals.add({"Time", concat(short_time(timing.total_ms), " a run, by ", profile_words(timing.profile.kind).text,
                             runs > 1 ? "; the mean of " + counted(runs, "run") : "")});
  const auto add = [&](const char* label, double ms) {
    totals.add({label, concat(short_time(ms), "  (", percentage(ms, timing.total_ms), ')')});
  };
  add("  in nodes", timing.matched_ms);
  if (timing.inserted_ms > 0) add("  in inserted copies", timing.inserted_ms);
  if (timing.unmatched_ms > 0) add("  matching no node", timing.unmatched_ms);
}

void write_time_tables(Output& output, const schema::Model& model, const CostReport& report) {
  TimeTables{output, model, report}.write();
}

void write_time_members(JsonWriter& json, double ms, std::uint64_t macs) {
  json.field("time_ms", ms);
  if (macs != 0 && ms > 0) json.field("ns_per_mac", ms * 1e6 / static_cast<double>(macs));
}

void write_profile_object(JsonWriter& json, const schema::Model& model, const CostReport& report) {
  const Timing& timing = report.times->timing;
  json.object([&] {
    json.field("kind", profile_words(timing.profile.kind).code);
    json.field("runs", timing.profile.runs == 0 ? std::nullopt : std::optional{timing.profile.runs});
    json.field("total_ms", timing.total_ms);
    json.field("matched_ms", timing.matched_ms);
    json.field("inserted_ms", timing.inserted_ms);
    json.field("unmatched_ms", timing.unmatched_ms);
    json.key("slowest").array([&] {
      for (const analysis::SlowLayer& layer : report.times->layers)
        json.object([&] { write_slow_layer(json, model, report, layer); });
    });
    json.key("without_node").array([&] {
      for (const ProfileRow* row : rows_without_nodes(timing)) {
        json.object([&] {
          json.field("name", row->name);
          json.field("op", row->op);
          json.field("time_ms", row->ms);
          json.field("inserted", row->inserted);
        });
      }
    });
  });
}

}  // namespace onnxlens::exporter
