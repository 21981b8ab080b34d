#pragma once

#include <onnxlens/analysis/roles.hpp>

namespace onnxlens::analysis::onnx {

/// The role of an operator of the ONNX standard or of ONNX Runtime.
Role operator_role(const schema::Operator& op);

}  // namespace onnxlens::analysis::onnx
