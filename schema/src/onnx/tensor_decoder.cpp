// The part of Decoder that reads TensorProto.
#include <algorithm>
#include <charconv>
#include <onnxlens/wire/file.hpp>
#include <string>

#include "decoder.hpp"
#include "messages.hpp"

namespace onnxlens::schema::onnx {
namespace {

[[gnu::noinline]] void read_external_entry(const Property& entry, ExternalRange& range) {
  const auto number = [&] {
    std::uint64_t value = 0;
    const char* const end = entry.value.data() + entry.value.size();
    const std::from_chars_result parsed = std::from_chars(entry.value.data(), end, value);
    range.malformed |= parsed.ec != std::errc{} || parsed.ptr != end;
    return value;
  };
  if (entry.key == "location") {
    range.location = entry.value;
  } else if (entry.key == "offset") {
    range.offset = number();
  } else if (entry.key == "length") {
    range.length = number();
  }
}

/// The bytes that hold the value of the field that `reader` stands on.
std::uint64_t value_size(const wire::Reader& reader) {
  return wire::type_of(reader.tag()) == wire::WireType::length ? reader.bytes().size() : reader.field().size() - 1;
}

bool is_typed_field(wire::Tag tag) {
  const wire::FieldType* const field = proto::tensor::message.find(tag);
  return field != nullptr && field->bulk && tag != proto::tensor::raw_data;
}

/// Calls `use` with the pieces of a packed list, each of whole varints, and gives back the pages of a long one.
template <class Use>
void for_each_piece(const wire::Bytes& file, wire::ByteSpan list, Use use) {
  constexpr std::size_t piece = 1 << 20;
  if (list.size() <= 2 * wire::small_payload) return use(list);  // It may lie in an outline.
  const bool is_long = list.size() > piece;
  while (!list.empty()) {
    file.will_read(list.first(std::min(list.size(), 2 * piece)));
    std::size_t size = std::min(list.size(), piece);
    const std::size_t most = std::min(list.size(), piece + wire::max_varint_size);
    while (size < most && list[size - 1] >= std::byte{0x80}) ++size;
    use(list.first(size));
    if (is_long) file.done_with(list.first(size));
    list = list.subspan(size);
  }
}

/// Each varint has one byte without the high bit.
std::uint64_t count_varints(wire::ByteSpan list) {
  return static_cast<std::uint64_t>(std::ranges::count_if(list, [](std::byte each) { return each < std::byte{0x80}; }));
}

/// Decoded elements. Many go to a file without a name, whose pages a reader can give back.
class DecodedList {
 public:
  std::string tail;

  void spill() {
    constexpr std::size_t most_in_memory = 8 << 20;
    if (tail.size() < most_in_memory) return;
    if (!file_) file_ = wire::File::temporary();
    if (*file_) write_tail();  // Where no file can be made, memory serves.
  }

  Result<wire::Bytes> finish() && {
    if (!file_ || !*file_) return wire::Bytes::owning(std::move(tail));
    write_tail();
    if (written_) return (*file_)->map();
    Error error = written_.error();
    error.detail = "a long list of integers is decoded into a temporary file; TMPDIR names its folder";
    return error;
  }

 private:
  void write_tail() {
    if (written_) written_ = (*file_)->write(tail);
    tail.clear();
  }

  std::optional<Result<wire::File>> file_;
  Status written_ = done;
};

}  // namespace

wire::Tag proto::tensor::typed_field(ElementType type) {
  switch (type) {
    case ElementType::float32:
    case ElementType::complex64: return float_data;
    case ElementType::float64:
    case ElementType::complex128: return double_data;
    case ElementType::int64: return int64_data;
    case ElementType::uint32:
    case ElementType::uint64: return uint64_data;
    case ElementType::string: return string_data;
    default: return int32_data;
  }
}

[[gnu::flatten]] Tensor Decoder::tensor(TensorId id) const {
  constexpr std::size_t many_fields = 256;
  std::optional<Tensor> known = slow_tensors_.find(id);
  std::size_t fields = 0;
  Tensor tensor = known ? *std::move(known) : decode_tensor(id, fields);
  if (fields > many_fields) slow_tensors_.add(id, tensor);
  return tensor;
}

Tensor Decoder::decode_tensor(TensorId id, std::size_t& fields) const {
  namespace field = proto::tensor;
  Tensor tensor;
  bool is_external = false;
  bool has_raw = false;
  bool has_typed = false;
  const auto skips = [&](std::uint64_t length) {
    return kept_.skips(length) && locations_.tensors[id].form != TensorForm::sparse_indices;
  };
  for_each_tensor_field(id, [&](const wire::Reader& reader) {
    ++fields;
    switch (reader.tag()) {
      case field::dims:
      case wire::packed(field::dims): append_integers(reader, tensor.dims); break;
      case field::data_type: tensor.type = ElementType{reader.int32()}; break;
      case field::name: tensor.name = reader.text(); break;
      case field::doc_string: tensor.doc = reader.text(); break;
      case field::raw_data:
        tensor.at_hand = reader.bytes();
        tensor.raw = in_file(id, reader.bytes());
        has_raw = true;
        break;
      case field::external_data: read_external_entry(read_property(reader.bytes()), tensor.external); break;
      case field::data_location:  // Protobuf ignores a number that its enum lacks.
        if (reader.int32() == 0 || reader.int32() == 1) is_external = reader.int32() == 1;
        break;
      default:
        if (!is_typed_field(reader.tag())) break;
        has_typed = true;
        tensor.stored_bytes += value_size(reader);
        tensor.skipped |= reader.tag() != field::string_data && skips(value_size(reader));
    }
  });
  if (has_typed) tensor.storage = Storage::typed;
  if (has_raw && (!tensor.raw.empty() || !has_typed)) {
    tensor.storage = Storage::raw;
    tensor.stored_bytes = tensor.raw.size();
    tensor.skipped = skips(tensor.raw.size());
    if (tensor.skipped) tensor.raw = tensor.at_hand = {};
  }
  if (is_external) {
    tensor.skipped = false;
    tensor.storage = Storage::external;
  } else {
    tensor.external = {};
  }

  const TensorLocation& location = locations_.tensors[id];
  if (location.form != TensorForm::sparse) return tensor;
  tensor.storage = Storage::sparse;
  tensor.values = to_id<TensorId>(to_index(id) + 1);
  tensor.indices = to_id<TensorId>(to_index(id) + 2);
  tensor.dims.clear();
  for_each_occurrence(location.fields, [&](wire::ByteSpan message) {
    for (wire::Reader reader{message}; reader.next();) {
      const wire::Tag dims = proto::sparse_tensor::dims;
      if (reader.tag() == dims || reader.tag() == wire::packed(dims)) append_integers(reader, tensor.dims);
    }
  });
  return tensor;
}

[[gnu::flatten]] std::string_view Decoder::tensor_name(TensorId id) const {
  std::string_view name;
  for_each_tensor_field(id, [&](const wire::Reader& reader) {
    if (reader.tag() == proto::tensor::name) name = reader.text();
  });
  return name;
}

std::vector<Property> Decoder::tensor_metadata(TensorId id) const {
  std::vector<Property> metadata;
  for_each_tensor_field(id, [&](const wire::Reader& reader) {
    if (reader.tag() == proto::tensor::metadata_props) metadata.push_back(read_property(reader.bytes()));
  });
  return metadata;
}

std::vector<std::string_view> Decoder::strings(TensorId id) const {
  std::vector<std::string_view> texts;
  for_each_tensor_field(id, [&](const wire::Reader& reader) {
    if (reader.tag() == proto::tensor::string_data) texts.push_back(reader.text());
  });
  return texts;
}

ListLength Decoder::list_length(TensorId id) const {
  ElementType type = ElementType::undefined;
  bool has_list = false;
  for_each_tensor_field(id, [&](const wire::Reader& reader) {
    if (reader.tag() == proto::tensor::data_type) type = ElementType{reader.int32()};
    has_list = has_list || is_typed_field(reader.tag());
  });
  ListLength length;
  if (!has_list) return length;

  const wire::Tag tag = proto::tensor::typed_field(type);
  const auto add = [&](std::uint64_t least, std::uint64_t most) {
    length.least += least;
    length.most += most;
  };
  for_each_tensor_field(id, [&](const wire::Reader& reader) {
    if (reader.tag() == tag) return add(1, 1);
    if (!is_typed_field(reader.tag())) return;
    const std::uint64_t size = value_size(reader);
    if (reader.tag() != wire::packed(tag)) {
      length.has_foreign_list |= size != 0 || reader.tag() == proto::tensor::string_data;
    } else if (wire::type_of(tag) != wire::WireType::varint) {
      const std::uint64_t count = size / (wire::type_of(tag) == wire::WireType::fixed32 ? 4 : 8);
      add(count, count);
    } else if (kept_.skips(size)) {
      add((size + 9) / 10, size);  // A varint takes 1 to 10 bytes.
    } else {
      std::uint64_t count = 0;
      for_each_piece(file_, reader.bytes(), [&](wire::ByteSpan piece) { count += count_varints(piece); });
      add(count, count);
    }
  });
  return length;
}

Result<wire::Bytes> Decoder::typed_data(TensorId id) const {
  const Tensor described = tensor(id);
  if (described.skipped) return skipped_payload(described);
  if (std::optional<Result<wire::Bytes>> known = slow_lists_.find(id)) return *std::move(known);
  Result<wire::Bytes> list = decode_list(id, described);
  // Callers read a tensor freely if its shape is small, though its encoding need not be.
  const bool looks_small = described.elements().value_or(0) <= wire::small_payload;
  if (looks_small && locations_.tensors[id].fields.size() > 16 * wire::small_payload) slow_lists_.add(id, list);
  return list;
}

Result<wire::Bytes> Decoder::decode_list(TensorId id, const Tensor& described) const {
  const wire::Tag tag = proto::tensor::typed_field(described.type);
  const wire::WireType encoding = wire::type_of(tag);
  const bool is_varint = encoding == wire::WireType::varint;
  // A varint holds one element, or one byte of narrower ones.
  const std::size_t width = is_varint                             ? std::max(traits(described.type).bits / 8, 1U)
                            : encoding == wire::WireType::fixed32 ? 4
                                                                  : 8;

  DecodedList list;
  std::string& packed = list.tail;
  std::optional<wire::ByteSpan> in_place;
  bool well_formed = true;
  const auto append = [&](std::uint64_t value) { packed.append(reinterpret_cast<const char*>(&value), width); };
  for_each_tensor_field(id, [&](const wire::Reader& reader) {
    if (reader.tag() == tag) return append(reader.uint64());
    if (reader.tag() != wire::packed(tag)) return;
    if (is_varint) {
      for_each_piece(file_, reader.bytes(), [&](wire::ByteSpan piece) {
        well_formed = well_formed && wire::for_each_varint(piece, append);
        list.spill();
      });
    } else if (packed.empty() && reader.bytes().size() == described.stored_bytes) {
      in_place = in_file(id, reader.bytes());
    } else {
      packed += reader.text();
    }
  });
  if (!well_formed)
    return Error{ErrorKind::malformed, "tensor " + std::string{described.name} + " holds a badly encoded number"};
  if (in_place) return file_.slice(*in_place);
  return std::move(list).finish();
}

}  // namespace onnxlens::schema::onnx
