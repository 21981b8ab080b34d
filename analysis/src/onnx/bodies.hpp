#pragma once

#include <cstddef>
#include <onnxlens/schema/model.hpp>
#include <optional>

namespace onnxlens::analysis::onnx {

/// The output of a Loop's or Scan's body that feeds one of its inputs in the next turn.
inline std::optional<std::size_t> carried_from(const schema::Model& model, NodeId holder, GraphId body,
                                               std::size_t input) {
  // A Loop's body takes the turn's number and the condition first, and gives the condition first.
  if (model.op(holder).name == "Loop") return input >= 2 ? std::optional{input - 1} : std::nullopt;
  const std::optional<schema::Attribute> scanned = model.attribute(holder, "num_scan_inputs");
  const bool is_state =
      scanned && scanned->integer < std::ssize(model.graph(body).inputs) - static_cast<std::ptrdiff_t>(input);
  return is_state ? std::optional{input} : std::nullopt;
}

}  // namespace onnxlens::analysis::onnx
