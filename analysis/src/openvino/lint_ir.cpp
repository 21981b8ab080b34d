// The rules of `lint` that see operators by their roles hold for an IR too.
#include "../onnx/lint/context.hpp"
#include "parts.hpp"

namespace onnxlens::analysis::openvino {

Status lint_ir(lints::Context& context) {
  if (!context.options.targets.empty())
    return Error{ErrorKind::usage,
                 "a target lists ONNX operators; give --target the model that this one was converted from"};
  context.offers_fixes = false;  // They write ONNX.
  // These speak of ONNX Runtime.
  context.ignore(lints::kinds::duplicate_node_name);
  context.ignore(lints::kinds::runtime_version);
  lint_intake(context);
  lint_unused(context);
  lint_precision(context);
  lint_shapes(context);
  lint_runtime(context);
  return done;
}

}  // namespace onnxlens::analysis::openvino
