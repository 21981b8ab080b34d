#include "constants.hpp"

#include <algorithm>
#include <onnxlens/schema/elements.hpp>

#include "ids.hpp"
#include "values.hpp"

namespace onnxlens::schema::openvino {

Tensor describe_constant(Tables& tables, const Layer& layer) {
  const auto fault = [&](const std::string& predicate) {
    add_fault(tables.faults, FaultKind::bad_constant, layer, predicate);
  };
  const pugi::xml_node port = tables.ports[layer.outputs[0]].element;
  // The first files of version 10 give the type and shape on the port alone.
  const pugi::xml_attribute type = layer.data.attribute("element_type");
  const pugi::xml_attribute shape = layer.data.attribute("shape");
  Tensor tensor;
  tensor.type = element_type_of(type ? type.value() : xml::attribute(port, "precision"));
  tensor.dims = shape ? constant_sizes(shape.value()) : port_sizes(port);
  if (!tensor.elements()) fault("has a shape that is not a list of sizes, or that overflows");

  const std::int64_t offset = id_in(layer.data, "offset");
  const std::int64_t size = id_in(layer.data, "size");
  if (offset < 0 || size < 0) {
    fault("has no offset and size that are whole numbers");
    return tensor;
  }
  if (!shape) fault("has no shape");
  const auto stored = static_cast<std::uint64_t>(size);
  const std::uint64_t needed = tensor.bytes().value_or(stored);
  if (stored < needed) fault(concat("has ", stored, " bytes, but its shape needs ", needed));
  if (tensor.type == ElementType::string) tables.string_bytes = wire::saturating_add(tables.string_bytes, stored);
  tensor.storage = Storage::external;
  tensor.external = {tables.weights_file, static_cast<std::uint64_t>(offset), std::min(stored, needed)};
  return tensor;
}

/// The count, where the first string starts and where each ends, as 32-bit integers; then the characters.
std::vector<std::string_view> unpack_strings(std::string_view packed) {
  const auto number = [&](std::size_t at) {
    return static_cast<std::uint64_t>(integer_at(ElementType::uint32, std::as_bytes(std::span{packed}), at));
  };
  if (packed.size() < 8 || number(0) > packed.size() / 4 - 2) return {};
  const std::string_view characters = packed.substr(4 * (number(0) + 2));
  std::vector<std::string_view> strings;
  for (std::size_t at = 1; at <= number(0); ++at) {
    if (number(at) > number(at + 1) || number(at + 1) > characters.size()) return {};
    strings.push_back(characters.substr(number(at), number(at + 1) - number(at)));
  }
  return strings;
}

}  // namespace onnxlens::schema::openvino
