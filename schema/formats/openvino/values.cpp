#include "values.hpp"

#include <algorithm>
#include <array>
#include <onnxlens/wire/parse.hpp>
#include <onnxlens/wire/words.hpp>

namespace onnxlens::schema::openvino {
namespace {

struct TypeNames {
  std::string_view element_type;
  std::string_view precision;
  ElementType type;
};

constexpr std::array type_names{
    TypeNames{"f32", "FP32", ElementType::float32},
    TypeNames{"f16", "FP16", ElementType::float16},
    TypeNames{"i64", "I64", ElementType::int64},
    TypeNames{"i32", "I32", ElementType::int32},
    TypeNames{"i8", "I8", ElementType::int8},
    TypeNames{"u8", "U8", ElementType::uint8},
    TypeNames{"boolean", "BOOL", ElementType::boolean},
    TypeNames{"bf16", "BF16", ElementType::bfloat16},
    TypeNames{"f64", "FP64", ElementType::float64},
    TypeNames{"i4", "I4", ElementType::int4},
    TypeNames{"i16", "I16", ElementType::int16},
    TypeNames{"u1", "BIN", ElementType::uint1},
    TypeNames{"u1", "bin", ElementType::uint1},
    TypeNames{"u1", "U1", ElementType::uint1},
    TypeNames{"u2", "U2", ElementType::uint2},
    TypeNames{"u3", "U3", ElementType::uint3},
    TypeNames{"u6", "U6", ElementType::uint6},
    TypeNames{"u4", "U4", ElementType::uint4},
    TypeNames{"u16", "U16", ElementType::uint16},
    TypeNames{"u32", "U32", ElementType::uint32},
    TypeNames{"u64", "U64", ElementType::uint64},
    TypeNames{"nf4", "NF4", ElementType::normal_float4},
    TypeNames{"f8e4m3", "F8E4M3", ElementType::float8_e4m3fn},
    TypeNames{"f8e5m2", "F8E5M2", ElementType::float8_e5m2},
    TypeNames{"f8e8m0", "F8E8M0", ElementType::float8_e8m0fnu},
    TypeNames{"f4e2m1", "F4E2M1", ElementType::float4_e2m1fn},
    TypeNames{"string", "STRING", ElementType::string},
    TypeNames{"dynamic", "UNSPECIFIED", ElementType::undefined},
    TypeNames{"undefined", "UNSPECIFIED", ElementType::undefined},
};

// The text alone cannot tell a list of one from a number, nor a name made of digits.
constexpr std::string_view list_attributes =
    "strides dilations pads_begin pads_end kernel output_padding axes sizes rates begin_mask end_mask new_axis_mask "
    "shrink_axis_mask ellipsis_mask min_size max_size aspect_ratio density fixed_ratio fixed_size variance width "
    "height activations_alpha activations_beta keep_top_k reduction_axes anchors mask";
constexpr std::string_view text_attributes = "variable_id variable_shape name equation";

std::optional<Dimension> parse_dimension(std::string_view text) {
  if (text == "?" || text == "-1") return Dimension{};
  const std::size_t dots = text.find("..");
  const auto bound = [](std::string_view number, std::int64_t absent) {
    return wire::trimmed(number).empty() || number == "-1" ? absent
                                                           : wire::parse_number<std::int64_t>(number).value_or(-1);
  };
  const std::int64_t least = bound(text.substr(0, dots), dots == std::string_view::npos ? -1 : 0);
  const std::int64_t most = dots == std::string_view::npos ? least : bound(text.substr(dots + 2), Dimension{}.most);
  if (least < 0 || most < least) return std::nullopt;
  return least == most ? Dimension{least} : Dimension{.least = least, .most = most};
}

/// OpenVINO lets a list of numbers end with a comma.
std::string_view without_last_comma(std::string_view list) {
  return list.ends_with(',') ? list.substr(0, list.size() - 1) : list;
}

std::string_view without_brackets(std::string_view shape) {
  shape = wire::trimmed(shape);
  return shape.starts_with('[') && shape.ends_with(']') ? shape.substr(1, shape.size() - 2) : shape;
}

const TypeNames* type_spelled(std::string_view name) {
  const auto* const row = std::ranges::find_if(
      type_names, [&](const TypeNames& each) { return each.precision == name || each.element_type == name; });
  return row == type_names.end() ? nullptr : row;
}

/// False unless every item is such a number.
template <class Number, class List>
bool parse_list(std::string_view text, List& list) {
  bool whole = true;
  wire::for_each_item(without_last_comma(text), ',', [&](std::string_view item) {
    const std::optional<Number> number = whole ? wire::parse_number<Number>(item) : std::nullopt;
    whole = number.has_value();
    if (number) list.push_back(*number);
  });
  if (!whole) list.clear();
  return whole;
}

}  // namespace

ElementType element_type_of(std::string_view name) {
  const TypeNames* row = type_spelled(wire::trimmed(name));
  if (row == nullptr) row = type_spelled(lower_case(name));
  return row == nullptr ? ElementType::undefined : row->type;
}

bool is_element_type_name(std::string_view name) {
  const TypeNames* const row = type_spelled(name);
  return row != nullptr && row->element_type == name;
}

bool is_precision_name(std::string_view name) { return type_spelled(name) != nullptr; }

std::optional<std::vector<Dimension>> parse_shape(std::string_view text) {
  std::optional<std::vector<Dimension>> shape{std::in_place};
  wire::for_each_item(without_brackets(text), ',', [&](std::string_view item) {
    const std::optional<Dimension> dimension = shape ? parse_dimension(item) : std::nullopt;
    dimension ? shape->push_back(*dimension) : shape.reset();
  });
  return shape;
}

bool is_shape(std::string_view text) { return without_brackets(text) == "..." || parse_shape(text); }

Sizes constant_sizes(std::string_view text) {
  Sizes sizes;
  wire::for_each_item(without_last_comma(text), ',', [&](std::string_view size) {
    sizes.push_back(wire::parse_number<std::int64_t>(size).value_or(-1));
  });
  return sizes;
}

Sizes port_sizes(pugi::xml_node port) {
  Sizes sizes;
  for (const pugi::xml_node dim : port.children("dim")) {
    const std::string_view text = dim.child_value();
    const std::optional<std::int64_t> size = wire::parse_number<std::int64_t>(text);
    // OpenVINO asks only that it start with a number, as "1..8" does, and works the size out itself.
    sizes.push_back(size ? *size : wire::trimmed(text).find_first_of("+0123456789") == 0 ? -1 : -2);
  }
  return sizes;
}

Attribute typed_attribute(std::string_view name, std::string_view text) {
  Attribute attribute;
  attribute.name = name;
  const bool is_list = text.find(',') != std::string_view::npos || wire::lists_word(list_attributes, name);
  const bool may_be_number = !wire::lists_word(text_attributes, name) && (is_list || !wire::trimmed(text).empty());
  if (may_be_number && parse_list<std::int64_t>(text, attribute.integers)) {
    attribute.kind = is_list ? AttributeKind::integers : AttributeKind::integer;
    if (!is_list) attribute.integer = attribute.integers[0], attribute.integers.clear();
  } else if (may_be_number && parse_list<float>(text, attribute.numbers)) {
    attribute.kind = is_list ? AttributeKind::numbers : AttributeKind::number;
    if (!is_list) attribute.number = attribute.numbers[0], attribute.numbers.clear();
  } else {
    attribute.kind = AttributeKind::text;
    attribute.text = text;
  }
  return attribute;
}

}  // namespace onnxlens::schema::openvino
