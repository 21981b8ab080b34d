#pragma once

#include <algorithm>
#include <onnxlens/schema/onnx_proto.hpp>

#include "locations.hpp"
#include "quota.hpp"

namespace onnxlens::schema::onnx {

/// Checks the encoding of what the index does not look into, and counts it against the quota. It only notes
/// that something is bad; `wire::validate` then says where and why. Each `depth` is a level of messages.
class Screen {
 public:
  Screen(const Limits& limits, Quota& quota) : max_nesting_(limits.max_nesting), quota_(quota) {}

  [[nodiscard]] bool failed() const { return bad_; }
  [[nodiscard]] std::uint64_t unknown_fields() const { return unknown_fields_; }

  /// For a reader that has stopped.
  void finish(const wire::Reader& reader, std::uint32_t depth) { bad_ |= reader.failed() || depth > max_nesting_; }

  /// Checks the encoding of a field that the index does not need, in a message at `depth`.
  [[gnu::noinline]] void pass_over(wire::Reader reader, const wire::MessageType& type, std::uint32_t depth) {
    const wire::FieldType* const field = type.find(reader.tag());
    if (field == nullptr) {
      ++unknown_fields_;
    } else if (field->message != nullptr) {
      const std::uint32_t most = max_nesting_;
      bad_ |= depth >= most || !wire::is_valid(reader.bytes(), *field->message, most - depth - 1);
      if (!bad_) quota_.add_message(*field, reader.bytes());
    } else if (wire::type_of(reader.tag()) == wire::WireType::length) {
      bad_ |= !wire::is_valid_packed(*field, reader.bytes());
    }
  }

  /// A key and a value. These are too common for `pass_over`, which looks up each field.
  void scan_entry(wire::ByteSpan message, std::uint32_t depth) {
    wire::Reader reader{message};
    while (reader.next()) continue;
    finish(reader, depth);
  }

  [[gnu::noinline]] void scan_sparse_tensor(wire::ByteSpan fields, std::uint32_t depth) {
    namespace field = proto::sparse_tensor;
    std::uint64_t rank = 0;
    std::uint64_t values_rank = 0;
    std::uint64_t indices_rank = 0;
    for_each_occurrence(fields, [&](wire::ByteSpan part) {
      wire::Reader reader{part};
      while (reader.next()) {
        const wire::Tag tag = reader.tag();
        if (tag == field::values || tag == field::indices) {
          (tag == field::values ? values_rank : indices_rank) += scan_tensor(reader.bytes(), depth + 1);
        } else {
          if (tag == field::dims || tag == wire::packed(field::dims)) rank += count_integers(reader);
          pass_over(reader, field::message, depth);
        }
      }
      finish(reader, depth);
    });
    quota_.check_rank(std::max({rank, values_rank, indices_rank}));
  }

  /// Returns the number of dimensions.
  std::uint64_t scan_tensor(wire::ByteSpan message, std::uint32_t depth) {
    namespace field = proto::tensor;
    std::uint64_t rank = 0;
    wire::Reader reader{message};
    while (reader.next()) {
      const wire::Tag tag = reader.tag();
      if (tag == field::dims || tag == wire::packed(field::dims)) rank += count_integers(reader);
      if (tag == field::dims || tag == field::data_type || tag == field::name || tag == field::raw_data) continue;
      if (tag == field::external_data) {
        scan_entry(reader.bytes(), depth + 1);
      } else {
        pass_over(reader, field::message, depth);
      }
    }
    finish(reader, depth);
    return rank;
  }

 private:
  std::uint32_t max_nesting_;
  Quota& quota_;
  std::uint64_t unknown_fields_ = 0;
  bool bad_ = false;
};

}  // namespace onnxlens::schema::onnx
