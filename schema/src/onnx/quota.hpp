#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <onnxlens/schema/options.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/message.hpp>
#include <onnxlens/wire/reader.hpp>
#include <optional>

namespace onnxlens::schema::onnx {

/// Holds a file to its limits while it is indexed. Two bytes of a file can stand for a hundred in
/// memory, so each kind of entry has a count, which is a share of the limit on nodes.
class Quota {
 public:
  struct Share {
    std::uint64_t percent;
    const char* what;
  };
  static constexpr Share tensors{100, "tensors"};
  static constexpr Share attributes{200, "attributes"};
  static constexpr Share declarations{100, "declared values"};
  static constexpr Share ports{25, "inputs and outputs in one graph"};
  static constexpr Share graphs{10, "graphs and functions"};

  explicit Quota(const Limits& limits) : limits_(limits), percent_(std::max(limits.max_nodes, least_scale) / 100) {}

  /// The first limit that was passed.
  [[nodiscard]] const std::optional<Error>& refusal() const { return refusal_; }

  void check(std::uint64_t count, const Share& share) {
    const std::uint64_t most = std::min(share.percent * percent_, most_ids);
    if (count > most) [[unlikely]]
      refuse_count(most, share.what);
  }

  /// The node that brings the model to `count` of them.
  void add_node(std::uint64_t count, std::uint64_t fields) {
    const std::uint64_t most = std::min<std::uint64_t>(limits_.max_nodes, most_ids);
    if (count > most) [[unlikely]]
      refuse_count(most, "nodes");
    check(fields, fields_of_one);
    check(node_fields_ += fields, node_fields);
  }

  /// Names that a body reads. Each may be captured once by each of the `levels` nodes around it.
  void add_reads(std::uint64_t names, std::uint32_t levels) { check(reach_ += names * levels, reach); }

  /// Entries of the small lists, such as opsets and metadata.
  void add_entries(std::uint64_t count) { check(entries_ += count, entries); }

  /// A message that the index does not look into. It must have been validated.
  void add_message(const wire::FieldType& field, wire::ByteSpan message);

  void check_rank(std::uint64_t rank) {
    if (rank > limits_.max_rank) [[unlikely]]
      refuse_rank(rank);
  }

 private:
  static constexpr Share fields_of_one{20, "inputs, outputs and other fields in one node or declaration"};
  static constexpr Share node_fields{1000, "inputs, outputs and other fields of nodes"};
  static constexpr Share reach{100, "inputs in nested graphs, counted once for each level"};
  static constexpr Share entries{20, "opsets, metadata entries, annotations and types"};
  /// A low limit on nodes should not refuse a small model for its other entries.
  static constexpr std::uint32_t least_scale = 100'000;
  /// Ids have 32 bits, and some tables have a few entries for each.
  static constexpr std::uint64_t most_ids = 1'000'000'000;

  void refuse_count(std::uint64_t most, const char* what);
  void refuse_rank(std::uint64_t rank);

  Limits limits_;
  std::uint64_t percent_;
  std::uint64_t node_fields_ = 0;
  std::uint64_t reach_ = 0;
  std::uint64_t entries_ = 0;
  std::optional<Error> refusal_;
};

/// How many numbers the repeated integer field that `reader` stands on holds.
inline std::uint64_t count_integers(const wire::Reader& reader) {
  if (wire::type_of(reader.tag()) == wire::WireType::varint) return 1;
  return std::ranges::count_if(reader.bytes(), [](std::byte byte) { return byte < std::byte{0x80}; });
}

}  // namespace onnxlens::schema::onnx
