#pragma once

#include <onnxlens/schema/attribute.hpp>
#include <onnxlens/schema/tensor.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "../xml.hpp"

// The values that an IR writes as text.
namespace onnxlens::schema::openvino {

/// Of a port's `precision` ("FP16") or a layer's `element_type` ("f16", in any case); `undefined` if it is neither.
ElementType element_type_of(std::string_view name);
/// Whether OpenVINO takes this very spelling for an `element_type`, or for a `precision`.
bool is_element_type_name(std::string_view name);
bool is_precision_name(std::string_view name);

/// A `shape` attribute, such as "1..10,3,?". Nothing for an unknown rank ("...") and for other text.
std::optional<std::vector<Dimension>> parse_shape(std::string_view text);
/// Whether it is either a list of dimensions or an unknown rank.
bool is_shape(std::string_view text);
/// The `shape` of a Const, with -1 for what is not a size.
Sizes constant_sizes(std::string_view text);

/// A port's `<dim>`s: -1 for a dynamic one, and less for what is not a size.
Sizes port_sizes(pugi::xml_node port);

/// A number, a list of numbers or text, whichever it reads as.
Attribute typed_attribute(std::string_view name, std::string_view text);

}  // namespace onnxlens::schema::openvino
