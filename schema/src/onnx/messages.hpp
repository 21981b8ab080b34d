#pragma once

#include <onnxlens/schema/index.hpp>
#include <onnxlens/schema/onnx_encoding.hpp>
#include <onnxlens/schema/type.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/reader.hpp>
#include <string_view>

// Decoders for the small messages of onnx-ml.proto. Their encoding has been validated.
namespace onnxlens::schema::onnx {

/// Takes the field of a ModelProto that `reader` stands on, unless it is a graph or a function.
void read_header_field(const wire::Reader& reader, Header& header);
QuantizationNote read_quantization_note(wire::ByteSpan message);

/// Reads a TypeProto on top of `type`, as protobuf does for a field that occurs again.
void merge_type(wire::ByteSpan message, Type& type);

}  // namespace onnxlens::schema::onnx
