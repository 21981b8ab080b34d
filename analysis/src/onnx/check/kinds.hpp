#pragma once

#include <array>
#include <onnxlens/analysis/findings.hpp>

// What `check` can report. docs/check.md lists the same codes.
namespace onnxlens::analysis::checks::kinds {

// The model.
inline constexpr FindingKind cut_short{"cut-short", Severity::error, "Download or copy the file again."};
inline constexpr FindingKind ir_version{
    "ir-version", Severity::error,
    "Set ir_version to the one that the exporter's onnx has, or check it with a newer onnxlens."};
inline constexpr FindingKind opset_import{
    "opset-import", Severity::error,
    "Import each domain that nodes use in opset_import, which came with IR version 3."};
inline constexpr FindingKind opset_version{"opset-version", Severity::warning,
                                           "Import each domain once, at a version that the standard has."};
inline constexpr FindingKind domain_spelling{
    "domain-spelling", Severity::error,
    "Write the standard domain as an empty string: onnx.checker takes no other spelling."};
inline constexpr FindingKind duplicate_metadata{"duplicate-metadata", Severity::error, "Keep one entry for each key."};

// Graphs.
inline constexpr FindingKind missing_name{"missing-name", Severity::error, "Give it a name."};
inline constexpr FindingKind missing_type{"missing-type", Severity::error,
                                          "Declare an element type and a rank; the dimensions may be left unknown."};
inline constexpr FindingKind undefined_input{
    "undefined-input", Severity::error,
    "Define the value as an input, an initializer or the output of an earlier node."};
inline constexpr FindingKind undefined_output{"undefined-output", Severity::error,
                                              "Have a node of this graph write it; an Identity will do."};
inline constexpr FindingKind node_order{"node-order", Severity::error,
                                        "Sort the nodes so that each comes after those that it reads."};
inline constexpr FindingKind cycle{
    "cycle", Severity::error,
    "Break the cycle: state that feeds back belongs in a Loop or Scan, or in an input and an output."};
inline constexpr FindingKind duplicate_value{"duplicate-value", Severity::error, "Give each value a name of its own."};
inline constexpr FindingKind shadowed_value{"shadowed-value", Severity::warning,
                                            "Give it a name that no graph around it uses."};
inline constexpr FindingKind initializer_not_input{"initializer-not-input", Severity::error,
                                                   "List it among the inputs, or raise ir_version to 4."};
inline constexpr FindingKind duplicate_node_name{
    "duplicate-node-name", Severity::warning,
    "Give each node its own name, or none: ONNX Runtime refuses the model as it is."};

// Nodes.
inline constexpr FindingKind unknown_operator{"unknown-operator", Severity::error,
                                              "Correct the operator's name or domain, or import an opset that has it."};
inline constexpr FindingKind removed_operator{
    "removed-operator", Severity::error, "Export the model again, or import the opset that the node was written for."};
inline constexpr FindingKind experimental_operator{"experimental-operator", Severity::warning,
                                                   "Replace it with standard operators; few runtimes still have it."};
inline constexpr FindingKind custom_operator{"custom-operator", Severity::note, "Make sure that your runtime has it."};
inline constexpr FindingKind input_count{"input-count", Severity::error,
                                         "Give the node the inputs that its operator takes at this opset."};
inline constexpr FindingKind output_count{"output-count", Severity::error,
                                          "Give the node the outputs that its operator has at this opset."};
inline constexpr FindingKind missing_attribute{"missing-attribute", Severity::error, "Set the attribute."};
inline constexpr FindingKind unknown_attribute{
    "unknown-attribute", Severity::error, "Remove the attribute, or import the opset that the node was written for."};
inline constexpr FindingKind duplicate_attribute{"duplicate-attribute", Severity::error,
                                                 "Keep one attribute of each name."};
inline constexpr FindingKind attribute_type{
    "attribute-type", Severity::error,
    "Give the attribute one value, of the type that it declares and its operator takes."};
inline constexpr FindingKind attribute_reference{
    "attribute-reference", Severity::warning,
    "Refer only to an attribute of the function around the node, and give no value."};

// Stored tensors.
inline constexpr FindingKind tensor_type{"tensor-type", Severity::error,
                                         "Set data_type to an element type of the standard."};
inline constexpr FindingKind unknown_element_type{
    "unknown-element-type", Severity::warning,
    "Use an element type of the standard, or check it with a newer onnxlens."};
inline constexpr FindingKind tensor_shape{"tensor-shape", Severity::error,
                                          "Give the tensor dimensions of 0 or more whose product fits 63 bits."};
inline constexpr FindingKind tensor_storage{
    "tensor-storage", Severity::error,
    "Keep the elements in one place: raw_data, the list for their type, or an external file."};
inline constexpr FindingKind tensor_size{"tensor-size", Severity::error,
                                         "Export the model again: its data and its shape disagree."};
inline constexpr FindingKind sparse_tensor{
    "sparse-tensor", Severity::error,
    "Store a list of values, and as many int64 indices in ascending order inside the shape."};
inline constexpr FindingKind external_missing{"external-missing", Severity::error,
                                              "Put the file beside the model, or name its folder with --data-dir."};
inline constexpr FindingKind external_refused{
    "external-refused", Severity::error,
    "Keep external data in regular files under the model's folder, named by relative paths."};
inline constexpr FindingKind external_range{"external-range", Severity::error,
                                            "Get the data file that was exported with this model, whole."};
inline constexpr FindingKind unchecked_data{"unchecked-data", Severity::note,
                                            "Check the model as a file, with its external data beside it."};

// Functions.
inline constexpr FindingKind function_definition{
    "function-definition", Severity::error,
    "Define each function once, with a name, a domain, and outputs and attributes that differ."};
inline constexpr FindingKind function_opset{"function-opset", Severity::error,
                                            "Import the same opset in the function as in the model."};
inline constexpr FindingKind function_cycle{"function-cycle", Severity::error,
                                            "Write the repetition as a Loop: a function may not call itself."};
inline constexpr FindingKind function_use{"function-use", Severity::warning,
                                          "Make the function and its calls agree on inputs, outputs and attributes."};

// With inference.
inline constexpr FindingKind type_constraint{"type-constraint", Severity::error,
                                             "Cast the value to a type that the operator takes at this opset."};
inline constexpr FindingKind type_mismatch{"type-mismatch", Severity::error,
                                           "Cast one of the values, or correct the type that the file declares."};
inline constexpr FindingKind operator_rule{"operator-rule", Severity::error,
                                           "Correct the node by the documentation of its operator."};
inline constexpr FindingKind weight_shape{
    "weight-shape", Severity::warning,
    "Export the model again, or replace the tensor. A runtime may fail on it, or give wrong numbers without a word."};
inline constexpr FindingKind shape_contradiction{"shape-contradiction", Severity::error,
                                                 "Correct the node, or the shapes of the inputs that lead to it."};
inline constexpr FindingKind declared_shape{"declared-shape", Severity::error,
                                            "Correct the shape that the file declares, or remove it."};
inline constexpr FindingKind body_contradiction{"body-contradiction", Severity::warning,
                                                "Correct the shapes, unless that body never runs on them."};

inline constexpr std::array all{&cut_short,
                                &ir_version,
                                &opset_import,
                                &opset_version,
                                &domain_spelling,
                                &duplicate_metadata,
                                &missing_name,
                                &missing_type,
                                &undefined_input,
                                &undefined_output,
                                &node_order,
                                &cycle,
                                &duplicate_value,
                                &shadowed_value,
                                &initializer_not_input,
                                &duplicate_node_name,
                                &unknown_operator,
                                &removed_operator,
                                &experimental_operator,
                                &custom_operator,
                                &input_count,
                                &output_count,
                                &missing_attribute,
                                &unknown_attribute,
                                &duplicate_attribute,
                                &attribute_type,
                                &attribute_reference,
                                &tensor_type,
                                &unknown_element_type,
                                &tensor_shape,
                                &tensor_storage,
                                &tensor_size,
                                &sparse_tensor,
                                &external_missing,
                                &external_refused,
                                &external_range,
                                &unchecked_data,
                                &function_definition,
                                &function_opset,
                                &function_cycle,
                                &function_use,
                                &type_constraint,
                                &type_mismatch,
                                &operator_rule,
                                &weight_shape,
                                &shape_contradiction,
                                &declared_shape,
                                &body_contradiction};

}  // namespace onnxlens::analysis::checks::kinds
