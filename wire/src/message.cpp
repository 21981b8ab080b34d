#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/message.hpp>
#include <optional>
#include <string>

namespace onnxlens::wire {
namespace {

/// The name of the field that `reader` stands on, with its index if it is repeated.
std::string field_name(ByteSpan message, const MessageType& type, const Reader& reader) {
  if (reader.tag() == 0) return {};
  const FieldType* const field = type.find(reader.tag());
  if (field == nullptr) return "field " + std::to_string(number_of(reader.tag()));
  std::string name{field->name};
  if (!field->repeated || type_of(field->tag) != WireType::length) return name;
  std::uint64_t index = 0;
  for (Reader earlier{{message.data(), reader.field().data()}}; earlier.next();) {
    if (earlier.tag() == reader.tag()) ++index;
  }
  return name + "[" + std::to_string(index) + "]";
}

class Validator {
 public:
  Validator(ByteSpan file, std::uint32_t max_depth) : file_(file), max_depth_(max_depth) {}

  /// `missing` is how many bytes of this message lie past the end of the file.
  std::optional<Error> check(ByteSpan message, const MessageType& type, std::uint32_t depth, std::uint64_t missing) {
    Reader reader{message};
    std::optional<Error> error;
    while (!error && reader.next()) error = check_field(reader, type, depth);
    if (!error && reader.failed()) error = explain_fault(reader, type, depth, missing);
    if (!error) return std::nullopt;
    const std::string name = field_name(message, type, reader);
    error->path = name + (name.empty() || error->path.empty() ? "" : ".") + error->path;
    return error;
  }

 private:
  [[nodiscard]] Error at(const Reader& reader, ErrorKind kind, std::string cause, std::string detail = {}) const {
    return {kind,
            std::move(cause),
            static_cast<std::uint64_t>(reader.field().data() - file_.data()),
            {},
            std::move(detail)};
  }

  std::optional<Error> check_field(const Reader& reader, const MessageType& type, std::uint32_t depth) {
    if (type_of(reader.tag()) != WireType::length) return std::nullopt;
    const FieldType* const field = type.find(reader.tag());
    if (field == nullptr) return std::nullopt;
    if (field->message != nullptr) {
      if (depth == max_depth_) return too_deep(reader);
      return check(reader.bytes(), *field->message, depth + 1, 0);
    }
    if (is_valid_packed(*field, reader.bytes())) return std::nullopt;
    return at(reader, ErrorKind::malformed, "a packed list ends inside a number");
  }

  [[nodiscard]] Error too_deep(const Reader& reader) const {
    return at(reader, ErrorKind::limit, "messages nest deeper than " + std::to_string(max_depth_) + " levels",
              "--max-nesting raises the limit");
  }

  Error explain_fault(const Reader& reader, const MessageType& type, std::uint32_t depth, std::uint64_t missing) {
    const bool cut = depth == 0 || missing > 0;
    switch (reader.fault()) {
      case Fault::long_varint: return at(reader, ErrorKind::malformed, "a number is longer than 10 bytes");
      case Fault::bad_tag: return at(reader, ErrorKind::malformed, "not a protobuf field");
      case Fault::bad_group: return at(reader, ErrorKind::malformed, "a group ends that did not start");
      case Fault::deep_group: return at(reader, ErrorKind::limit, "groups nest too deep");
      case Fault::cut_payload: return explain_cut_payload(reader, type, depth, missing);
      default: return cut ? at(reader, ErrorKind::truncated, "cut short") : at(reader, ErrorKind::malformed, overrun);
    }
  }

  Error explain_cut_payload(const Reader& reader, const MessageType& type, std::uint32_t depth, std::uint64_t missing) {
    const ByteSpan present = reader.cut_payload();
    const std::uint64_t absent = reader.uint64() - present.size();
    const auto sizes = [&](std::uint64_t has) { return concat("needs ", reader.uint64(), " bytes, has ", has); };
    if (depth > 0 && absent > missing)
      return at(reader, ErrorKind::malformed, overrun, sizes(present.size() + missing));

    std::optional<Error> error;
    const FieldType* const field = type.find(reader.tag());
    if (field != nullptr && field->message != nullptr) {
      if (depth == max_depth_) return too_deep(reader);
      error = check(present, *field->message, depth + 1, absent);
    }
    if (!error) error = at(reader, ErrorKind::truncated, "cut short", sizes(present.size()));
    if (depth == 0 && error->kind == ErrorKind::truncated) {
      error->detail += error->detail.empty() ? "" : "; ";
      error->detail += "at least " + std::to_string(absent) + " bytes of the file are missing";
    }
    return *error;
  }

  static constexpr const char* overrun = "a field runs past the end of its message";

  ByteSpan file_;
  std::uint32_t max_depth_;
};

/// Keeps the two ends of a path through many levels, so that the error stays one readable line.
void shorten(std::string& path) {
  constexpr std::size_t kept = 60;
  if (path.size() <= 3 * kept) return;
  const std::size_t from = path.rfind('.', kept);
  const std::size_t to = path.find('.', path.size() - kept);
  if (from < to && to != std::string::npos) path.replace(from, to + 1 - from, " … ");
}

}  // namespace

const FieldType* MessageType::find(Tag tag) const {
  for (const FieldType& field : fields) {
    if (field.tag == tag || (field.repeated && packed(field.tag) == tag)) return &field;
  }
  return nullptr;
}

bool is_valid_packed(const FieldType& field, ByteSpan payload) {
  switch (type_of(field.tag)) {
    case WireType::fixed32: return payload.size() % 4 == 0;
    case WireType::fixed64: return payload.size() % 8 == 0;
    case WireType::varint:
      return (field.bulk && payload.size() > small_payload) || for_each_varint(payload, [](std::uint64_t) {});
    default: return true;
  }
}

bool is_valid(ByteSpan message, const MessageType& type, std::uint32_t max_depth) {
  Reader reader{message};
  while (reader.next()) {
    const FieldType* const field = type_of(reader.tag()) == WireType::length ? type.find(reader.tag()) : nullptr;
    if (field == nullptr) continue;
    if (field->message == nullptr ? !is_valid_packed(*field, reader.bytes())
                                  : max_depth == 0 || !is_valid(reader.bytes(), *field->message, max_depth - 1))
      return false;
  }
  return !reader.failed();
}

Status validate(ByteSpan message, const MessageType& type, std::uint32_t max_depth) {
  std::optional<Error> error = Validator{message, max_depth}.check(message, type, 0, 0);
  if (!error) return done;
  shorten(error->path);
  return *error;
}

}  // namespace onnxlens::wire
