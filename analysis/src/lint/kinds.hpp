#pragma once

#include <array>
#include <onnxlens/analysis/findings.hpp>

// What `lint` can report. docs/lint.md lists the same codes.
namespace onnxlens::analysis::lints::kinds {

// Work that the graph need not do.
inline constexpr FindingKind nop_transpose{"nop-transpose", Severity::warning,
                                           "A Transpose that keeps the order may still copy its input."};
inline constexpr FindingKind consecutive_transposes{"consecutive-transposes", Severity::warning,
                                                    "Each Transpose copies the whole tensor."};
inline constexpr FindingKind identity{"identity", Severity::note,
                                      "They do nothing, and keep compilers from matching the operators around them."};
inline constexpr FindingKind redundant_cast{
    "redundant-cast", Severity::note,
    "Each Cast is a pass over the whole tensor, and may keep its neighbours from fusing."};
inline constexpr FindingKind unfused_batch_norm{
    "unfused-batch-norm", Severity::warning,
    "With fixed statistics, BatchNormalization is a scale and shift that the weights can absorb."};
inline constexpr FindingKind missed_fusion{
    "missed-fusion", Severity::note,
    "One operator is faster than several, where the runtime does not fuse them itself."};
inline constexpr FindingKind foldable_constants{"foldable-constants", Severity::note,
                                                "What depends on weights alone can be computed once, ahead of time."};

// Types and shapes.
inline constexpr FindingKind precision_change{
    "precision-change", Severity::note,
    "Each change is a pass over the tensor. Keep those that guard accuracy, as around a norm."};
inline constexpr FindingKind float64{"float64", Severity::warning,
                                     "Most accelerators have no float64, or a slow one. Export in float32."};
inline constexpr FindingKind float_compute{"float-compute", Severity::note,
                                           "What stays in float gains nothing from integer hardware."};
inline constexpr FindingKind dynamic_dimensions{
    "dynamic-dimensions", Severity::note,
    "Some compilers need fixed sizes, and most plan better with them. Fix those that never vary."};
inline constexpr FindingKind nhwc_input{
    "nhwc-input", Severity::note,
    "Convolutions take the channels first, so this costs a Transpose. Check the layout that you feed."};
inline constexpr FindingKind large_gather{
    "large-gather", Severity::note,
    "Lookups this large are bound by memory, and some accelerators leave them to the CPU."};
inline constexpr FindingKind data_dependent_shape{"data-dependent-shape", Severity::warning,
                                                  "Such shapes make a device wait for the host, and static compilers "
                                                  "refuse them. Consider cutting the model before these nodes."};

// What nothing uses.
inline constexpr FindingKind unused_input{"unused-input", Severity::warning, "A caller must feed it all the same."};
inline constexpr FindingKind unused_node{"unused-node", Severity::warning, "No output depends on them."};
inline constexpr FindingKind unused_weight{"unused-weight", Severity::warning, "They only make the file larger."};
inline constexpr FindingKind duplicate_weights{"duplicate-weights", Severity::warning, "Nodes can share one copy."};
inline constexpr FindingKind duplicate_node_name{"duplicate-node-name", Severity::warning,
                                                 "ONNX Runtime refuses a graph in which two nodes have one name."};

// Runtimes.
inline constexpr FindingKind invalid_model{
    "invalid-model", Severity::warning,
    "Run onnxlens check --full for the whole list. Other advice may be wrong until it passes."};
inline constexpr FindingKind runtime_version{"runtime-version", Severity::note, ""};
inline constexpr FindingKind old_opset{
    "old-opset", Severity::warning,
    "ONNX Runtime supports opset 7 and later. Export again, or use onnx.version_converter."};
inline constexpr FindingKind contrib_operator{"contrib-operator", Severity::note,
                                              "Other runtimes may lack ONNX Runtime's own operators."};

// Other people's files.
inline constexpr FindingKind custom_domain{
    "custom-domain", Severity::warning,
    "The model needs a library that defines these operators. Load only one that you trust."};
inline constexpr FindingKind python_operator{
    "python-operator", Severity::warning,
    "A runtime that has this operator runs code that the model names. Do not run a stranger's."};
inline constexpr FindingKind unbounded_loop{"unbounded-loop", Severity::warning,
                                            "Only the data ends it. Run the model with a time limit."};
inline constexpr FindingKind unused_bytes{"unused-bytes", Severity::warning,
                                          "No runtime reads them, so they can hide anything."};
inline constexpr FindingKind local_path{"local-path", Severity::warning,
                                        "Paths give away user names and the layout of a machine."};

// With a target.
inline constexpr FindingKind unsupported_operator{"unsupported-operator", Severity::error,
                                                  "Replace these operators, or cut the model before them."};
inline constexpr FindingKind unsupported_opset{"unsupported-opset", Severity::error,
                                               "Export the model at an opset that the list has."};
inline constexpr FindingKind partial_operator{"partial-operator", Severity::warning,
                                              "The target's documentation says which attributes and types it takes."};
inline constexpr FindingKind target_list{"target-list", Severity::note, ""};

inline constexpr std::array all{&nop_transpose,
                                &consecutive_transposes,
                                &identity,
                                &redundant_cast,
                                &unfused_batch_norm,
                                &missed_fusion,
                                &foldable_constants,
                                &precision_change,
                                &float64,
                                &float_compute,
                                &dynamic_dimensions,
                                &nhwc_input,
                                &large_gather,
                                &data_dependent_shape,
                                &unused_input,
                                &unused_node,
                                &unused_weight,
                                &duplicate_weights,
                                &duplicate_node_name,
                                &invalid_model,
                                &runtime_version,
                                &old_opset,
                                &contrib_operator,
                                &custom_domain,
                                &python_operator,
                                &unbounded_loop,
                                &unused_bytes,
                                &local_path,
                                &unsupported_operator,
                                &unsupported_opset,
                                &partial_operator,
                                &target_list};

}  // namespace onnxlens::analysis::lints::kinds
