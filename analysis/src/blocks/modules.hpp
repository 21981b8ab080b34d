#pragma once

#include <cstddef>
#include <onnxlens/schema/model.hpp>
#include <span>
#include <string_view>

// The paths by which exporters say where a node came from: "encoder/layer.0" or "encoder.layer.0".
namespace onnxlens::analysis::blocks {

/// Empty if the exporter does not say.
std::string_view module_of(const schema::Model& model, NodeId node);

/// The module that the name of a node's weight gives: "layer1.0.conv1" for "layer1.0.conv1.weight". May be empty.
std::string_view module_of_weight(const schema::Model& model, NodeId node);

/// Where the part of a path that starts at `from` ends. An index belongs to the name before it.
std::size_t part_end(std::string_view path, std::size_t from);

/// The parts that both paths start with.
std::string_view common_module(std::string_view a, std::string_view b);

/// What the paths have in common, leaving out empty ones.
std::string_view shared_module(std::span<const std::string_view> modules);

std::string_view last_part(std::string_view path);

/// "layers" for "layers.3".
std::string_view without_index(std::string_view part);

}  // namespace onnxlens::analysis::blocks
