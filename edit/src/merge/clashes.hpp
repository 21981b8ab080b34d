#pragma once

#include <string_view>

#include "../draft/draft.hpp"
#include "links.hpp"

namespace onnxlens::edit {

/// Renames the tensors, nodes, dimensions and functions of `second` whose names `first` has too, but for linked inputs.
Status resolve_clashes(Draft& second, const schema::Model& first, const Links& links, std::string_view prefix);

}  // namespace onnxlens::edit
