#pragma once

#include <cstdint>
#include <onnxlens/schema/model.hpp>
#include <string>

namespace onnxlens::schema::openvino {

/// The XML is held as a tree, so its size has a limit: 100 bytes for each node allowed.
inline std::uint64_t most_bytes(const Limits& limits) {
  return 100 * std::uint64_t{std::max(limits.max_nodes, Limits{}.max_nodes)};
}

/// Reads the XML of an OpenVINO IR. Its weights are external data in the `.bin` of the same name.
Result<Model> read(wire::Bytes bytes, const OpenOptions& options, std::string path);

}  // namespace onnxlens::schema::openvino
