#include "payload.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <onnxlens/schema/elements.hpp>

#include "kernels.hpp"

namespace onnxlens::analysis::weights {
namespace {

using schema::ElementType;

constexpr std::size_t piece_bytes = PageWindow::reach;

ElementType real_type(ElementType type) {
  if (type == ElementType::complex64) return ElementType::float32;
  return type == ElementType::complex128 ? ElementType::float64 : type;
}

bool lies_in(wire::ByteSpan part, wire::ByteSpan whole) {
  const std::less_equal<> before;
  return before(whole.data(), part.data()) && before(part.data() + part.size(), whole.data() + whole.size());
}

}  // namespace

Payload Payload::of(const schema::Tensor& tensor, wire::Bytes bytes) {
  const ElementType type = real_type(tensor.type);
  return {type, tensor.elements().value_or(0) * (type == tensor.type ? 1 : 2), std::move(bytes)};
}

wire::ByteSpan Payload::part(Stretch stretch) const {
  return bytes.span().subspan(stretch.first * schema::traits(type).bits / 8,
                              schema::packed_size(type, stretch.count).value_or(0));
}

wire::ByteSpan Payload::read(Stretch stretch, PageWindow& window) const {
  window.move_to(bytes, part(stretch));
  return part(stretch);
}

std::uint64_t Payload::piece_size() const { return piece_bytes * 8 / std::bit_ceil(schema::traits(type).bits); }

void decode(const Payload& payload, std::uint64_t first, std::span<double> into) {
  if (widen(payload.type, payload.part({first, 0}).data(), into)) return;
  for (double& number : into) number = schema::number_at(payload.type, payload.bytes.span(), first++);
}

Result<Payload> Payloads::open(TensorId id) {
  Result<wire::Bytes> bytes = model_.data(id);
  if (!bytes) return bytes.error();
  const schema::Tensor tensor = model_.tensor(id);
  Payload payload = Payload::of(tensor, *std::move(bytes));
  if (payload.count == 0) return payload;

  wire::Bytes file = model_.file();
  if (tensor.storage == schema::Storage::external) {
    Result<wire::Bytes> whole = model_.external_files().bytes({tensor.external.location, 0, std::nullopt});
    if (!whole) return whole.error();
    file = *std::move(whole);
  } else if (!lies_in(payload.bytes.span(), file.span())) {
    payload.is_decoded = true;
    if ((decoded_bytes_ += tensor.stored_bytes) > piece_bytes) {
      file.done_with(file.span());
      decoded_bytes_ = 0;
    }
    return payload;
  }

  std::uint64_t& opened = opened_bytes_[file.span().data()];
  if (opened == 0 && access_ == Access::whole) file.will_scan();
  constexpr std::uint64_t most_passes = 256;
  if ((opened += payload.bytes.size()) > most_passes * std::max(file.size(), 2 * piece_bytes)) {
    return Error{ErrorKind::limit, concat("tensor ", tensor.name, " shares its bytes with too many others")};
  }
  return payload;
}

}  // namespace onnxlens::analysis::weights
