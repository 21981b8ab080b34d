#include "payload.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <onnxlens/schema/elements.hpp>

#include "kernels.hpp"

namespace onnxlens::analysis::weights {
namespace {

using schema::ElementType;

constexpr std::size_t piece_bytes = 2 << 20;
/// One fault maps the pages around it too, up to a huge page.
constexpr std::size_t fault_reach = 2 << 20;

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

  if (tensor.storage == schema::Storage::external) {
    Result<wire::Bytes> whole = model_.external_files().bytes({tensor.external.location, 0, std::nullopt});
    if (!whole) return whole.error();
    payload.file = *std::move(whole);
  } else if (lies_in(payload.bytes.span(), model_.file().span())) {
    payload.file = model_.file();
  } else {
    payload.is_decoded = true;
    if (payload.bytes.size() > piece_bytes) payload.file = payload.bytes;  // A long list lies in a temporary file.
    if ((decoded_bytes_ += tensor.stored_bytes) > piece_bytes) {
      model_.file().done_with(model_.file().span());
      decoded_bytes_ = 0;
    }
    return payload;
  }

  std::uint64_t& opened = opened_bytes_[payload.file.span().data()];
  if (opened == 0 && access_ == Access::whole) payload.file.will_scan();
  constexpr std::uint64_t most_passes = 256;
  if ((opened += payload.bytes.size()) > most_passes * std::max(payload.file.size(), 2 * piece_bytes)) {
    return Error{ErrorKind::limit, concat("tensor ", tensor.name, " shares its bytes with too many others")};
  }
  return payload;
}

wire::ByteSpan PageWindow::read(const Payload& payload, Stretch stretch) {
  const wire::ByteSpan part = payload.part(stretch);
  if (payload.file.size() == 0) return part;
  const auto begin = static_cast<std::size_t>(part.data() - payload.file.span().data());
  const std::size_t end = begin + part.size();
  if (payload.file.span().data() != file_.span().data() ||
      std::max(end, end_) - std::min(begin, begin_) > piece_bytes) {
    release();
    file_ = payload.file;
    begin_ = end_ = begin;
  }
  begin_ = std::min(begin, begin_);
  end_ = std::max(end, end_);
  return part;
}

void PageWindow::release() {
  const std::size_t begin = begin_ / fault_reach * fault_reach;
  const std::size_t end = std::min((end_ + fault_reach - 1) / fault_reach * fault_reach, file_.size());
  file_.done_with(file_.span().subspan(begin, end - begin));
}

}  // namespace onnxlens::analysis::weights
