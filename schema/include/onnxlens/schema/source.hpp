#pragma once

#include <cstdint>
#include <onnxlens/schema/attribute.hpp>
#include <onnxlens/schema/ids.hpp>
#include <onnxlens/schema/layers.hpp>
#include <onnxlens/schema/tensor.hpp>
#include <onnxlens/schema/type.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/small_vector.hpp>
#include <string_view>
#include <vector>

namespace onnxlens::schema {

/// The text of one node. An empty input or output is an optional one that is left out.
struct Node {
  std::string_view name;
  std::string_view domain;  ///< As the file spells it; compare with `Operator::domain`.
  SmallVector<std::string_view, 6> inputs;
  SmallVector<std::string_view, 3> outputs;
  std::string_view doc;
  SmallVector<Property, 6> metadata;
  SmallVector<std::string_view, 1> configurations;  ///< The device configurations that shard it.
};

/// The length of the list of numbers or strings that a tensor holds for its element type. Integers of
/// varying width that were stepped over in a pipe cannot be counted; their bytes give a range.
struct ListLength {
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  bool has_foreign_list = false;  ///< The tensor holds a list that is meant for another element type.
};

/// What a file format implements: it decodes one entry of the `Index` on demand. The structure was
/// checked when the index was built, so only payloads can fail. Calls may come from several threads.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  Source(Source&&) = delete;
  Source& operator=(Source&&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] virtual Node node(NodeId id) const = 0;
  [[nodiscard]] virtual std::string_view attribute_name(AttributeId id) const = 0;
  [[nodiscard]] virtual Attribute attribute(AttributeId id) const = 0;
  [[nodiscard]] virtual std::string_view declaration_name(DeclarationId id) const = 0;
  [[nodiscard]] virtual Declaration declaration(DeclarationId id) const = 0;
  [[nodiscard]] virtual std::string_view tensor_name(TensorId id) const { return tensor(id).name; }
  [[nodiscard]] virtual Tensor tensor(TensorId id) const = 0;
  [[nodiscard]] virtual std::vector<Property> tensor_metadata(TensorId id) const = 0;
  /// The elements of a numeric tensor with `Storage::typed`, packed as raw data would be.
  [[nodiscard]] virtual Result<wire::Bytes> typed_data(TensorId id) const = 0;
  [[nodiscard]] virtual std::vector<std::string_view> strings(TensorId id) const = 0;
  /// It reads through a list of varints. A format without `Storage::typed` has no lists.
  [[nodiscard]] virtual ListLength list_length(TensorId /*id*/) const { return {}; }

  // For a format that joins layers by ports.
  [[nodiscard]] virtual std::optional<LayerNotes> layer_notes(NodeId /*id*/) const { return std::nullopt; }
  /// The names that a value has besides its declared one.
  [[nodiscard]] virtual std::vector<std::string> other_names(DeclarationId /*id*/) const { return {}; }
  /// Null if the holder's operator alone says how the body is joined.
  [[nodiscard]] virtual const BodyLinks* body_links(GraphId /*id*/) const { return nullptr; }
  [[nodiscard]] virtual std::vector<Fault> faults() const { return {}; }
};

}  // namespace onnxlens::schema
