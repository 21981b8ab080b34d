#include "values.hpp"

#include <array>
#include <onnxlens/wire/parse.hpp>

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
};

// The text alone cannot tell a list of one from a number, nor a name made of digits.
constexpr std::string_view list_attributes =
    "strides dilations pads_begin pads_end kernel output_padding axes sizes rates begin_mask end_mask new_axis_mask "
    "shrink_axis_mask ellipsis_mask min_size max_size aspect_ratio density fixed_ratio fixed_size variance width "
    "height "
    "activations_alpha activations_beta keep_top_k reduction_axes anchors mask";
constexpr std::string_view text_attributes = "variable_id variable_shape name equation";

std::optional<Dimension> parse_dimension(std::string_view text) {
  if (text == "?" || text == "-1") return Dimension{};
  const std::size_t dots = text.find("..");
  const auto bound = [](std::string_view number, std::int64_t absent) {
    return wire::trimmed(number).empty() ? absent : wire::parse_number<std::int64_t>(number).value_or(-1);
  };
  const std::int64_t least = bound(text.substr(0, dots), dots == std::string_view::npos ? -1 : 0);
  const std::int64_t most = dots == std::string_view::npos ? least : bound(text.substr(dots + 2), Dimension{}.most);
  if (least < 0 || most < least) return std::nullopt;
  return least == most ? Dimension{least} : Dimension{.least = least, .most = most};
}

/// False unless every item is such a number.
template <class Number, class List>
bool parse_list(std::string_view text, List& list) {
  bool whole = true;
  wire::for_each_item(text, ',', [&](std::string_view item) {
    const std::optional<Number> number = whole ? wire::parse_number<Number>(item) : std::nullopt;
    whole = number.has_value();
    if (number) list.push_back(*number);
  });
  if (!whole) list.clear();
  return whole;
}

}  // namespace

ElementType element_type_of(std::string_view name) {
  name = wire::trimmed(name);
  for (const TypeNames& row : type_names) {
    if (row.precision == name || row.element_type == name) return row.type;
  }
  return ElementType::undefined;
}

std::string_view layer_version(pugi::xml_node layer) {
  constexpr std::string_view former_extensions =
      "ExperimentalDetectronDetectionOutput ExperimentalDetectronGenerateProposalsSingleImage "
      "ExperimentalDetectronPriorGridGenerator ExperimentalDetectronROIFeatureExtractor ExperimentalDetectronTopKROIs "
      "GRUCell Proposal RNNCell";
  const std::string_view version = xml::attribute(layer, "version");
  const bool is_extension = version == "experimental" || version == "extension";
  return is_extension && wire::lists_word(former_extensions, xml::attribute(layer, "type")) ? "opset6" : version;
}

std::optional<std::vector<Dimension>> parse_shape(std::string_view text) {
  text = wire::trimmed(text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::optional<std::vector<Dimension>> shape{std::in_place};
  wire::for_each_item(text, ',', [&](std::string_view item) {
    const std::optional<Dimension> dimension = shape ? parse_dimension(item) : std::nullopt;
    dimension ? shape->push_back(*dimension) : shape.reset();
  });
  return shape;
}

Sizes port_sizes(pugi::xml_node port) {
  Sizes sizes;
  for (const pugi::xml_node dim : port.children("dim"))
    sizes.push_back(wire::parse_number<std::int64_t>(dim.child_value()).value_or(-2));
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
