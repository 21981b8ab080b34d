#pragma once

#include <onnxlens/export/model_json.hpp>
#include <onnxlens/schema/model.hpp>

// What the summary and the page both say of a model as a whole.
namespace onnxlens::exporter {

/// "ai.onnx 17, com.microsoft 1". Not yet `printable`.
inline std::string opsets_text(const schema::Header& header) {
  return join(header.opsets, ", ",
              [](const schema::Opset& opset) { return concat(domain_name(opset.domain), ' ', opset.version); });
}

}  // namespace onnxlens::exporter
