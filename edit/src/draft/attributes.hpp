#pragma once

#include <cstdint>
#include <onnxlens/schema/attribute.hpp>
#include <onnxlens/schema/tensor.hpp>
#include <optional>
#include <string_view>
#include <vector>

namespace onnxlens::edit {

struct DraftAttribute {
  std::string_view name;
  std::string_view encoded;
  IdRange<GraphId> graphs{};
};

/// A node's attributes, which are decoded when they are asked for. One of the wrong kind counts as absent.
class Attributes : public std::vector<DraftAttribute> {
 public:
  [[nodiscard]] const DraftAttribute* find(std::string_view name) const;
  [[nodiscard]] std::optional<schema::Attribute> decode(std::string_view name, schema::AttributeKind kind) const;

  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t otherwise) const;
  [[nodiscard]] float number(std::string_view name, float otherwise) const;
  [[nodiscard]] std::string_view text(std::string_view name, std::string_view otherwise) const;
  [[nodiscard]] std::optional<schema::Sizes> integers(std::string_view name) const;
};

}  // namespace onnxlens::edit
