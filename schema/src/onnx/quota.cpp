#include "quota.hpp"

#include <onnxlens/schema/onnx_proto.hpp>
#include <onnxlens/wire/concat.hpp>

namespace onnxlens::schema::onnx {
namespace {

/// What decoding a message would allocate for.
struct Census {
  std::uint64_t entries = 0;
  std::uint64_t dimensions = 0;

  void take(wire::ByteSpan message, const wire::MessageType& type) {
    for (wire::Reader reader{message}; reader.next();) {
      const wire::FieldType* const field = type.find(reader.tag());
      if (field == nullptr) continue;
      if (field->message == &proto::dimension::message) {
        ++dimensions;
        continue;
      }
      if (field->repeated || field->message == &proto::type::message) ++entries;
      if (field->message != nullptr) take(reader.bytes(), *field->message);
    }
  }
};

}  // namespace

void Quota::add_message(const wire::FieldType& field, wire::ByteSpan message) {
  const wire::MessageType& type = *field.message;
  const bool is_declaration = &type == &proto::value_info::message;
  const bool is_never_decoded = &type == &proto::training_info::message || &type == &proto::graph::message ||
                                &type == &proto::tensor::message || &type == &proto::sparse_tensor::message;
  // A dimension takes two bytes at least, so most declarations need no look.
  if (is_never_decoded || (is_declaration && message.size() / 2 <= limits_.max_rank)) return;
  Census census;
  census.take(message, type);
  check_rank(census.dimensions);
  if (is_declaration) return check(census.entries, fields_of_one);
  add_entries(1 + census.entries + census.dimensions);
}

void Quota::refuse_count(std::uint64_t most, const char* what) {
  if (refusal_) return;
  refusal_ = Error{.kind = ErrorKind::limit,
                   .cause = concat("has more than ", most, ' ', what),
                   .detail = "--max-nodes raises the limit"};
}

void Quota::refuse_rank(std::uint64_t rank) {
  if (refusal_) return;
  refusal_ = Error{.kind = ErrorKind::limit,
                   .cause = concat("has a tensor of rank ", rank, ", more than ", limits_.max_rank),
                   .detail = "--max-rank raises the limit"};
}

}  // namespace onnxlens::schema::onnx
