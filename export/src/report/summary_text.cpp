// The summary for people. Text and Markdown are written from the same tables.
#include <algorithm>
#include <onnxlens/analysis/dim_names.hpp>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/model_json.hpp>
#include <onnxlens/export/names.hpp>
#include <onnxlens/export/summary_report.hpp>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>
#include <unordered_set>

#include "header_words.hpp"

namespace onnxlens::exporter {
namespace {

struct SummarySection {
  std::string_view title;
  Table table;
  std::size_t left_out = 0;  ///< Entries that found no room.
};

enum class SummaryMedium : std::uint8_t { screen, document };

class SummaryTables {
 public:
  SummaryTables(const SummaryReport& report, SummaryMedium medium)
      : model_(report.model),
        summary_(report.summary),
        complete_(report.complete),
        on_screen_(medium == SummaryMedium::screen) {}

  [[nodiscard]] Table facts() const {
    const schema::Header& header = model_.header();
    Table table = titled({{"Property"}, {"Value"}});
    const auto add = [&](const char* label, std::string_view text) {
      if (!text.empty()) table.add({label, cut(text, value_width)});
    };
    add("Format", format());
    add("Opsets", opsets_text(header));
    add("Producer", concat(header.producer_name, header.producer_name.empty() ? "" : " ", header.producer_version));
    add("Domain", header.domain);
    if (header.model_version != 0) add("Version", concat(header.model_version));
    add("About", header.doc.empty() ? model_.graph().doc : header.doc);
    add("Graph", graph_counts());
    add("Nested", nested_counts());
    add("Weights", weight_totals());
    add("Dynamic", dynamic_names());
    add("Devices", join(header.configurations, ", ", [](const auto& each) { return each.name; }));
    if (header.training_steps > 0) add("Training", counted(header.training_steps, "step") + ", not shown");
    if (header.unknown_fields > 0) add("Unknown", counted(header.unknown_fields, "field") + " that ONNX 1.22 lacks");
    if (header.missing_bytes > 0) add("Cut short", "at least " + counted(header.missing_bytes, "byte") + " missing");
    return table;
  }

  [[nodiscard]] std::vector<SummarySection> sections() const {
    std::vector<SummarySection> all{ports("Inputs", summary_.inputs),
                                    ports("Outputs", summary_.outputs),
                                    operators(),
                                    weights(),
                                    external_files(),
                                    metadata()};
    std::erase_if(all, [](const SummarySection& section) { return section.table.empty(); });
    return all;
  }

 private:
  static constexpr std::size_t line_width = 98;
  static constexpr std::size_t value_width = 84;
  static constexpr std::size_t name_width = 48;
  static constexpr std::size_t most_folded = 5000;  // Of the names that are candidates for ten rows.

  /// On a screen, the content of most columns speaks for itself.
  [[nodiscard]] Table titled(std::vector<Column> columns) const {
    for (Column& column : columns) column.title = on_screen_ ? "" : column.title;
    return Table{std::move(columns)};
  }

  /// A single entry more takes no more room than the line that would stand for it.
  [[nodiscard]] std::size_t room(std::size_t count, std::size_t most) const {
    return complete_ || !on_screen_ || count <= most + 1 ? count : most;
  }

  /// Line breaks in prose become spaces.
  [[nodiscard]] std::string cut(std::string_view text, std::size_t width) const {
    std::string line;
    for (const char c : text) {
      const bool blank = c == ' ' || c == '\n' || c == '\r' || c == '\t';
      if (!blank || (!line.empty() && line.back() != ' ')) line += blank ? ' ' : c;
    }
    if (line.ends_with(' ')) line.pop_back();
    return complete_ ? line : shortened(line, on_screen_ ? width : 4 * width);
  }

  [[nodiscard]] std::string format() const {
    const schema::Header& header = model_.header();
    return concat(header.format_title, header.ir_version ? concat(", IR version ", *header.ir_version) : "", ", ",
                  short_bytes(model_.file().size()));
  }

  [[nodiscard]] std::string graph_counts() const {
    const schema::Graph& graph = model_.graph();
    return concat(cut(graph.name, 40), graph.name.empty() ? "" : ": ", counted(graph.nodes.size(), "node"), ", ",
                  counted(graph.initializers.size(), "initializer"));
  }

  [[nodiscard]] std::string nested_counts() const {
    const std::size_t functions = model_.functions().size();
    const std::size_t bodies = model_.graphs().size() - functions - 1;
    if (functions + bodies == 0) return {};
    return concat(counted(model_.nodes().size() - model_.graph().nodes.size(), "more node"), " in ",
                  bodies > 0 ? counted(bodies, "subgraph") : "", bodies > 0 && functions > 0 ? " and " : "",
                  functions > 0 ? counted(functions, "function") : "");
  }

  [[nodiscard]] std::string weight_totals() const {
    const analysis::WeightTotal& total = summary_.weights;
    if (total.tensors == 0) return "none";
    const std::string parameters = total.parameters < 100'000
                                       ? counted(total.parameters, "parameter")
                                       : short_count(static_cast<double>(total.parameters)) + " parameters";
    return concat(parameters, ", ", short_bytes(total.bytes));
  }

  /// The names that `--dim` takes.
  [[nodiscard]] std::string dynamic_names() const {
    std::unordered_set<std::string_view, wire::TextHash> seen;
    std::vector<std::string_view> names;
    for (const analysis::Port& port : std::span{summary_.inputs}.first(room(summary_.inputs.size(), most_folded))) {
      if (!port.declared.type.shape) continue;
      for (const schema::Dimension& dimension : *port.declared.type.shape) {
        if (!analysis::is_placeholder(dimension.name) && seen.insert(dimension.name).second)
          names.push_back(dimension.name);
      }
    }
    return join(fold_names(names), ", ", [](const NameGroup& group) { return group.pattern; });
  }

  static std::string port_note(const analysis::Port& port) {
    const schema::Type& type = port.declared.type;
    const bool dynamic = type.shape && !std::ranges::all_of(*type.shape, &schema::Dimension::is_fixed);
    std::vector<std::string> notes{shortened(port.layout_text(), name_width), dynamic ? "dynamic" : ""};
    if (!port.other_names.empty()) notes.push_back("also " + shortened(join(port.other_names, ", "), name_width));
    if (is_known(port.inner_type)) notes.push_back(concat(element_name(port.inner_type), " inside"));
    std::erase(notes, "");
    return join(notes, ", ");
  }

  [[nodiscard]] SummarySection ports(std::string_view title, const std::vector<analysis::Port>& ports) const {
    const std::size_t considered = room(ports.size(), most_folded);
    std::vector<std::string_view> names;
    std::vector<std::string> kinds;
    for (std::size_t at = 0; at < considered; ++at) {
      const schema::Declaration& declared = ports[at].declared;
      names.push_back(declared.name);
      const bool like_last =
          at > 0 && declared.type == ports[at - 1].declared.type && port_note(ports[at]) == port_note(ports[at - 1]);
      if (complete_) {
        kinds.push_back(concat(at));
      } else {
        kinds.push_back(like_last ? kinds.back()
                                  : concat(type_name(declared.type), ' ', declared_shape_text(declared.type), ' ',
                                           port_note(ports[at])));
      }
    }
    const std::vector<NameGroup> groups = fold_names(names, kinds);
    SummarySection section{title, titled({{"Name"}, {"Type"}, {"Shape"}, {"Notes"}}), ports.size()};
    for (const NameGroup& group : std::span{groups}.first(room(groups.size(), 10))) {
      const analysis::Port& port = ports[group.members.front()];
      const std::string count = group.members.size() > 1 ? concat(" (", with_commas(group.members.size()), ')') : "";
      section.table.add({(complete_ ? group.pattern : shortened(group.pattern, name_width)) + count,
                         type_name(port.declared.type), declared_shape_text(port.declared.type), port_note(port)});
      section.left_out -= group.members.size();
    }
    return section;
  }

  /// On a screen, in as many columns as fit, filled downwards.
  [[nodiscard]] SummarySection operators() const {
    const std::span<const analysis::OperatorCount> all = summary_.operators;
    const std::size_t shown = room(all.size(), 60);
    std::vector<std::string> names;
    for (const analysis::OperatorCount& count : all.first(shown)) names.push_back(cut(count.name, name_width));
    const auto fits = [&](std::size_t rows) {
      std::size_t width = 0;
      for (std::size_t top = 0; top < shown; top += rows) {
        std::size_t widest = 0;
        for (std::size_t at = top; at < std::min(top + rows, shown); ++at) widest = std::max(widest, names[at].size());
        width += with_commas(all[top].nodes).size() + widest + 4;
      }
      return width <= line_width;
    };
    std::size_t columns = on_screen_ ? 6 : 1;
    while (columns > 1 && !fits((shown + columns - 1) / columns)) --columns;
    const std::size_t rows = (shown + columns - 1) / columns;

    std::vector<Column> layout;
    for (std::size_t column = 0; column < columns; ++column)
      layout.insert(layout.end(), {{"Nodes", Align::right}, {"Operator"}});
    SummarySection section{"Operators", titled(std::move(layout)), all.size() - shown};
    for (std::size_t row = 0; row < rows; ++row) {
      std::vector<std::string> cells;
      for (std::size_t at = row; at < shown; at += rows)
        cells.insert(cells.end(), {with_commas(all[at].nodes), names[at]});
      section.table.add(std::move(cells));
    }
    return section;
  }

  /// With its noun only where the column has no title. A plural keeps the column's digits in line.
  [[nodiscard]] std::string amount(std::uint64_t count, std::string_view noun) const {
    return on_screen_ ? counted(count, noun) + (count == 1 ? " " : "") : with_commas(count);
  }

  [[nodiscard]] SummarySection weights() const {
    SummarySection section{
        "Weights", titled({{"Type"}, {"Tensors", Align::right}, {"Parameters", Align::right}, {"Size", Align::right}})};
    for (const auto& [type, total] : summary_.types) {
      section.table.add({std::string{element_name(type)}, amount(total.tensors, "tensor"),
                         total.parameters > 0 ? amount(total.parameters, "parameter") : "", short_bytes(total.bytes)});
    }
    return section;
  }

  [[nodiscard]] SummarySection external_files() const {
    std::vector<const analysis::ExternalFileUse*> files;
    for (const analysis::ExternalFileUse& file : summary_.external_files) files.push_back(&file);
    // Those with a problem must not be among the ones left out.
    std::ranges::stable_partition(files, [](const auto* file) { return file->state != analysis::FileState::present; });
    const std::size_t shown = room(files.size(), 4);
    SummarySection section{"External files",
                           titled({{"File"}, {"Tensors", Align::right}, {"Size", Align::right}, {"State"}}),
                           files.size() - shown};
    for (const analysis::ExternalFileUse* file : std::span{files}.first(shown)) {
      section.table.add({cut(file->location, name_width), amount(file->tensors, "tensor"), short_bytes(file->bytes),
                         std::string{to_string(file->state)}});
    }
    return section;
  }

  [[nodiscard]] SummarySection metadata() const {
    const std::span<const schema::Property> all = model_.header().metadata;
    const std::size_t shown = room(all.size(), 12);
    SummarySection section{"Metadata", titled({{"Key"}, {"Value"}}), all.size() - shown};
    for (const schema::Property& entry : all.first(shown))
      section.table.add({cut(entry.key, 30), cut(entry.value, 66)});
    return section;
  }

  const schema::Model& model_;
  const analysis::Summary& summary_;
  bool complete_;
  bool on_screen_;
};

}  // namespace

void SummaryReport::write_text(Output& output) const {
  const SummaryTables tables{*this, SummaryMedium::screen};
  output.write(output.styled(Style::strong, printable(file)), '\n');
  tables.facts().write_text(output, "  ");
  for (const SummarySection& section : tables.sections()) {
    output.write('\n', output.styled(Style::strong, section.title), '\n');
    section.table.write_text(output, "  ");
    if (section.left_out > 0) output.write("  … and ", with_commas(section.left_out), " more; --all lists them\n");
  }
}

void SummaryReport::write_markdown(Output& output) const {
  const SummaryTables tables{*this, SummaryMedium::document};
  output.write("## ", markdown_text(file), "\n\n");
  tables.facts().write_markdown(output);
  for (const SummarySection& section : tables.sections()) {
    output.write("\n### ", section.title, "\n\n");
    section.table.write_markdown(output);
  }
}

}  // namespace onnxlens::exporter
