#pragma once

#include <onnxlens/export/model_json.hpp>
#include <onnxlens/schema/model.hpp>

// What the summary and the page both say of a model as a whole.
namespace onnxlens::exporter {

/// A format without a title here goes by its own name.
inline std::string_view format_title(const schema::Header& header) {
  if (header.format == schema::onnx_format) return "ONNX";
  return header.format == schema::openvino_format ? "OpenVINO" : header.format;
}

/// "ai.onnx 17, com.microsoft 1". Not yet `printable`.
inline std::string opsets_text(const schema::Header& header) {
  return join(header.opsets, ", ",
              [](const schema::Opset& opset) { return concat(domain_name(opset.domain), ' ', opset.version); });
}

}  // namespace onnxlens::exporter
