#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <onnxlens/schema/attribute.hpp>
#include <onnxlens/schema/ids.hpp>
#include <onnxlens/schema/onnx_proto.hpp>
#include <onnxlens/wire/reader.hpp>

#include "outlines.hpp"

// Where each entry of the index lies in an ONNX file, and the rules that the indexer and the decoder share.
namespace onnxlens::schema::onnx {

/// Which message of a location is meant. A sparse tensor takes three ids in this order.
enum class TensorForm : std::uint8_t { sparse, sparse_values, sparse_indices, dense };

struct TensorLocation {
  /// From the tag of the tensor's field to the end of its last occurrence: protobuf merges them.
  wire::ByteSpan fields;
  TensorForm form;
  bool is_outlined = false;
  Outlines::Id outline{};
};

struct AttributeLocation {
  const std::byte* tag;
  std::uint32_t first;  ///< The ids of its tensors or graphs.
  std::uint32_t end;
};

/// Nodes and declarations are known by the address of their tag, which is all that is needed to read them again.
struct Locations {
  IdVector<NodeId, const std::byte*> nodes;
  IdVector<AttributeId, AttributeLocation> attributes;
  IdVector<TensorId, TensorLocation> tensors;
  IdVector<DeclarationId, const std::byte*> declarations;
  Outlines outlines;
};

/// Calls `use` with the payload of the first of `fields`, and of each later one with the same tag.
template <class Use>
void for_each_occurrence(wire::ByteSpan fields, Use use) {
  wire::Tag first = 0;
  for (wire::Reader reader{fields}; reader.next();) {
    if (first == 0) first = reader.tag();
    if (reader.tag() == first) use(reader.bytes());
  }
}

/// The kind of value that a field of AttributeProto holds.
constexpr AttributeKind kind_in_field(wire::Tag tag) {
  namespace field = proto::attribute;
  switch (tag) {
    case field::f: return AttributeKind::number;
    case field::i: return AttributeKind::integer;
    case field::s: return AttributeKind::text;
    case field::t: return AttributeKind::tensor;
    case field::g: return AttributeKind::graph;
    case field::floats:
    case wire::packed(field::floats): return AttributeKind::numbers;
    case field::ints:
    case wire::packed(field::ints): return AttributeKind::integers;
    case field::strings: return AttributeKind::texts;
    case field::tensors: return AttributeKind::tensors;
    case field::graphs: return AttributeKind::graphs;
    case field::sparse_tensor: return AttributeKind::sparse_tensor;
    case field::sparse_tensors: return AttributeKind::sparse_tensors;
    case field::tp: return AttributeKind::type;
    case field::type_protos: return AttributeKind::types;
    default: return AttributeKind::unknown;
  }
}

constexpr std::uint16_t bit_of(AttributeKind kind) {
  return static_cast<std::uint16_t>(1U << static_cast<unsigned>(kind));
}

/// Works out an attribute's kind from its fields.
struct KindFinder {
  AttributeKind declared = AttributeKind::unknown;
  std::uint16_t present = 0;
  bool from_later_version = false;

  void see(const wire::Reader& reader) {
    if (reader.tag() != proto::attribute::type) {
      const AttributeKind kind = kind_in_field(reader.tag());
      if (kind != AttributeKind::unknown) present |= bit_of(kind);
    } else if (static_cast<std::uint32_t>(reader.int32()) <= static_cast<std::uint32_t>(AttributeKind::types)) {
      declared = static_cast<AttributeKind>(reader.int32());
    } else {
      from_later_version = true;
    }
  }

  [[nodiscard]] AttributeKind kind() const {
    if (declared != AttributeKind::unknown || present == 0 || from_later_version) return declared;
    return static_cast<AttributeKind>(std::countr_zero(present));
  }
};

}  // namespace onnxlens::schema::onnx
