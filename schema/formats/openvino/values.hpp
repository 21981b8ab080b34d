#pragma once

#include <onnxlens/schema/attribute.hpp>
#include <onnxlens/schema/tensor.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "../xml.hpp"

// The values that an IR writes as text.
namespace onnxlens::schema::openvino {

/// Of a port's `precision` ("FP16") or a layer's `element_type` ("f16"); `undefined` if it is neither.
ElementType element_type_of(std::string_view name);

/// A layer's `version`, as OpenVINO takes it: an opset, or the name of an extension.
std::string_view layer_version(pugi::xml_node layer);

/// A `shape` attribute, such as "1..10,3,?". Nothing for an unknown rank ("...") and for other text.
std::optional<std::vector<Dimension>> parse_shape(std::string_view text);

/// A port's `<dim>`s: -1 for a dynamic one, and less for what is not a size.
Sizes port_sizes(pugi::xml_node port);

/// A number, a list of numbers or text, whichever it reads as.
Attribute typed_attribute(std::string_view name, std::string_view text);

}  // namespace onnxlens::schema::openvino
