#include <onnxlens/schema/onnx_encoding.hpp>

#include "decoder.hpp"

namespace onnxlens::schema::onnx {

std::optional<Encoding> Encoding::of(const Model& model) {
  const auto* const decoder = dynamic_cast<const Decoder*>(&model.source());
  return decoder == nullptr ? std::nullopt : std::optional{Encoding{*decoder}};
}

wire::ByteSpan Encoding::node(NodeId id) const { return decoder_->field_at(decoder_->locations().nodes[id]).bytes(); }

wire::ByteSpan Encoding::attribute(AttributeId id) const {
  return decoder_->field_at(decoder_->locations().attributes[id].tag).bytes();
}

wire::ByteSpan Encoding::declaration(DeclarationId id) const {
  return decoder_->field_at(decoder_->locations().declarations[id]).bytes();
}

SmallVector<wire::ByteSpan, 1> Encoding::tensor(TensorId id) const {
  SmallVector<wire::ByteSpan, 1> parts;
  const auto add = [&](wire::ByteSpan part) { parts.push_back(part); };
  const TensorLocation& location = decoder_->locations().tensors[id];
  if (location.form == TensorForm::sparse) {
    for_each_occurrence(location.fields, add);
  } else {
    decoder_->for_each_tensor_message(id, add);
  }
  return parts;
}

void Encoding::for_each_tensor_field(TensorId id,
                                     const std::function<void(const wire::Reader&, wire::ByteSpan)>& use) const {
  decoder_->for_each_tensor_field(
      id, [&](const wire::Reader& reader) { use(reader, decoder_->in_file(id, reader.field())); });
}

}  // namespace onnxlens::schema::onnx
