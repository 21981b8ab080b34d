#include <algorithm>
#include <array>
#include <map>
#include <onnxlens/export/conversion_report.hpp>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>

#include "section.hpp"

namespace onnxlens::exporter {
namespace {

using analysis::Conversion;
using analysis::Fate;
using analysis::PortPair;

struct PortChangeWords {
  std::string_view code;
  std::string_view text;
};

const PortChangeWords& port_change_words(analysis::PortChange change) {
  static constexpr std::array<PortChangeWords, 10> words{{
      {"removed", "removed"},
      {"added", "added"},
      {"renamed", "renamed"},
      {"reordered", "at another position"},
      {"type", "another element type"},
      {"shape", "another shape"},
      {"axes-reordered", "axes in another order"},
      {"dynamic-lost", "dynamic dimensions lost"},
      {"dynamic-bounded", "dynamic dimensions bounded"},
      {"made-dynamic", "made dynamic"},
  }};
  return words[static_cast<std::size_t>(change)];
}

std::string_view fate_name(Fate fate) {
  constexpr std::array<std::string_view, 4> names{"traced", "fused", "folded", "missing"};
  return names[static_cast<std::size_t>(fate)];
}

/// The inputs or the outputs of both models.
struct ConvertedEnds {
  std::string_view kind;
  std::span<const PortPair> pairs;
  std::span<const analysis::Port> source;
  std::span<const analysis::Port> converted;

  [[nodiscard]] std::string_view name(const PortPair& pair) const {
    return (pair.source ? source[*pair.source] : converted[*pair.converted]).declared.name;
  }
  [[nodiscard]] std::string before(const PortPair& pair) const {
    return pair.source ? describe(source[*pair.source]) : "";
  }
  [[nodiscard]] std::string after(const PortPair& pair) const {
    if (!pair.converted) return {};
    const analysis::Port& port = converted[*pair.converted];
    const bool is_renamed = std::ranges::count(pair.changes, analysis::PortChange::renamed) > 0;
    return concat(is_renamed ? shortened(port.declared.name, 48) + " " : "", describe(port));
  }
  static std::string describe(const analysis::Port& port) {
    const std::string layout = shortened(port.layout_text(), 24);
    return concat(type_name(port.declared.type), ' ', declared_shape_text(port.declared.type),
                  layout.empty() ? "" : " ", layout);
  }
};

std::array<ConvertedEnds, 2> ends_of(const Conversion& conversion) {
  const analysis::Summary& source = conversion.source.summary;
  const analysis::Summary& converted = conversion.converted.summary;
  return {{{"input", conversion.inputs, source.inputs, converted.inputs},
           {"output", conversion.outputs, source.outputs, converted.outputs}}};
}

std::string name_or_place(const schema::Model& model, NodeId node) {
  const std::string_view name = model.node(node).name;
  return name.empty() ? concat('#', node_place(model, node)) : std::string{name};
}

/// Those of the source that have a fate.
template <class Use>
void for_each_source_node(const ConversionReport& report, Use use) {
  for (const GraphId graph : report.source.graphs()) {
    if (exists(report.source.graph(graph).function)) continue;
    for (const NodeId node : report.source.graph(graph).nodes)
      use(node, report.conversion.fates[node], report.conversion.layers[to_index(node)]);
  }
}

class ConversionText {
 public:
  ConversionText(const ConversionReport& report, Output& output, bool all)
      : report_(report), conversion_(report.conversion), output_(output), all_(all) {}

  void write() {
    write_ends();
    write_precision();
    write_nodes();
    Groups unsourced;
    for (const NodeId layer : conversion_.unsourced)
      unsourced[{report_.converted.op(layer).full_name(), ""}].push_back(layer);
    write_groups("Layers that name no source node", report_.converted, unsourced);
    write_verdict();
  }

 private:
  /// Nodes by their operator and what became of them.
  using Groups = std::map<std::pair<std::string, std::string>, std::vector<NodeId>>;

  void write_ends() {
    Table table{{{""}, {""}, {""}, {""}, {""}, {""}}};
    for (const ConvertedEnds& ends : ends_of(conversion_)) {
      for (const PortPair& pair : ends.pairs) {
        const std::string after = ends.after(pair);
        table.add(
            {pair.changes.empty() ? "=" : "~", std::string{ends.kind}, shortened(ends.name(pair), 48),
             ends.before(pair), pair.changes.empty() || after.empty() ? "" : "→ " + after,
             join(pair.changes, ", ", [](analysis::PortChange change) { return port_change_words(change).text; })});
      }
    }
    write_section(output_, "Inputs and outputs", table);
  }

  void write_precision() {
    Table table{{{""}, {"Source"}, {"Converted"}}};
    const auto add = [&](const char* label, auto show) {
      table.add({label, show(conversion_.source), show(conversion_.converted)});
    };
    add("Weights", [](const Conversion::Side& side) {
      std::vector<std::string> parts;
      for (const analysis::TypeTotal& total : side.summary.types) {
        if (total.weights.parameters > 0)
          parts.push_back(concat(element_name(total.type), ' ', short_bytes(total.weights.bytes)));
      }
      return parts.empty() ? "none" : join(parts, ", ");
    });
    if (conversion_.source.quantizers + conversion_.converted.quantizers > 0)
      add("Quantized activations", [](const Conversion::Side& side) { return with_commas(side.quantizers); });
    add("Parameters", [](const Conversion::Side& side) { return with_commas(side.cost.parameters); });
    if (conversion_.source.has_all_macs && conversion_.converted.has_all_macs)
      add("Multiply-accumulates", [](const Conversion::Side& side) { return with_commas(side.cost.macs); });
    write_section(output_, "Precision and cost", table);
  }

  void write_nodes() {
    Groups kept;
    Groups folded;
    Groups missing;
    for_each_source_node(report_, [&](NodeId node, Fate fate, std::span<const NodeId> layers) {
      const auto layer_text = [&](NodeId layer) {
        const std::string type = shortened(report_.converted.op(layer).full_name(), 40);
        return all_ ? concat(type, ' ', shortened(name_or_place(report_.converted, layer), 80)) : type;
      };
      const std::size_t shown = all_ ? layers.size() : std::min<std::size_t>(layers.size(), 4);
      const std::string into =
          layers.empty() ? ""
                         : concat(fate == Fate::fused ? "→ part of " : "→ ",
                                  join(layers.first(shown), " + ", layer_text), shown < layers.size() ? " + …" : "");
      (fate == Fate::missing  ? missing
       : fate == Fate::folded ? folded
                              : kept)[{report_.source.op(node).full_name(), into}]
          .push_back(node);
    });
    write_groups("Nodes and their layers", report_.source, kept);
    write_groups("Nodes that need no layer: constants, shape arithmetic and copies", report_.source, folded);
    write_groups("Nodes without a counterpart", report_.source, missing);
  }

  void write_groups(std::string_view title, const schema::Model& model, const Groups& groups) {
    Table table{{{"", Align::right}, {""}, {""}, {""}}};
    for (const auto& [key, nodes] : groups) {
      const auto name = [&](NodeId node) {
        return all_ ? name_or_place(model, node) : shortened(name_or_place(model, node), 32);
      };
      const std::size_t shown = all_ ? nodes.size() : std::min<std::size_t>(nodes.size(), 2);
      const std::string names = join(std::span{nodes}.first(shown), ", ", name) + (shown < nodes.size() ? ", …" : "");
      table.add(
          {with_commas(nodes.size()), shortened(key.first, 40), all_ ? names : key.second, all_ ? key.second : names});
    }
    write_section(output_, title, table);
  }

  void write_verdict() {
    std::uint64_t changed = 0;
    for (const ConvertedEnds& ends : ends_of(conversion_))
      changed += std::ranges::count_if(ends.pairs, [](const PortPair& pair) { return !pair.changes.empty(); });
    const std::uint64_t missing = std::ranges::count(conversion_.fates, Fate::missing);
    output_.write(changed == 0 ? "The inputs and outputs are the same"
                               : concat(with_commas(changed), " of the inputs and outputs changed"),
                  "; ",
                  missing == 0 ? "every node is accounted for" : counted(missing, "node") + " without a counterpart",
                  ". What each layer computes and the values of weights are not compared.\n");
  }

  const ConversionReport& report_;
  const Conversion& conversion_;
  Output& output_;
  bool all_;
};

void write_conversion_changes(JsonWriter& json, const ConversionReport& report) {
  for (const ConvertedEnds& ends : ends_of(report.conversion)) {
    for (const PortPair& pair : ends.pairs) {
      for (const analysis::PortChange change : pair.changes) {
        json.object([&] {
          json.field("kind", ends.kind);
          json.field("name", ends.name(pair));
          json.field("message", concat(port_change_words(change).text, ": ", ends.before(pair),
                                       pair.source && pair.converted ? " → " : "", ends.after(pair)));
          json.field("action", port_change_words(change).code);
        });
      }
    }
  }
  for_each_source_node(report, [&](NodeId node, Fate fate, std::span<const NodeId> /*layers*/) {
    if (fate != Fate::missing) return;
    json.object([&] {
      json.field("kind", "node");
      json.field("name", report.source.node(node).name);
      json.field("message", report.source.op(node).full_name() + " has no counterpart");
      json.field("action", "removed");
      json.key("node_a").node(report.source, node);
    });
  });
}

void write_conversion_side(JsonWriter& json, const schema::Model& model, const Conversion::Side& side) {
  json.object([&] {
    json.field("format", model.header().format);
    json.key("weight_bytes_by_dtype").object([&] {
      for (const analysis::TypeTotal& total : side.summary.types)
        json.field(traits(total.type).dtype, total.weights.bytes);
    });
    json.field("quantized_activations", side.quantizers);
    json.field("parameters", side.cost.parameters);
    json.field("macs", side.has_all_macs ? std::optional{side.cost.macs} : std::nullopt);
  });
}

void write_node_identity(JsonWriter& json, const schema::Model& model, NodeId node) {
  json.key("node").node(model, node);
  json.field("name", model.node(node).name);
  json.field("op", model.op(node).full_name());
}

}  // namespace

void ConversionReport::write_text(Output& output, bool all) const { ConversionText{*this, output, all}.write(); }

void ConversionReport::write_json(Output& output) const {
  JsonWriter json{output};
  const auto write_layers = [&](std::span<const NodeId> layers) {
    json.array([&] {
      for (const NodeId layer : layers) json.object([&] { write_node_identity(json, converted, layer); });
    });
  };
  json.object([&] {
    json.field("same", conversion.is_faithful());
    json.key("changes").array([&] { write_conversion_changes(json, *this); });
    write_conversion_side(json.key("source"), source, conversion.source);
    write_conversion_side(json.key("converted"), converted, conversion.converted);
    json.key("nodes").array([&] {
      for_each_source_node(*this, [&](NodeId node, Fate fate, std::span<const NodeId> layers) {
        json.object([&] {
          write_node_identity(json, source, node);
          json.field("fate", fate_name(fate));
          json.key("layers");
          write_layers(layers);
        });
      });
    });
    json.key("layers_without_source");
    write_layers(conversion.unsourced);
  });
}

}  // namespace onnxlens::exporter
