#include <onnxlens/analysis/check.hpp>
#include <utility>

#include "checks.hpp"

namespace onnxlens::analysis {

Result<Findings> checks::check_onnx(const schema::Model& model, const CheckOptions& options) {
  checks::Context context{model, options, checks::Imports{model}, {model, options.max_per_code}};
  if (const Status status = checks::check_functions(context); !status) return status.error();
  checks::check_header(context);
  checks::check_graphs(context);
  checks::check_nodes(context);
  checks::check_tensors(context);
  if (const Status status = options.full ? checks::check_inferred(context) : done; !status) return status.error();
  return std::move(context.found).finish();
}

}  // namespace onnxlens::analysis
