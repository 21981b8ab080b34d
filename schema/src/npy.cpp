#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <onnxlens/schema/npy.hpp>
#include <onnxlens/wire/concat.hpp>

namespace onnxlens::schema::npy {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

struct TypeCode {
  std::string_view code;
  ElementType type;
};

constexpr std::array<TypeCode, 14> type_codes{{
    {"b1", ElementType::boolean},
    {"i1", ElementType::int8},
    {"i2", ElementType::int16},
    {"i4", ElementType::int32},
    {"i8", ElementType::int64},
    {"u1", ElementType::uint8},
    {"u2", ElementType::uint16},
    {"u4", ElementType::uint32},
    {"u8", ElementType::uint64},
    {"f2", ElementType::float16},
    {"f4", ElementType::float32},
    {"f8", ElementType::float64},
    {"c8", ElementType::complex64},
    {"c16", ElementType::complex128},
}};

std::string_view after(std::string_view text, std::size_t at) { return text.substr(std::min(at, text.size())); }

/// The header is a Python dictionary. This gives the text from the value of a key on.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::string_view rest = after(dictionary, dictionary.find(':', dictionary.find(key)));
  return after(rest, rest.find_first_not_of(": "));
}

std::optional<Sizes> parse_shape(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  Sizes dims;
  // Python 2 wrote an L after long integers.
  for (text.remove_prefix(1); !(text = after(text, text.find_first_not_of(", L"))).starts_with(')');) {
    std::int64_t size = 0;
    const std::from_chars_result parsed = std::from_chars(text.data(), text.data() + text.size(), size);
    if (parsed.ec != std::errc{} || dims.size() == 64) return std::nullopt;
    dims.push_back(size);
    text.remove_prefix(static_cast<std::size_t>(parsed.ptr - text.data()));
  }
  return dims;
}

std::string in_row_order(std::string_view columns, const Sizes& dims, std::size_t width) {
  std::string rows(columns.size(), '\0');
  for (std::size_t from = 0; from < columns.size() / width; ++from) {
    std::size_t to = 0;
    std::size_t rest = from;
    for (const std::int64_t size : dims) {
      to = to * size + rest % size;
      rest /= size;
    }
    std::memcpy(&rows[to * width], &columns[from * width], width);
  }
  return rows;
}

std::string byte_swapped(std::string_view data, std::size_t width) {
  std::string swapped{data};
  for (std::size_t at = 0; at < swapped.size(); at += width) std::reverse(&swapped[at], &swapped[at + width]);
  return swapped;
}

std::string header_with(std::string_view description, std::span<const std::int64_t> dims) {
  std::string dictionary = concat("{'descr': '", description, "', 'fortran_order': False, 'shape': (", join(dims, ", "),
                                  dims.size() == 1 ? "," : "", "), }");
  // Version 1 has a length of two bytes, version 2 of four. The elements start at a multiple of 64.
  const std::size_t length_size = dictionary.size() < 0xff00 ? 2 : 4;
  dictionary.append(63 - (magic.size() + 2 + length_size + dictionary.size()) % 64, ' ') += '\n';
  const std::uint64_t length = dictionary.size();
  return concat(magic, static_cast<char>(length_size / 2), '\0',
                wire::as_text(std::as_bytes(std::span{&length, 1}).first(length_size)), dictionary);
}

}  // namespace

Result<Array> read(const wire::Bytes& file) {
  const std::string_view text = file.text();
  if (text.starts_with("PK"))
    return Error{ErrorKind::wrong_format, "is an .npz archive; save one array with numpy.save"};
  if (!text.starts_with(magic) || text.size() < 12) return Error{ErrorKind::wrong_format, "is not a .npy file"};
  const std::size_t start = text[magic.size()] == 1 ? 10 : 12;
  std::size_t length = 0;
  std::memcpy(&length, &text[8], start - 8);
  if (length > text.size() - start) return Error{ErrorKind::truncated, "cut short in its header"};
  const std::string_view dictionary = text.substr(start, length);

  const std::string_view quoted = after(value_of(dictionary, "descr"), 1);
  const std::string_view description = quoted.substr(0, quoted.find_first_of("'\""));
  const auto* const known = std::ranges::find(type_codes, after(description, 1), &TypeCode::code);
  if (known == type_codes.end()) {
    return Error{ErrorKind::wrong_format, concat("holds elements of type '", description, "', not plain numbers")};
  }
  const std::optional<Sizes> dims = parse_shape(value_of(dictionary, "shape"));
  Tensor described;
  described.type = known->type;
  described.dims = dims.value_or(Sizes{-1});
  const std::optional<std::uint64_t> needed = described.bytes();
  if (!needed) return Error{ErrorKind::malformed, "has no valid shape in its header"};
  const wire::ByteSpan data = file.span().subspan(start + length);
  if (data.size() < *needed) {
    return Error{ErrorKind::truncated, concat("holds ", data.size(), " bytes, but its shape needs ", *needed)};
  }

  Array array{known->type, described.dims, file.slice(data.first(*needed))};
  const ElementTraits& element = traits(array.type);
  if (value_of(dictionary, "fortran_order").starts_with("True")) {
    array.data = wire::Bytes::owning(in_row_order(array.data.text(), array.dims, element.bits / 8));
  }
  if (description.starts_with('>')) {
    const std::size_t width = element.bits / (element.kind == ElementClass::complex ? 16 : 8);
    array.data = wire::Bytes::owning(byte_swapped(array.data.text(), width));
  }
  return array;
}

ElementType storable_type(ElementType type) {
  if (std::ranges::find(type_codes, type, &TypeCode::type) != type_codes.end()) return type;
  if (traits(type).kind == ElementClass::signed_integer) return ElementType::int8;
  return traits(type).kind == ElementClass::unsigned_integer ? ElementType::uint8 : ElementType::float32;
}

std::string header(ElementType type, std::span<const std::int64_t> dims) {
  const std::string_view code = std::ranges::find(type_codes, storable_type(type), &TypeCode::type)->code;
  return header_with(concat(traits(type).bits <= 8 ? '|' : '<', code), dims);
}

std::string text_header(std::size_t length, std::span<const std::int64_t> dims) {
  return header_with(concat("<U", length), dims);
}

}  // namespace onnxlens::schema::npy
