// The conversion's metadata, flattened to dotted keys.
#include <algorithm>
#include <onnxlens/wire/parse.hpp>

#include "tables.hpp"

namespace onnxlens::schema::openvino {
namespace {

// Model Optimizer lists every flag that it has. These change what a caller must feed, or say where
// the model came from, so they go first.
constexpr std::string_view telling_keys =
    "framework input_model data_type compress_fp16 compress_to_fp16 input_shape layout mean_values scale scale_values "
    "reverse_input_channels";

void flatten(Tables& tables, pugi::xml_node section, std::string_view prefix, unsigned depth,
             std::vector<Property>& into) {
  constexpr unsigned deepest = 16;
  constexpr std::size_t longest_prefix = 200;
  for (const pugi::xml_node entry : section.children()) {
    if (entry.type() != pugi::node_element) continue;
    const std::string_view name = entry.attribute("name") ? xml::attribute(entry, "name") : entry.name();
    const std::string_view key =
        prefix.empty() ? name : tables.keep(concat(prefix.substr(0, longest_prefix), '.', name));
    const std::string_view text = wire::trimmed(entry.child_value());
    if (entry.attribute("value") || !text.empty())
      into.push_back({key, entry.attribute("value") ? xml::attribute(entry, "value") : text});
    if (depth < deepest) flatten(tables, entry, key, depth + 1, into);
  }
}

/// The means that OpenVINO subtracts from an input of an early file, in a layer that the file does not list.
void add_means(Tables& tables, pugi::xml_node section, std::vector<Property>& into) {
  std::vector<std::string_view> means;
  for (const pugi::xml_node channel : section.children("channel")) {
    if (const pugi::xml_node mean = channel.child("mean"))
      means.emplace_back(mean.attribute("value").as_string("image"));
  }
  if (!means.empty()) into.push_back({"pre-process.mean_values", tables.keep(join(means, ", "))});
}

void find_producer(Header& header) {
  for (const auto& [key, producer] :
       {Property{"MO_version", "Model Optimizer"}, {"Runtime_version", "OpenVINO"}, {"OpenVINO Runtime", "OpenVINO"}}) {
    const auto entry = std::ranges::find(header.metadata, key, &Property::key);
    if (entry == header.metadata.end()) continue;
    header.producer_name = producer;
    header.producer_version = entry->value;
    return;
  }
}

}  // namespace

void read_header(Tables& tables, Header& header) {
  const pugi::xml_node net = tables.document.document_element();
  flatten(tables, net.child("rt_info"), {}, 0, header.metadata);
  flatten(tables, net.child("meta_data"), {}, 0, header.metadata);
  flatten(tables, net.child("quantization_parameters"), "quantization_parameters", 0, header.metadata);
  add_means(tables, net.child("pre-process"), header.metadata);
  find_producer(header);
  std::ranges::stable_partition(header.metadata, [](const Property& entry) {
    return wire::lists_word(telling_keys, entry.key.substr(entry.key.rfind('.') + 1));
  });
}

}  // namespace onnxlens::schema::openvino
