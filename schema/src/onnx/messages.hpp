#pragma once

#include <onnxlens/schema/index.hpp>
#include <onnxlens/schema/type.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <string_view>

// Decoders for the small messages of onnx-ml.proto. Their encoding has been validated.
namespace onnxlens::schema::onnx {

inline std::string_view normal_domain(std::string_view domain) {
  return domain == "ai.onnx" ? std::string_view{} : domain;
}

Property read_property(wire::ByteSpan message);
Opset read_opset(wire::ByteSpan message);
DeviceConfiguration read_configuration(wire::ByteSpan message);
QuantizationNote read_quantization_note(wire::ByteSpan message);
Declaration read_declaration(wire::ByteSpan message);

/// Reads a TypeProto on top of `type`, as protobuf does for a field that occurs again.
void merge_type(wire::ByteSpan message, Type& type);

/// The last value of one text field.
std::string_view read_text(wire::ByteSpan message, std::uint32_t tag);

}  // namespace onnxlens::schema::onnx
