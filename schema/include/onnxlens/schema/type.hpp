#pragma once

#include <cstdint>
#include <limits>
#include <onnxlens/schema/element_type.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens::schema {

/// One entry of a model's, graph's, node's or tensor's metadata.
struct Property {
  std::string_view key;
  std::string_view value;
  bool operator==(const Property&) const = default;
};

/// A dimension as the file declares it: a size, which may be negative, a name, or neither.
struct Dimension {
  std::optional<std::int64_t> size{};
  std::string_view name{};
  std::string_view denotation{};
  /// The sizes that a dynamic dimension may take, both ends included.
  std::int64_t least = 0;
  std::int64_t most = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool is_fixed() const { return size && *size >= 0; }
  [[nodiscard]] bool has_upper_bound() const { return most != Dimension{}.most; }
  [[nodiscard]] bool is_bounded() const { return least != 0 || has_upper_bound(); }
  bool operator==(const Dimension&) const = default;
};

enum class TypeKind : std::uint8_t { unknown, tensor, sparse_tensor, sequence, map, optional, opaque };

/// A type as the file declares it.
struct Type {
  TypeKind kind = TypeKind::unknown;
  ElementType element = ElementType::undefined;   ///< Of a tensor, or of a map's keys.
  std::optional<std::vector<Dimension>> shape{};  ///< Nothing if the rank is unknown.
  std::vector<Type> inner{};                      ///< At most one: what a sequence, optional or map holds.
  std::string_view denotation{};
  std::string_view opaque_domain{};
  std::string_view opaque_name{};
  bool states_undefined = false;  ///< The file gives `element` as undefined, rather than leave it out.

  [[nodiscard]] bool is_tensor() const { return kind == TypeKind::tensor || kind == TypeKind::sparse_tensor; }
  bool operator==(const Type&) const = default;
};

/// ONNX Runtime's spelling, such as "seq(map(int64,tensor(float)))".
std::string to_string(const Type& type);

/// What the file says of an input, an output or an inner value.
struct Declaration {
  std::string_view name;
  Type type;
  bool has_type = false;
  std::string_view doc;
  std::vector<Property> metadata;
  std::string_view layout{};  ///< What each axis means, if the format says so: "[N,C,H,W]".
  /// For an input or output of the model: the type that a caller sees, if the runtime converts it.
  ElementType exchanged_as = ElementType::undefined;
};

}  // namespace onnxlens::schema
