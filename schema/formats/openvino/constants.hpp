#pragma once

#include "tables.hpp"

// Const layers, whose elements lie in the .bin.
namespace onnxlens::schema::openvino {

/// Without its name. It notes what is wrong with the layer's shape and place.
Tensor describe_constant(Tables& tables, const Layer& layer);

/// The elements of a string constant; none if the bytes are not such a list.
std::vector<std::string_view> unpack_strings(std::string_view packed);

}  // namespace onnxlens::schema::openvino
