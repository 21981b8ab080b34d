#pragma once

#include <onnxlens/schema/index.hpp>
#include <onnxlens/schema/onnx_encoding.hpp>
#include <onnxlens/schema/type.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <string_view>

// Decoders for the small messages of onnx-ml.proto. Their encoding has been validated.
namespace onnxlens::schema::onnx {

inline std::string_view normal_domain(std::string_view domain) {
  return domain == "ai.onnx" ? std::string_view{} : domain;
}

DeviceConfiguration read_configuration(wire::ByteSpan message);
QuantizationNote read_quantization_note(wire::ByteSpan message);

/// Reads a TypeProto on top of `type`, as protobuf does for a field that occurs again.
void merge_type(wire::ByteSpan message, Type& type);

}  // namespace onnxlens::schema::onnx
