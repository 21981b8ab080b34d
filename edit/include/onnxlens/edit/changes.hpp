#pragma once

#include <cstdint>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/edit/builder.hpp>
#include <onnxlens/edit/plan.hpp>
#include <onnxlens/schema/npy.hpp>
#include <optional>
#include <string>
#include <vector>

namespace onnxlens::edit {

struct Assignment {
  std::string name;
  std::string value;
};

/// A node is given by its name or, in the main graph, by its index.
struct AttributeChange {
  std::string node;
  std::string name;
  /// "1", "0.5", "1,1" or text, read as the kind that the attribute has. With neither this nor `typed`, it is removed.
  std::optional<std::string> value{};
  /// In place of `value`: an attribute of this name, which is written as it is.
  std::optional<AttributeSpec> typed{};
};

struct WeightChange {
  std::string name;
  schema::npy::Array elements;
};

struct WeightScale {
  std::string name;
  double factor = 1;
};

struct DynamicAxis {
  std::string input;  ///< Empty for every input that has the axis.
  std::int64_t axis = 0;
  std::string name;
};

/// Small changes, made in this order. Renames come last, so every name here is one that the source has.
struct Changes {
  std::vector<AttributeChange> attributes{};
  /// Replaces a weight, or defines a tensor, an input or a new name by one.
  std::vector<WeightChange> weights{};
  std::vector<WeightScale> scales{};

  /// Types such as "float32[batch,3]", for inputs and outputs, old or added.
  std::vector<Assignment> types{};
  /// A tensor or weight that is to be fed from outside, or a new name with a type.
  std::vector<std::string> add_inputs{};
  std::vector<std::string> add_outputs{};
  std::vector<std::string> drop_outputs{};
  /// One that nothing reads, or that has an initializer.
  std::vector<std::string> drop_inputs{};
  /// Drops all inputs that have an initializer.
  bool freeze_weights = false;

  std::vector<DynamicAxis> dynamic_axes{};
  std::vector<analysis::DimBinding> dims{};
  std::vector<analysis::ShapeBinding> shapes{};
  bool store_shapes = false;

  std::vector<Assignment> rename_nodes{};
  std::vector<Assignment> rename_tensors{};
  /// Also names the nodes that have no name.
  bool unique_node_names = false;
  bool sort_nodes = false;
  /// Removes the doc strings of nodes, and their metadata that holds a stack trace.
  bool strip_traces = false;

  std::vector<std::string> remove_metadata{};
  std::vector<Assignment> metadata{};
  /// Empty text, like version 0, removes the field.
  std::optional<std::string> producer{};
  std::optional<std::string> producer_version{};
  std::optional<std::string> doc{};
  std::optional<std::int64_t> model_version{};
};

/// The kind that the standard, or else the node, gives an attribute; `unknown` if neither has it.
Result<schema::AttributeKind> attribute_kind(Plan& plan, std::string_view node, std::string_view name);

/// Fails with `usage` if a change does not fit the model, or would make a valid model invalid.
Status apply(Plan& plan, const Changes& changes);

}  // namespace onnxlens::edit
