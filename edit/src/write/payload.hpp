#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <onnxlens/schema/model.hpp>
#include <optional>

namespace onnxlens::edit {

/// Data up to this size counts as structure: it stays in a skeleton.
inline constexpr std::uint64_t light_bytes = 1024;

/// The elements of a dense numeric tensor, which are read or computed only when they are needed.
struct Payload {
  using Recipe = std::function<Result<wire::Bytes>()>;

  schema::ElementType type = schema::ElementType::undefined;
  schema::Sizes dims;
  std::optional<std::uint64_t> size;  ///< Of the packed elements; nothing for a bad shape or type.

  std::optional<schema::Model> origin{};  ///< The model that stores it, as `id`; if none, `recipe` makes it.
  TensorId id = no<TensorId>;
  Recipe recipe{};
  /// The length of the chain of recipes behind it, which `load` follows by recursion.
  std::uint32_t depth = 0;

  [[nodiscard]] Result<wire::Bytes> load() const;
  /// Whether `load` can be expected to succeed. It reads no element.
  [[nodiscard]] Status check() const;
  [[nodiscard]] std::uint64_t bytes() const { return size.value_or(0); }
  [[nodiscard]] bool is_light() const { return bytes() <= light_bytes; }
};

using PayloadPtr = std::shared_ptr<const Payload>;

inline constexpr std::uint32_t max_payload_depth = 12;

PayloadPtr stored_payload(const schema::Model& origin, TensorId id);
PayloadPtr held_payload(schema::ElementType type, const schema::Sizes& dims, wire::Bytes bytes);
PayloadPtr computed_payload(schema::ElementType type, const schema::Sizes& dims, std::uint32_t depth,
                            Payload::Recipe recipe);

}  // namespace onnxlens::edit
