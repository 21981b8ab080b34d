#pragma once

#include <onnxlens/edit/parse.hpp>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/error.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Finding in a model what a user has named.
namespace onnxlens::edit {

template <class... Parts>
Error wrong_usage(const Parts&... parts) {
  return {ErrorKind::usage, concat(parts...)};
}

/// The value of the main graph with this name.
Result<ValueId> find_tensor(const schema::Model& model, std::string_view name);
/// Each once. A text that is no name may be several, joined by commas.
Result<std::vector<ValueId>> find_tensors(const schema::Model& model, std::span<const std::string> names);
/// The values with this name: that of the main graph or, if it has none, those of bodies and functions.
Result<std::vector<ValueId>> find_anywhere(const schema::Model& model, std::string_view name);

/// The one node with this name in any graph or, if there is none, with this index in the main graph.
Result<NodeId> find_node(const schema::Model& model, std::string_view name);

}  // namespace onnxlens::edit
