#include "ports.hpp"

#include <algorithm>
#include <map>
#include <onnxlens/wire/parse.hpp>

#include "values.hpp"

namespace onnxlens::schema::openvino {
namespace {

/// As a port has them. Nothing for an unknown rank.
std::optional<Sizes> stated_sizes(const Layer& parameter) {
  const pugi::xml_attribute text = parameter.data.attribute("shape");
  const std::optional<std::vector<Dimension>> shape = text ? parse_shape(text.value()) : std::nullopt;
  if (!shape) return std::nullopt;
  Sizes sizes;
  for (const Dimension& dimension : *shape) sizes.push_back(dimension.size.value_or(-1));
  return sizes;
}

std::vector<LayerId> find_edited_parameters(const Tables& tables) {
  std::map<LayerId, std::optional<Sizes>> stated;
  std::vector<LayerId> edited;
  for (const Port& port : tables.ports) {
    const LayerId from = exists(port.source) ? tables.ports[port.source].layer : no<LayerId>;
    if (!exists(from) || tables.layers[from].kind != LayerKind::parameter) continue;
    const auto [entry, is_new] = stated.try_emplace(from);
    if (is_new) entry->second = stated_sizes(tables.layers[from]);
    const Sizes written = port_sizes(port.element);
    // A port that leaves a size open says nothing wrong.
    const auto holds = [](std::int64_t size, std::int64_t given) { return size < 0 || size == given; };
    if (!entry->second || written.empty() || std::ranges::equal(written, *entry->second, holds)) continue;
    edited.push_back(from);
    entry->second.reset();
  }
  return edited;
}

IdVector<LayerId, bool> layers_after(const Tables& tables, std::vector<LayerId> waiting) {
  IdVector<LayerId, std::vector<LayerId>> readers(tables.layers.size());
  for (const Port& port : tables.ports) {
    if (exists(port.source)) readers[tables.ports[port.source].layer].push_back(port.layer);
  }
  IdVector<LayerId, bool> is_reached(tables.layers.size());
  while (!waiting.empty()) {
    const LayerId layer = waiting.back();
    waiting.pop_back();
    for (const LayerId reader : readers[layer]) {
      if (!is_reached[reader]) waiting.push_back(reader);
      is_reached[reader] = true;
    }
  }
  return is_reached;
}

}  // namespace

Type PortTypes::operator[](PortId id) const {
  const Port& port = tables_.ports[id];
  const Layer& layer = tables_.layers[port.layer];
  Type type{TypeKind::tensor, port.type};
  // A Parameter's own attributes are what OpenVINO reads, and only they hold bounds.
  if (layer.kind == LayerKind::parameter) {
    if (const pugi::xml_attribute stated = layer.data.attribute("element_type"))
      type.element = element_type_of(stated.value());
    if (const pugi::xml_attribute stated = layer.data.attribute("shape")) {
      type.shape = parse_shape(stated.value());
      return type;
    }
  }
  const std::span<const std::int64_t> sizes = tables_.sizes[to_index(id)];
  if (!port.element || (sizes.empty() && trace(id).lacks_rank)) return type;
  if (!edits().parameters.empty() && edits().is_outdated[port.layer]) {
    type.shape.emplace(sizes.size());
    return type;
  }
  const std::int64_t most = tables_.is_legacy ? trace(id).most_selected : -1;
  const std::int64_t* const selected = std::to_address(std::ranges::find(sizes, most));
  type.shape.emplace();
  for (const std::int64_t& size : sizes)
    type.shape->push_back(size < 0 ? Dimension{} : &size == selected ? Dimension{.most = most} : Dimension{size});
  return type;
}

const PortTypes::Edits& PortTypes::edits() const {
  std::call_once(edits_found_, [this] {
    edits_.parameters = find_edited_parameters(tables_);
    if (!edits_.parameters.empty()) edits_.is_outdated = layers_after(tables_, edits_.parameters);
  });
  return edits_;
}

const PortTypes::Trace& PortTypes::trace(PortId id) const {
  std::call_once(traced_, [this] {
    traces_.resize(tables_.ports.size());
    for (const Layer& layer : tables_.layers) {
      const bool loses = loses_rank(layer);
      const std::int64_t most = most_selected(layer);
      for (const PortId port : layer.outputs) {
        const std::span<const std::int64_t> sizes = tables_.sizes[to_index(port)];
        traces_[port] = {loses && sizes.empty(), std::ranges::count(sizes, most) > 0 ? most : -1};
      }
    }
  });
  return traces_[id];
}

bool PortTypes::loses_rank(const Layer& layer) const {
  if (layer.kind == LayerKind::parameter) return !parse_shape(xml::attribute(layer.data, "shape"));
  if (tables_.is_legacy) return false;
  if (layer.type.name == "If" || layer.type.name == "Loop") return true;
  const bool keeps_rank = layer.type.name.starts_with("Reduce") || layer.type.name == "Gather";
  return std::ranges::any_of(layer.inputs, [&](PortId input) {
    const PortId source = tables_.ports[input].source;
    if (!exists(source) || traces_[source].lacks_rank) return true;
    return !keeps_rank && std::ranges::count(tables_.sizes[to_index(source)], -1) > 0;
  });
}

std::int64_t PortTypes::most_selected(const Layer& layer) const {
  if (layer.type.name == "NonMaxSuppression" && !layer.outputs.empty() &&
      !wire::lists_word("opset1 opset2 opset3 opset4", layer.type.version)) {
    const std::span<const std::int64_t> sizes = tables_.sizes[to_index(layer.outputs[0])];
    return sizes.empty() ? -1 : sizes[0];
  }
  for (const PortId input : layer.inputs) {
    const PortId source = tables_.ports[input].source;
    if (exists(source) && traces_[source].most_selected >= 0) return traces_[source].most_selected;
  }
  return -1;
}

ElementType legacy_type(ElementType stored, LayerKind end) {
  if (end == LayerKind::parameter) return stored == ElementType::float16 ? ElementType::float32 : stored;
  return is_integer(stored) && traits(stored).bits >= 32 ? ElementType::int32 : ElementType::float32;
}

}  // namespace onnxlens::schema::openvino
