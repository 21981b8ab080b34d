#include <onnxlens/export/model_json.hpp>
#include <onnxlens/export/summary_report.hpp>

namespace onnxlens::exporter {
namespace {

void write_port_map(JsonWriter& json, std::span<const analysis::Port> ports) {
  const auto write_port = [&](const analysis::Port& port) {
    json.object([&] {
      write_type_members(json, port.declared.type);
      if (const std::string layout = port.layout_text(); !layout.empty()) json.field("layout", layout);
      if (is_known(port.inner_type)) json.field("inner_dtype", traits(port.inner_type).dtype);
      if (!port.other_names.empty()) json.key("other_names").values(port.other_names);
      write_remarks(json, port.declared.doc, port.declared.metadata);
    });
  };
  write_keyed(
      json, ports, [](const analysis::Port& port) { return port.declared.name; }, write_port);
}

void write_header_members(JsonWriter& json, const schema::Header& header) {
  json.field("ir_version", header.ir_version);
  json.key("producer").object([&] {
    json.field("name", header.producer_name);
    json.field("version", header.producer_version);
  });
  json.field("model_version", header.model_version);
  json.field("domain", header.domain);
  json.field("doc_string", header.doc);
  write_opsets(json.key("opsets"), header.opsets);
  write_properties(json.key("metadata"), header.metadata);
}

void write_graph_counts(JsonWriter& json, const schema::Model& model) {
  const schema::Graph& graph = model.graph();
  json.key("graph").object([&] {
    json.field("name", graph.name);
    json.field("nodes", graph.nodes.size());
    json.field("initializers", graph.initializers.size());
    write_remarks(json, graph.doc, graph.metadata);
  });
  json.field("total_nodes", model.nodes().size());
  json.field("subgraphs", model.graphs().size() - model.functions().size() - 1);
  json.key("functions").array([&] {
    for (const FunctionId id : model.functions()) json.value(model.function(id).full_name());
  });
}

void write_weight_totals(JsonWriter& json, const analysis::Summary& summary) {
  json.field("parameters", summary.weights.parameters);
  json.field("weight_bytes", summary.weights.bytes);
  json.key("weights_by_dtype").object([&] {
    for (const auto& [type, weights] : summary.types) {
      json.key(traits(type).dtype).object([&, &total = weights] {
        json.field("tensors", total.tensors);
        json.field("parameters", total.parameters);
        json.field("bytes", total.bytes);
      });
    }
  });
  json.key("external_files").array([&] {
    for (const analysis::ExternalFileUse& file : summary.external_files) {
      json.object([&] {
        json.field("location", file.location);
        json.field("tensors", file.tensors);
        json.field("bytes", file.bytes);
        json.field("state", to_string(file.state));
        if (!file.problem.empty()) json.field("problem", file.problem);
      });
    }
  });
}

/// What few files have.
void write_rare_members(JsonWriter& json, const schema::Header& header) {
  if (!header.configurations.empty()) {
    json.key("device_configurations").array([&] {
      for (const schema::DeviceConfiguration& configuration : header.configurations) {
        json.object([&] {
          json.field("name", configuration.name);
          json.field("device_count", configuration.device_count);
          json.key("devices").values(configuration.devices);
        });
      }
    });
  }
  if (header.training_steps > 0) json.field("training_steps", header.training_steps);
  if (header.unknown_fields > 0) json.field("unknown_fields", header.unknown_fields);
  if (header.missing_bytes > 0) json.field("missing_bytes", header.missing_bytes);
}

}  // namespace

void SummaryReport::write_json(Output& output) const {
  JsonWriter json{output};
  json.object([&] {
    json.field("file", file);
    json.field("format", model.header().format);
    json.field("file_bytes", model.file().size());
    write_header_members(json, model.header());
    write_graph_counts(json, model);
    write_port_map(json.key("inputs"), summary.inputs);
    write_port_map(json.key("outputs"), summary.outputs);
    json.key("operators").object([&] {
      for (const analysis::OperatorCount& count : summary.operators) json.field(count.name, count.nodes);
    });
    write_weight_totals(json, summary);
    write_rare_members(json, model.header());
  });
}

}  // namespace onnxlens::exporter
