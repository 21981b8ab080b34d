#pragma once

#include <cstddef>
#include <cstdint>
#include <onnxlens/wire/reader.hpp>
#include <optional>
#include <string>
#include <vector>

namespace onnxlens::schema::onnx {

/// Copies of messages without their one long field. Reading a tensor's name from the mapping brings the weights
/// around it into memory too, so the descriptions of initializers are read from here.
class Outlines {
 public:
  enum class Id : std::uint32_t {};

  /// Nothing if too much of the message lies outside its longest field. It must outlive this.
  std::optional<Id> add(wire::ByteSpan message);

  [[nodiscard]] wire::ByteSpan message(Id id) const { return entry(id).message; }

  /// Calls `use` with a reader on each field. Only the long one stands in the file.
  template <class Use>
  void for_each_field(Id id, Use use) const {
    const Entry& outline = entry(id);
    const wire::ByteSpan copy = copy_of(outline);
    for (wire::Reader reader{copy.first(outline.before)}; reader.next();) use(reader);
    if (copy.size() == outline.message.size()) return;
    const wire::ByteSpan field = outline.message.subspan(outline.before, outline.message.size() - copy.size());
    use(wire::Reader::standing_on(field, outline.tag, field.size() - outline.header));
    for (wire::Reader reader{copy.subspan(outline.before)}; reader.next();) use(reader);
  }

  /// The place in the file of a part of a field that `for_each_field` gave.
  [[nodiscard]] wire::ByteSpan in_file(Id id, wire::ByteSpan part) const;

 private:
  struct Entry {
    wire::ByteSpan message;
    std::size_t start;     // In `copies_`.
    wire::Tag tag;         // Of the long field,
    std::uint32_t header;  // and the size of that tag and the length.
    std::uint32_t before;  // The bytes before the long field; all, if there is none.
    std::uint32_t after;
  };

  [[nodiscard]] const Entry& entry(Id id) const { return entries_[static_cast<std::size_t>(id)]; }
  [[nodiscard]] wire::ByteSpan copy_of(const Entry& outline) const {
    return wire::as_bytes(copies_).subspan(outline.start, outline.before + outline.after);
  }

  std::string copies_;
  std::vector<Entry> entries_;
};

}  // namespace onnxlens::schema::onnx
