#pragma once

#include <array>
#include <onnxlens/analysis/findings.hpp>

// What `check` reports of an IR alone. docs/check.md lists the same codes.
namespace onnxlens::analysis::openvino::kinds {

inline constexpr FindingKind layer_id{"layer-id", Severity::error,
                                      "Give each layer of a graph, and each port of a layer, a number of its own."};
inline constexpr FindingKind bad_layer{"bad-layer", Severity::error,
                                       "Give each layer a name, a type and a version, and each Parameter a shape such "
                                       "as 1..8,3,? and a type such as f32."};
inline constexpr FindingKind unknown_layer{
    "unknown-layer", Severity::error, "Correct the layer's type or version, or load the extension that defines it."};
inline constexpr FindingKind dead_part{"dead-part", Severity::warning,
                                       "OpenVINO skips what no output depends on; connect it, or remove it."};
inline constexpr FindingKind bad_edge{"bad-edge", Severity::error,
                                      "Lead each edge from an output port to an input port that has no other."};
inline constexpr FindingKind unconnected_port{"unconnected-port", Severity::error,
                                              "Add the edge, or remove the layer."};
inline constexpr FindingKind bad_port{
    "bad-port", Severity::error,
    "Give each port one size, or -1, for each axis, and each output a precision such as FP32."};
inline constexpr FindingKind port_mismatch{
    "port-mismatch", Severity::warning,
    "OpenVINO works the shapes out anew; save the model with it to bring the file up to date."};
inline constexpr FindingKind bad_constant{"bad-constant", Severity::error,
                                          "Give the Const a type, a shape, an offset and a size that fit each other."};
inline constexpr FindingKind port_map{"port-map", Severity::error,
                                      "Map the layer's ports to Parameter and Result layers of its body."};
inline constexpr FindingKind unpaired_state{"unpaired-state", Severity::error,
                                            "Give each Assign a ReadValue with the same variable_id."};
inline constexpr FindingKind no_result{"no-result", Severity::warning,
                                       "Lead each output of the model to a Result layer."};
inline constexpr FindingKind extension_layer{"extension-layer", Severity::note,
                                             "Load the extension that defines it before the model."};

inline constexpr std::array all{&layer_id,         &bad_layer, &unknown_layer,  &dead_part,    &bad_edge,
                                &unconnected_port, &bad_port,  &port_mismatch,  &bad_constant, &port_map,
                                &unpaired_state,   &no_result, &extension_layer};

}  // namespace onnxlens::analysis::openvino::kinds
