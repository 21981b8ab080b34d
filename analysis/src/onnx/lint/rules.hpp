// The advice of `lint` that names ONNX's operators or its encoding.
#pragma once

#include "../../lint/context.hpp"

namespace onnxlens::analysis::lints {

Status lint_onnx(Context& context);
void lint_waste(Context& context);
void lint_fusions(Context& context);
void lint_versions(Context& context);
void lint_unread_fields(Context& context);

}  // namespace onnxlens::analysis::lints
