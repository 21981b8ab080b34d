#pragma once

#include <map>
#include <onnxlens/edit/builder.hpp>
#include <onnxlens/edit/merge.hpp>
#include <string>

namespace onnxlens::edit {

/// What ties the second model of a merge to the first.
struct Links {
  std::map<ValueId, ValueId> feeders;            ///< For inputs of the second model, a tensor of the first.
  std::map<std::string, Dim, std::less<>> dims;  ///< For names in those inputs' shapes, what the first model gives.
};

/// Fails if a name is not there, or a tensor does not fit its input.
Result<Links> find_links(const schema::Model& first, const schema::Model& second, const MergeOptions& options);

}  // namespace onnxlens::edit
