// libFuzzer's hooks: mutations that follow the fields of onnx-ml.proto, so that inputs get past the parser.
#include "mutator.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <onnxlens/schema/onnx_proto.hpp>
#include <onnxlens/wire/writer.hpp>
#include <utility>

#include "grower.hpp"
#include "tree.hpp"
#include "vocabulary.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace onnxlens::fuzz {
namespace {

namespace proto = schema::onnx::proto;
using wire::WireType;

class FieldMutator {
 public:
  FieldMutator(Field& model, Random& random) : random_(random), messages_(messages_in(model)) {}

  /// One change. It invalidates this object.
  void mutate() {
    Field& message = *random_.among(messages_);
    if (message.fields.empty() || random_.percent(18)) return insert(message, new_field(*message.type, 0));
    const auto place = message.fields.begin() + random_.between(0, std::ssize(message.fields) - 1);
    switch (random_.below(16)) {
      case 0:
      case 1: message.fields.erase(place); return;
      case 2: return insert(message, *place);
      case 3: return std::swap(*place, random_.among(message.fields));
      case 4: return encode_differently(message, *place);
      case 5: return take_from_elsewhere(*place);
      default: change_value(*place, message.type->find(place->tag));
    }
  }

 private:
  void insert(Field& message, Field field) {
    message.fields.insert(message.fields.begin() + random_.between(0, std::ssize(message.fields)), std::move(field));
  }

  Field new_field(const wire::MessageType& type, int depth) {
    if (random_.percent(4)) return unknown_field();
    const wire::FieldType& known = random_.among(type.fields);
    Field field{.tag = known.tag, .type = known.message};
    if (known.message == nullptr) change_value(field, &known);
    for (std::size_t count = known.message != nullptr && depth < 4 ? random_.below(4) : 0; count > 0; --count) {
      field.fields.push_back(new_field(*known.message, depth + 1));
    }
    return field;
  }

  Field unknown_field() {
    const auto number = random_.one_of<std::uint32_t>({1, 7, 15, 16, 99, (1 << 29) - 1});
    Field field{wire::make_tag(number, random_.one_of({WireType::varint, WireType::fixed32, WireType::fixed64,
                                                       WireType::length, WireType::group_start}))};
    while (wire::type_of(field.tag) == WireType::group_start && random_.percent(50))
      field.fields.push_back(unknown_field());
    return field;
  }

  /// Splits a message in two or packs a number: other bytes that protobuf reads as the same.
  void encode_differently(Field& message, Field& field) {
    if (field.type != nullptr) {
      const auto middle = field.fields.begin() + random_.between(0, std::ssize(field.fields));
      Field rest{.tag = field.tag, .type = field.type, .fields = {middle, field.fields.end()}};
      field.fields.erase(middle, field.fields.end());
      message.fields.push_back(std::move(rest));
    } else if (wire::type_of(field.tag) != WireType::length) {
      const std::string whole = encode({.fields = {field}});
      field = {wire::packed(field.tag), 0, whole.substr(wire::varint_size(field.tag))};
    }
  }

  /// A copy of any message of the same type. One from further out makes the nesting deeper.
  void take_from_elsewhere(Field& field) {
    std::vector<Field*> alike = messages_;
    std::erase_if(alike, [&](const Field* other) { return other->type != field.type; });
    if (!alike.empty()) field.fields = std::vector<Field>{random_.among(alike)->fields};
  }

  void change_value(Field& field, const wire::FieldType* known) {
    if (field.type != nullptr) return insert(field, new_field(*field.type, 0));
    switch (wire::type_of(field.tag)) {
      case WireType::fixed32: field.number = std::bit_cast<std::uint32_t>(any_number(random_)); return;
      case WireType::fixed64: field.number = std::bit_cast<std::uint64_t>(double{any_number(random_)}); return;
      case WireType::length: break;
      default:
        field.number = random_.percent(25) ? field.number + random_.one_of({1, -1}) : any_integer(random_);
        return;
    }
    if (known == nullptr || random_.percent(15)) return change_bytes(field.bytes);
    if (known->is_payload()) return change_payload(field.bytes);
    if (wire::type_of(known->tag) == WireType::varint) {
      field.bytes += wire::Writer{}.varint(any_integer(random_)).take();
    } else if (known->name == "name" || known->name == "input" || known->name == "output" ? random_.percent(75)
                                                                                          : random_.percent(15)) {
      field.bytes = existing_text();
    } else {
      field.bytes = any_text(random_, known->name);
    }
  }

  /// libFuzzer's own mutations, which draw on the strings that the code compared with.
  static void change_bytes(std::string& bytes) {
    const std::size_t size = bytes.size();
    bytes.resize(size + 32);
    bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size()));
  }

  void change_payload(std::string& bytes) {
    if (bytes.size() < 4 || random_.percent(10)) {
      return bytes.resize(random_.one_of<std::size_t>({0, 1, 4, 8, 16, wire::small_payload, wire::small_payload + 8}),
                          '\1');
    }
    const std::size_t width = bytes.size() % 8 == 0 && random_.percent(75) ? 8 : 4;
    const std::int64_t value = width == 8 ? any_integer(random_) : std::bit_cast<std::int32_t>(any_number(random_));
    std::memcpy(&bytes[random_.below(bytes.size() / width) * width], &value, width);
  }

  /// Most texts of a model are the names of its values, so this rewires it.
  std::string existing_text() {
    for (int tries = 0; tries < 20; ++tries) {
      const Field& message = *random_.among(messages_);
      if (message.fields.empty()) continue;
      const Field& field = random_.among(message.fields);
      if (!field.bytes.empty()) return field.bytes;
    }
    return {};
  }

  Random& random_;
  std::vector<Field*> messages_;
};

Field parse_model(const std::uint8_t* data, std::size_t size) {
  return parse({reinterpret_cast<const char*>(data), size}, proto::model::message);
}

/// 0 if it does not fit, which makes libFuzzer try again.
std::size_t store(const Field& model, std::uint8_t* data, std::size_t max_size) {
  const std::string bytes = encode(model);
  return bytes.size() > max_size ? 0 : bytes.copy(reinterpret_cast<char*>(data), bytes.size());
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  Random random{seed};
  if (random.percent(mutation_mix.bytes)) {
    return size > 1 && random.percent(15) ? 1 + random.below(size - 1) : LLVMFuzzerMutate(data, size, max_size);
  }
  Field model = parse_model(data, size);
  if (random.below(100 - mutation_mix.bytes) < mutation_mix.growth) {
    grow(model, random);
  } else {
    FieldMutator{model, random}.mutate();
  }
  const std::size_t stored = store(model, data, max_size);
  return stored > 0 ? stored : LLVMFuzzerMutate(data, size, max_size);
}

/// Adds the fields of one message of the second input to a message of the same type in the first.
extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second, std::size_t second_size, std::uint8_t* out,
                                                 std::size_t max_size, unsigned seed) {
  Random random{seed};
  if (random.percent(75)) return 0;  // libFuzzer would otherwise spend half of its runs on this.
  Field model = parse_model(first, first_size);
  Field donor = parse_model(second, second_size);
  const Field& gift = *random.among(messages_in(donor));
  std::vector<Field*> alike = messages_in(model);
  std::erase_if(alike, [&](const Field* other) { return other->type != gift.type; });
  if (alike.empty()) return 0;
  std::vector<Field>& fields = random.among(alike)->fields;
  if (random.percent(50)) fields.clear();
  fields.insert(fields.end(), gift.fields.begin(), gift.fields.end());
  return store(model, out, max_size);
}

}  // namespace onnxlens::fuzz
