#include "payload.hpp"

#include <utility>

namespace onnxlens::edit {

Result<wire::Bytes> Payload::load() const { return origin ? origin->data(id) : recipe(); }

Status Payload::check() const {
  if (!origin) return done;
  schema::Tensor tensor = origin->tensor(id);
  if (size && tensor.storage == schema::Storage::typed) return done;
  if (size && tensor.storage == schema::Storage::external && tensor.external.length.value_or(*size) == *size) {
    tensor.external.length = size;
    const Result<std::uint64_t> length = origin->external_files().length(tensor.external);
    return length ? Status{done} : length.error();
  }
  const Result<wire::Bytes> view = load();
  return view ? Status{done} : view.error();
}

PayloadPtr stored_payload(const schema::Model& origin, TensorId id) {
  const schema::Tensor tensor = origin.tensor(id);
  return std::make_shared<const Payload>(Payload{tensor.type, tensor.dims, tensor.bytes(), origin, id});
}

PayloadPtr held_payload(schema::ElementType type, const schema::Sizes& dims, wire::Bytes bytes) {
  return computed_payload(type, dims, 0, [held = std::move(bytes)] { return held; });
}

PayloadPtr computed_payload(schema::ElementType type, const schema::Sizes& dims, std::uint32_t depth,
                            Payload::Recipe recipe) {
  schema::Tensor described;
  described.type = type;
  described.dims = dims;
  return std::make_shared<const Payload>(
      Payload{.type = type, .dims = dims, .size = described.bytes(), .recipe = std::move(recipe), .depth = depth});
}

}  // namespace onnxlens::edit
