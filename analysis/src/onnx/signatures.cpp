#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <onnxlens/wire/words.hpp>
#include <utility>

namespace onnxlens::analysis::onnx {
namespace signature_table {
namespace {

struct Domain {
  TableRange name;
  std::uint8_t latest_opset;
};

using enum Arity;
using Kind = schema::AttributeKind;

#include "signature_table.inc"

static_assert(type_variables <= max_type_variables);

std::string_view text_at(TableRange range) { return {text.data() + range.first, range.size}; }

template <class Number>
Number parse(std::string_view digits) {
  Number number{};
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

const Parameter* parameter_at(std::span<const Parameter> list, std::size_t at) {
  if (at < list.size()) return &list[at];
  return !list.empty() && list.back().arity == variadic ? &list.back() : nullptr;
}

}  // namespace
}  // namespace signature_table

namespace table = signature_table;

bool TypeSet::allows(std::string_view type) const {
  constexpr std::string_view prefix = "tensor(";
  if (!type.starts_with(prefix) || !type.ends_with(')')) {
    const std::vector<std::string_view> names = others();
    return std::ranges::find(names, type) != names.end();
  }
  const auto element = schema::element_type_named(type.substr(prefix.size(), type.size() - prefix.size() - 1));
  return element && allows(*element);
}

std::optional<schema::ElementType> TypeSet::only_tensor() const {
  if (other_range.size != 0 || !std::has_single_bit(tensors)) return std::nullopt;
  return static_cast<schema::ElementType>(std::countr_zero(tensors));
}

std::vector<std::string_view> TypeSet::others() const { return words_in(table::text_at(other_range), " "); }

std::string_view Parameter::name() const { return table::text_at(name_range); }
const TypeSet& Parameter::types() const { return table::type_sets[type_set]; }

std::string_view AttributeSignature::name() const { return table::text_at(name_range); }
std::string_view AttributeSignature::default_text() const { return table::text_at(default_range); }

std::optional<schema::Attribute> AttributeSignature::default_value() const {
  if (!has_default) return std::nullopt;
  schema::Attribute value;
  value.name = name();
  value.kind = kind;
  value.kind_is_declared = true;
  value.kinds_present = static_cast<std::uint16_t>(1U << static_cast<unsigned>(kind));
  switch (kind) {
    case table::Kind::number: value.number = table::parse<float>(default_text()); break;
    case table::Kind::integer: value.integer = table::parse<std::int64_t>(default_text()); break;
    case table::Kind::text: value.text = default_text(); break;
    case table::Kind::texts: value.texts = words_in(default_text(), ","); break;
    case table::Kind::integers:
      for (const std::string_view item : words_in(default_text(), ","))
        value.integers.push_back(table::parse<std::int64_t>(item));
      break;
    default: return std::nullopt;  // The generator refuses a default of any other kind.
  }
  return value;
}

std::string_view Signature::domain() const { return table::text_at(domain_range); }
std::string_view Signature::name() const { return table::text_at(name_range); }

std::span<const Parameter> Signature::inputs() const {
  return std::span{table::parameters}.subspan(input_range.first, input_range.size);
}

std::span<const Parameter> Signature::outputs() const {
  return std::span{table::parameters}.subspan(output_range.first, output_range.size);
}

std::span<const AttributeSignature> Signature::attributes() const {
  return std::span{table::attributes}.subspan(attribute_range.first, attribute_range.size);
}

const Parameter* Signature::input(std::size_t at) const { return table::parameter_at(inputs(), at); }
const Parameter* Signature::output(std::size_t at) const { return table::parameter_at(outputs(), at); }

const AttributeSignature* Signature::attribute(std::string_view wanted) const {
  const std::span<const AttributeSignature> list = attributes();
  const auto found = std::ranges::find(list, wanted, &AttributeSignature::name);
  return found == list.end() ? nullptr : &*found;
}

bool Signature::allows_input_count(std::size_t count) const {
  return count >= min_inputs && (count <= max_inputs || max_inputs == unbounded);
}

bool Signature::allows_output_count(std::size_t count) const {
  const bool forbidden = count < 8 && (forbidden_output_counts >> count & 1U) != 0;
  return !forbidden && count >= min_outputs && (count <= max_outputs || max_outputs == unbounded);
}

std::span<const Signature> all_signatures() { return table::signatures; }

std::span<const Signature> signatures_of(std::string_view domain, std::string_view name) {
  const auto key = [](const Signature& signature) { return std::pair{signature.domain(), signature.name()}; };
  const auto found = std::ranges::equal_range(all_signatures(), std::pair{domain, name}, {}, key);
  return {found.begin(), found.end()};
}

const Signature* signature_at(std::span<const Signature> versions, std::int64_t opset) {
  for (std::size_t at = versions.size(); at-- > 0;) {
    if (versions[at].since <= opset) return &versions[at];
  }
  return nullptr;
}

std::optional<std::int64_t> latest_opset(std::string_view domain) {
  for (const table::Domain& known : table::domains) {
    if (table::text_at(known.name) == domain) return known.latest_opset;
  }
  return std::nullopt;
}

std::int64_t latest_ir_version() { return table::ir_version; }

std::string_view standard_release() { return table::release; }

}  // namespace onnxlens::analysis::onnx
