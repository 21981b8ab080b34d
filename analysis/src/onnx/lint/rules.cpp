#include "rules.hpp"

namespace onnxlens::analysis::lints {

Status lint_onnx(Context& context) {
  if (context.wants(kinds::unused_bytes)) lint_unread_fields(context);
  lint_waste(context);
  lint_fusions(context);
  lint_versions(context);
  return done;
}

}  // namespace onnxlens::analysis::lints
