#pragma once

#include <cstdint>
#include <functional>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/reader.hpp>
#include <onnxlens/wire/small_vector.hpp>
#include <optional>
#include <string_view>

// For code that writes ONNX: the messages behind a model's entries, and readers for single messages.
namespace onnxlens::schema::onnx {

class Decoder;

/// Views of the model's file, without tag and length. The model must outlive this.
class Encoding {
 public:
  /// Nothing for a model of another format.
  static std::optional<Encoding> of(const Model& model);

  [[nodiscard]] wire::ByteSpan node(NodeId id) const;
  [[nodiscard]] wire::ByteSpan attribute(AttributeId id) const;
  /// A ValueInfoProto, or the bare name of a function's input or output.
  [[nodiscard]] wire::ByteSpan declaration(DeclarationId id) const;
  /// A TensorProto or SparseTensorProto. A file may give it in several parts, which protobuf merges.
  [[nodiscard]] SmallVector<wire::ByteSpan, 1> tensor(TensorId id) const;
  /// Calls `use` with a reader on each field of a dense tensor, and with that field's place in the file. The reader
  /// may stand on a copy, which unlike the file can be read without bringing weights into memory.
  void for_each_tensor_field(TensorId id, const std::function<void(const wire::Reader&, wire::ByteSpan)>& use) const;

 private:
  explicit Encoding(const Decoder& decoder) : decoder_(&decoder) {}

  const Decoder* decoder_;
};

/// A well-encoded AttributeProto, without its `tensors` and `graphs`: only a model has ids for those.
Attribute read_attribute(wire::ByteSpan message);
Declaration read_declaration(wire::ByteSpan message);
Property read_property(wire::ByteSpan message);
Opset read_opset(wire::ByteSpan message);
/// The last text field with this tag.
std::string_view read_text(wire::ByteSpan message, std::uint32_t tag);

}  // namespace onnxlens::schema::onnx
