#include "ports.hpp"

#include <algorithm>
#include <onnxlens/wire/parse.hpp>

#include "values.hpp"

namespace onnxlens::schema::openvino {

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
  const std::int64_t most = tables_.is_legacy ? trace(id).most_selected : -1;
  const std::int64_t* const selected = std::to_address(std::ranges::find(sizes, most));
  type.shape.emplace();
  for (const std::int64_t& size : sizes)
    type.shape->push_back(size < 0 ? Dimension{} : &size == selected ? Dimension{.most = most} : Dimension{size});
  return type;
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
