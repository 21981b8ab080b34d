#pragma once

#include <cstddef>
#include <cstdint>
#include <onnxlens/schema/attribute.hpp>
#include <onnxlens/schema/element_type.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

// What the ONNX standard says of each operator's inputs, outputs, attributes and types, by opset.
// The table behind it is constant data that holds offsets, so it costs nothing until it is read.
namespace onnxlens::analysis::onnx {

/// Where a text or a list lies in the table.
struct TableRange {
  std::uint16_t first;
  std::uint16_t size;
};

/// The types that an input or output may have.
struct TypeSet {
  std::uint32_t tensors;  ///< Bit `n` is set if a tensor of element type `n` is allowed.
  TableRange other_range;

  /// Whether a dense tensor of this element type is allowed.
  [[nodiscard]] bool allows(schema::ElementType element) const {
    const auto bit = static_cast<std::uint32_t>(element);
    return bit < 32 && (tensors >> bit & 1U) != 0;
  }
  /// The same for any type, in the spelling of `schema::to_string(Type)`.
  [[nodiscard]] bool allows(std::string_view type) const;
  /// The element type, if the set holds one tensor type and nothing else.
  [[nodiscard]] std::optional<schema::ElementType> only_tensor() const;
  /// The sequence, map and optional types.
  [[nodiscard]] std::vector<std::string_view> others() const;
};

enum class Arity : std::uint8_t { single, optional, variadic };

/// An input or output of an operator.
struct Parameter {
  static constexpr std::uint8_t no_variable = 255;

  TableRange name_range;
  std::uint8_t type_set;
  /// Inputs and outputs with the same variable have the same type. `no_variable` if the type is
  /// tied to no other, as for the values that a Loop carries. Otherwise below `max_type_variables`.
  std::uint8_t variable;
  Arity arity;

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] const TypeSet& types() const;
};

inline constexpr std::size_t max_type_variables = 8;

struct AttributeSignature {
  TableRange name_range;
  schema::AttributeKind kind;
  bool required;
  bool has_default;
  TableRange default_range;

  [[nodiscard]] std::string_view name() const;
  /// The default as text; a list has commas between its items.
  [[nodiscard]] std::string_view default_text() const;
  /// The attribute as a node would hold it if it spelled the default out; nothing if there is none.
  [[nodiscard]] std::optional<schema::Attribute> default_value() const;
};

/// One version of one operator.
struct Signature {
  static constexpr std::uint8_t unbounded = 255;

  TableRange domain_range;
  TableRange name_range;
  std::uint8_t since;  ///< The opset that brought this version.
  bool deprecated;     ///< The operator is gone from `since` on.
  bool takes_any_attribute;
  std::uint8_t min_inputs;
  std::uint8_t max_inputs;  ///< Or `unbounded`.
  std::uint8_t min_outputs;
  std::uint8_t max_outputs;              ///< Or `unbounded`.
  std::uint8_t forbidden_output_counts;  ///< Bit `n` is set if `n` outputs are in range, yet not allowed.
  TableRange input_range;
  TableRange output_range;
  TableRange attribute_range;

  [[nodiscard]] std::string_view domain() const;
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::span<const Parameter> inputs() const;
  [[nodiscard]] std::span<const Parameter> outputs() const;
  /// Sorted by name.
  [[nodiscard]] std::span<const AttributeSignature> attributes() const;

  /// The parameter that a position falls under, a variadic one included; null past the end.
  [[nodiscard]] const Parameter* input(std::size_t at) const;
  [[nodiscard]] const Parameter* output(std::size_t at) const;
  [[nodiscard]] const AttributeSignature* attribute(std::string_view wanted) const;
  [[nodiscard]] bool allows_input_count(std::size_t count) const;
  [[nodiscard]] bool allows_output_count(std::size_t count) const;
};

/// All signatures, sorted by domain, name and version. The domain of ai.onnx is empty.
std::span<const Signature> all_signatures();

/// The versions of one operator, oldest first. This is a binary search: keep the result for each
/// `OperatorId` rather than ask for each node.
std::span<const Signature> signatures_of(std::string_view domain, std::string_view name);

/// The version that applies at an opset, which may be a deprecated one; null if there is none yet.
const Signature* signature_at(std::span<const Signature> versions, std::int64_t opset);

inline const Signature* find_signature(std::string_view domain, std::string_view name, std::int64_t opset) {
  return signature_at(signatures_of(domain, name), opset);
}

/// The newest opset of a domain of the standard; nothing for any other domain.
std::optional<std::int64_t> latest_opset(std::string_view domain);

std::int64_t latest_ir_version();

/// The release of onnx that the table was made from: "1.22.0".
std::string_view standard_release();

}  // namespace onnxlens::analysis::onnx
