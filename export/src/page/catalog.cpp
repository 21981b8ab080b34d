#include "catalog.hpp"

#include <algorithm>
#include <array>
#include <onnxlens/analysis/weight_stats.hpp>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/model_json.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/schema/weights.hpp>
#include <onnxlens/wire/text_table.hpp>

#include "parts.hpp"
#include "rows.hpp"

namespace onnxlens::exporter::viewer {
namespace {

constexpr std::size_t longest_text = 600;
constexpr std::uint64_t most_values = 64;

/// Names, each as the length that it shares with an earlier name and the rest. That makes them five times smaller.
class NameColumn {
 public:
  void add(std::string_view name, std::string_view earlier) {
    // The script counts in UTF-16, which agrees with bytes only in ASCII.
    const auto is_shared = [](char a, char b) { return a == b && a >= ' ' && a <= '~'; };
    const auto shared = static_cast<std::uint32_t>(std::ranges::mismatch(name, earlier, is_shared).in1 - name.begin());
    shared_.push_back(shared);
    append(rests_, printable(name.substr(shared)), '\n');
  }

  void write(JsonWriter& json) const {
    json.key("names").object([&] {
      json.key("shared").values(shared_);
      json.field("rests", rests_);
    });
  }

 private:
  std::vector<std::uint32_t> shared_;
  std::string rests_;
};

/// Empty for a large tensor, and for one in an external file.
std::string stored_values(const schema::Model& model, const schema::Weight& weight) {
  const schema::Tensor& tensor = weight.tensor;
  const bool is_inline = tensor.storage == schema::Storage::raw || tensor.storage == schema::Storage::typed;
  if (!is_inline || weight.elements > most_values || tensor.stored_bytes > 4096) return {};
  if (tensor.type == schema::ElementType::string)
    return join(model.strings(weight.id), ", ", [](std::string_view text) { return shortened(text, 40); });
  const Result<wire::Bytes> data = model.data(weight.id);
  std::string text;
  for (std::size_t at = 0; data && at < weight.elements; ++at)
    append(text, at == 0 ? "" : ", ", element_text(tensor.type, data->span(), at));
  return text;
}

void add_statistics(std::string& table, const analysis::WeightStatistics& statistics) {
  if (statistics.error) add_row(table, "Statistics", "the data cannot be read");
  if (!statistics.numbers) return;
  const analysis::Statistics& numbers = *statistics.numbers;
  if (numbers.finite > 0) {
    add_row(table, "Minimum", short_number(numbers.min));
    add_row(table, "Maximum", short_number(numbers.max));
    add_row(table, "Mean", short_number(static_cast<double>(numbers.mean)));
    add_row(table, "Deviation", short_number(numbers.standard_deviation()));
  }
  add_row(table, "Zeros", with_commas(numbers.zeros));
  if (numbers.nan > 0) add_row(table, "NaN", with_commas(numbers.nan));
  if (numbers.inf > 0) add_row(table, "Infinite", with_commas(numbers.inf));
}

/// The standard layers of OpenVINO have no domain, and are not ONNX's.
std::string_view domain_text(const schema::Operator& op) {
  return op.domain.empty() && op.format != schema::onnx_format ? op.format : domain_name(op.domain);
}

class CatalogWriter {
 public:
  CatalogWriter(JsonWriter& json, const analysis::Network& network, const PageOptions& options)
      : json_(json), network_(network), model_(network.model()), wiring_(model_.wiring()), options_(options) {
    texts_.add("");
  }

  void run() {
    json_.key("operators").array([&] {
      for (const OperatorId id : model_.operators())
        json_.values(std::array{printable(model_.op(id).name), printable(domain_text(model_.op(id)))});
    });
    json_.key("graphs").array([&] {
      for (const GraphId id : model_.graphs()) json_.object([&] { write_graph(id); });
    });
    json_.key("nodes").object([&] { write_nodes(); });
    json_.key("values").object([&] { write_values(); });
    json_.key("vertices").object([&] { write_vertices(); });
    json_.key("scopes").array([&] {
      for (const analysis::ScopeId id : network_.graph().scopes()) json_.object([&] { write_scope(id); });
    });
    json_.key("texts").values(texts_.texts());
  }

 private:
  template <class Range, class Entry>
  void column(std::string_view name, const Range& ids, Entry entry) {
    json_.key(name).array([&] {
      for (const auto id : ids) json_.value(entry(id));
    });
  }

  void write_graph(GraphId id) {
    const schema::Graph& graph = model_.graph(id);
    const bool is_function = exists(graph.function) && !exists(graph.owner);
    json_.field("label",
                shortened(is_function ? model_.function(graph.function).name_in_path() : graph.attribute_name, 120));
    json_.field("owner", number_of(graph.owner));
    json_.field("first", to_index(graph.nodes[0]));
    json_.field("count", graph.nodes.size());
    column("inputs", wiring_.inputs(id), number_of<ValueId>);
    column("outputs", wiring_.outputs(id), number_of<ValueId>);
  }

  void write_nodes() {
    NameColumn names;
    column("details", model_.nodes(), [&](NodeId id) {
      const schema::Node node = model_.node(id);
      names.add(node.name, node_names_.empty() ? "" : node_names_.back());
      node_names_.add(node.name);
      return node_details(id, node);
    });
    names.write(json_);
    column("operators", model_.nodes(), [&](NodeId id) { return to_index(model_.operator_id(id)); });
    column("inputCounts", model_.nodes(), [&](NodeId id) { return wiring_.inputs(id).size(); });
    column("outputCounts", model_.nodes(), [&](NodeId id) { return wiring_.outputs(id).size(); });
    json_.key("ports").array([&] {
      for (const NodeId id : model_.nodes()) {
        for (const ValueId value : wiring_.inputs(id)) json_.value(number_of(value));
        for (const ValueId value : wiring_.outputs(id)) json_.value(number_of(value));
      }
    });
    if (options_.diagram.timing)
      column("ms", model_.nodes(), [&](NodeId id) { return static_cast<float>(options_.diagram.timing->ms[id]); });
  }

  std::uint32_t node_details(NodeId id, const schema::Node& node) {
    std::string table;
    for (const AttributeId place : model_.attributes(id)) {
      const schema::Attribute attribute = model_.attribute(place);
      add_row(table, shortened(attribute.name, 80), attribute_text(model_, attribute, longest_text));
    }
    add_row(table, "doc string", shortened(node.doc, longest_text));
    return table.empty() ? 0 : texts_.add(std::move(table)).number;
  }

  void write_values() {
    NameColumn names;
    std::string_view previous;
    for (const ValueId id : wiring_.values()) {
      const schema::Value& value = wiring_.value(id);
      const bool follows_producer = exists(value.producer) && !node_names_[value.producer].empty();
      names.add(value.name, follows_producer ? node_names_[value.producer] : previous);
      previous = value.name;
    }
    names.write(json_);
    column("producers", wiring_.values(), [&](ValueId id) { return number_of(wiring_.value(id).producer); });
    column("facts", wiring_.values(), [&](ValueId id) { return fact_text(network_.shapes()[id]); });
    json_.key("weights").values(weight_details());
  }

  /// "float32 batch×3" and, after a tab, the elements that inference knows.
  std::uint32_t fact_text(const analysis::Fact& fact) {
    const auto [known, is_new] = facts_.try_emplace(&fact);
    if (!is_new || fact.kind == schema::TypeKind::unknown) return known->second;
    const analysis::DimList integers = fact.value_from_external ? analysis::DimList{} : fact.integers();
    const std::string elements = join(integers, ", ", [](analysis::Dim dim) { return to_string(dim); });
    return known->second =
               texts_.add(concat(shortened(to_string(fact), longest_text), '\t', shortened(elements, longest_text)))
                   .number;
  }

  IdVector<ValueId, std::uint32_t> weight_details() {
    const std::vector<TensorId> ids = schema::weight_ids(model_);
    const analysis::StatisticsReport report =
        options_.statistics ? analysis::weight_statistics(model_, ids) : analysis::StatisticsReport{};
    IdVector<TensorId, std::uint32_t> tables(model_.tensors().size());
    IdVector<ValueId, std::uint32_t> details(wiring_.values().size());
    for (std::size_t at = 0; at < ids.size(); ++at) {
      const schema::Weight weight{model_, ids[at]};
      std::string table;
      add_row(table, "Size", concat(counted(weight.elements, "element"), ", ", short_bytes(weight.bytes)));
      if (weight.tensor.storage == schema::Storage::external) add_row(table, "Stored", "in an external file");
      add_row(table, "Values", stored_values(model_, weight));
      if (options_.statistics) add_statistics(table, report.weights[at]);
      tables[ids[at]] = texts_.add(std::move(table)).number;
      const NodeId owner = model_.place(ids[at]).owner;
      if (exists(owner) && exists(wiring_.output(owner))) details[wiring_.output(owner)] = tables[ids[at]];
    }
    for (const ValueId id : wiring_.values()) {
      if (const TensorId stored = wiring_.value(id).initializer; exists(stored)) details[id] = tables[stored];
    }
    return details;
  }

  void write_vertices() {
    const analysis::DataGraph& graph = network_.graph();
    column("nodes", graph.vertices(), [&](VertexId id) { return number_of(graph[id].node); });
    column("scopes", graph.vertices(), [&](VertexId id) { return to_index(graph[id].scope); });
    column("parameters", graph.vertices(), [&](VertexId id) { return whole(network_.work(id).parameters); });
    column("macs", graph.vertices(), [&](VertexId id) { return whole(network_.work(id).macs); });
    json_.key("marks").array([&] {
      for (const VertexId id : graph.vertices()) {
        for (const analysis::Mark& mark : graph.marks(id)) json_.values(std::array{to_index(mark.node), to_index(id)});
      }
    });
  }

  static std::uint64_t whole(double count) { return static_cast<std::uint64_t>(std::clamp(count, 0.0, 1.8e19)); }

  /// Inside a function, each call has shapes of its own.
  void write_scope(analysis::ScopeId id) {
    const analysis::Scope& scope = network_.graph().scope(id);
    json_.field("holder", number_of(scope.holder));
    json_.field("graph", to_index(scope.graph));
    json_.key("facts").object([&] {
      if (!exists(model_.graph(scope.graph).function) || scope.vertices.empty()) return;
      const auto write_fact = [&](ValueId value) {
        if (exists(value)) json_.field(concat(to_index(value)), fact_text(network_.fact(scope.vertices[0], value)));
      };
      std::ranges::for_each(wiring_.inputs(scope.graph), write_fact);
      for (const NodeId node : model_.graph(scope.graph).nodes)
        std::ranges::for_each(wiring_.outputs(node), write_fact);
    });
  }

  JsonWriter& json_;
  const analysis::Network& network_;
  const schema::Model& model_;
  const schema::Wiring& wiring_;
  const PageOptions& options_;
  wire::TextTable texts_;
  IdVector<NodeId, std::string_view> node_names_;
  std::unordered_map<const analysis::Fact*, std::uint32_t> facts_;
};

}  // namespace

void write_catalog(JsonWriter& json, const analysis::Network& network, const PageOptions& options) {
  CatalogWriter{json, network, options}.run();
}

void write_modules(JsonWriter& json, const Blocks& blocks) {
  IdVector<VertexId, std::string_view> modules(blocks.network().graph().vertices().size());
  blocks.for_each_block(blocks.root(), [&](BlockId id) {
    if (blocks[id].kind == analysis::BlockKind::op) modules[blocks[id].lead] = blocks.module(id);
  });
  NameColumn names;
  std::string_view previous;
  for (const std::string_view module : modules) names.add(module, std::exchange(previous, module));
  json.key("modules").object([&] { names.write(json); });
}

}  // namespace onnxlens::exporter::viewer
