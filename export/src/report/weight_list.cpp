#include <array>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/export/weight_report.hpp>
#include <onnxlens/wire/checked.hpp>

namespace onnxlens::exporter {
namespace {

std::string_view storage_name(schema::Storage storage) {
  static constexpr std::array<std::string_view, 5> names{"none", "raw", "typed", "external", "sparse"};
  return names[static_cast<std::size_t>(storage)];
}

std::string storage_text(const schema::Tensor& tensor) {
  switch (tensor.storage) {
    case schema::Storage::external:
      return concat(shortened(tensor.external.location, 60), " at ", with_commas(tensor.external.offset));
    case schema::Storage::sparse: return "in the file, sparse";
    case schema::Storage::none: return "no data";
    default: return "in the file";
  }
}

/// Empty for an initializer of the main graph.
std::string holder_text(const schema::Model& model, TensorId id) {
  const schema::TensorEntry& place = model.place(id);
  if (exists(place.owner)) return "Constant #" + node_place(model, place.owner);
  const schema::Graph& graph = model.graph(place.graph);
  if (!exists(graph.owner)) return {};
  return concat(shortened(graph.attribute_name, 40), " of #", node_place(model, graph.owner));
}

}  // namespace

void write_weight_list_text(Output& output, const schema::Model& model, std::span<const TensorId> weights) {
  Table table{{{"Name"}, {"Type"}, {"Shape"}, {"Size", Align::right}, {"Stored"}, {"Held by"}}};
  std::uint64_t parameters = 0;
  std::uint64_t bytes = 0;
  for (const TensorId id : weights) {
    const schema::Weight weight = describe_weight(model, id);
    table.add({shortened(weight_name(model, weight), 400), std::string{element_name(weight.tensor.type)},
               sizes_text(weight.tensor.dims), short_bytes(weight.bytes), storage_text(weight.tensor),
               holder_text(model, id)});
    if (weight.holds_parameters()) parameters = wire::saturating_add(parameters, weight.elements);
    bytes = wire::saturating_add(bytes, weight.bytes);
  }
  table.write_text(output);
  output.write(table.empty() ? "" : "\n", counted(weights.size(), "weight"), ", ", counted(parameters, "parameter"),
               ", ", short_bytes(bytes), '\n');
}

void write_weight_list_json(Output& output, const schema::Model& model, std::span<const TensorId> weights) {
  JsonWriter json{output};
  json.object([&] {
    json.key("weights").array([&] {
      for (const TensorId id : weights)
        json.object([&] { write_weight_members(json, model, describe_weight(model, id)); });
    });
  });
}

void write_weight_members(JsonWriter& json, const schema::Model& model, const schema::Weight& weight) {
  const schema::Tensor& tensor = weight.tensor;
  json.field("name", weight_name(model, weight));
  json.field("dtype", traits(tensor.type).dtype);
  json.key("shape").values(tensor.dims);
  json.field("bytes", weight.bytes);
  json.field("storage", storage_name(tensor.storage));
  if (tensor.storage == schema::Storage::external) {
    json.field("location", tensor.external.location);
    json.field("offset", tensor.external.offset);
  }
  const schema::TensorEntry& place = model.place(weight.id);
  const schema::Graph& graph = model.graph(place.graph);
  if (exists(place.owner)) {
    json.key("node").node(model, place.owner);
  } else if (exists(graph.owner)) {
    json.key("graph").object([&] {
      json.key("node").node(model, graph.owner);
      json.field("attribute", graph.attribute_name.substr(0, schema::longest_in_path));
    });
  }
}

}  // namespace onnxlens::exporter
