// The fields of an ONNX file that no runtime reads.
#include <array>
#include <onnxlens/schema/onnx_proto.hpp>
#include <onnxlens/wire/page_window.hpp>

#include "rules.hpp"

namespace onnxlens::analysis::lints {
namespace {

struct UnreadBytes {
  const wire::Bytes& file;
  wire::PageWindow window{};
  std::uint64_t unknown = 0;   ///< In fields that onnx.proto does not have.
  std::uint64_t replaced = 0;  ///< In text and bytes that a later field with the same tag replaces.
};

/// Counts in the parts of one message, which protobuf merges. Opening the model has bounded the depth.
void count_unread(std::span<const wire::ByteSpan> parts, const wire::MessageType& type, UnreadBytes& unread) {
  std::array<std::uint64_t, 32> latest_size{};  // By a field's place in `type`; no message of ONNX has more.
  std::vector<std::pair<const wire::FieldType*, wire::ByteSpan>> single_messages;
  for (const wire::ByteSpan part : parts) {
    for (wire::Reader reader{part}; reader.next();) {
      const wire::FieldType* const field = type.find(reader.tag());
      if (reader.field().size() > wire::small_payload) unread.window.move_to(unread.file, reader.field().first(1));
      if (field == nullptr) {
        unread.unknown += reader.field().size();
      } else if (field->message != nullptr && field->repeated) {
        count_unread(std::array{reader.bytes()}, *field->message, unread);
      } else if (field->message != nullptr) {
        single_messages.emplace_back(field, reader.bytes());
      } else if (!field->repeated) {
        unread.replaced +=
            std::exchange(latest_size.at(static_cast<std::size_t>(field - type.fields.data())), reader.field().size());
      }
    }
  }
  for (const wire::FieldType& field : single_messages.empty() ? type.fields.first(0) : type.fields) {
    SmallVector<wire::ByteSpan, 1> merged;
    for (const auto& [owner, bytes] : single_messages) {
      if (owner == &field) merged.push_back(bytes);
    }
    if (!merged.empty()) count_unread(merged, *field.message, unread);
  }
}

}  // namespace

void lint_unread_fields(Context& context) {
  UnreadBytes unread{context.model.file()};
  count_unread(std::array{context.model.file().span()}, schema::onnx::proto::model::message, unread);
  context.report_unused_bytes(unread.unknown, "in fields that ONNX does not have");
  context.report_unused_bytes(unread.replaced, "in fields that a later one replaces");
}

}  // namespace onnxlens::analysis::lints
