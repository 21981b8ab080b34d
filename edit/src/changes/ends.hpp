#pragma once

#include <onnxlens/edit/extract.hpp>
#include <vector>

namespace onnxlens::edit {

/// The values at which a part starts and ends.
struct Ends {
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

Result<Ends> ends_of(const schema::Model& model, const Part& part);

}  // namespace onnxlens::edit
