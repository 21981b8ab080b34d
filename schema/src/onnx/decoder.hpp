#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <onnxlens/schema/source.hpp>
#include <onnxlens/wire/reader.hpp>
#include <onnxlens/wire/stream.hpp>
#include <optional>
#include <utility>

#include "locations.hpp"

namespace onnxlens::schema::onnx {

/// Decodes single entries of an indexed ONNX file.
class Decoder final : public Source {
 public:
  /// `kept` says which payloads `file` holds.
  Decoder(wire::Bytes file, const wire::StreamOptions& kept, Locations locations)
      : file_(std::move(file)), kept_(kept), locations_(std::move(locations)) {}

  [[nodiscard]] Node node(NodeId id) const override;
  [[nodiscard]] std::string_view attribute_name(AttributeId id) const override;
  [[nodiscard]] Attribute attribute(AttributeId id) const override;
  [[nodiscard]] std::string_view declaration_name(DeclarationId id) const override;
  [[nodiscard]] Declaration declaration(DeclarationId id) const override;
  [[nodiscard]] std::string_view tensor_name(TensorId id) const override;
  [[nodiscard]] Tensor tensor(TensorId id) const override;
  [[nodiscard]] std::vector<Property> tensor_metadata(TensorId id) const override;
  [[nodiscard]] Result<wire::Bytes> typed_data(TensorId id) const override;
  [[nodiscard]] std::vector<std::string_view> strings(TensorId id) const override;
  [[nodiscard]] ListLength list_length(TensorId id) const override;

  [[nodiscard]] const Locations& locations() const { return locations_; }

  /// A reader that stands on the field with its tag at `tag`.
  [[nodiscard]] wire::Reader field_at(const std::byte* tag) const {
    wire::Reader reader{{tag, std::to_address(file_.span().end())}};
    // It was such a field when it was indexed, but a mapped file can be overwritten.
    const bool intact = reader.next() && wire::type_of(reader.tag()) == wire::WireType::length;
    return intact ? reader : wire::Reader{{}};
  }

  /// Calls `use` with a reader on each field of a TensorProto; for a sparse tensor, of its values.
  template <class Use>
  void for_each_tensor_field(TensorId id, Use use) const {
    const TensorLocation& location = locations_.tensors[id];
    if (location.is_outlined) return locations_.outlines.for_each_field(location.outline, use);
    for_each_tensor_message(id, [&](wire::ByteSpan message) {
      for (wire::Reader reader{message}; reader.next();) use(reader);
    });
  }

  /// The place in the file of a part of such a field, which may be a copy.
  [[nodiscard]] wire::ByteSpan in_file(TensorId id, wire::ByteSpan part) const {
    const TensorLocation& location = locations_.tensors[id];
    return location.is_outlined ? locations_.outlines.in_file(location.outline, part) : part;
  }

  /// Calls `read` with each part of that TensorProto.
  template <class Read>
  void for_each_tensor_message(TensorId id, Read read) const {
    const TensorLocation& location = locations_.tensors[id];
    if (location.is_outlined) return read(locations_.outlines.message(location.outline));
    const wire::Tag part =
        location.form == TensorForm::sparse_indices ? proto::sparse_tensor::indices : proto::sparse_tensor::values;
    for_each_occurrence(location.fields, [&](wire::ByteSpan message) {
      if (location.form == TensorForm::dense) return read(message);
      for (wire::Reader reader{message}; reader.next();) {
        if (reader.tag() == part) read(reader.bytes());
      }
    });
  }

 private:
  template <class T>
  class Memo {
   public:
    std::optional<T> find(TensorId id) {
      if (!used_) return std::nullopt;
      const std::lock_guard lock{mutex_};
      const auto found = answers_.find(id);
      return found == answers_.end() ? std::nullopt : std::optional{found->second};
    }
    void add(TensorId id, const T& answer) {
      const std::lock_guard lock{mutex_};
      answers_.emplace(id, answer);
      used_ = true;
    }

   private:
    std::atomic<bool> used_ = false;
    std::mutex mutex_;
    std::map<TensorId, T> answers_;
  };

  Tensor decode_tensor(TensorId id, std::size_t& fields) const;
  Result<wire::Bytes> decode_list(TensorId id, const Tensor& described) const;

  wire::Bytes file_;
  wire::StreamOptions kept_;
  // Each reader of a tensor may ask for it, so an answer that took a long walk is kept.
  mutable Memo<Tensor> slow_tensors_;
  mutable Memo<Result<wire::Bytes>> slow_lists_;
  Locations locations_;
};

/// Appends the value of a repeated int64 field that `reader` stands on, packed or not.
template <class List>
void append_integers(const wire::Reader& reader, List& list) {
  if (wire::type_of(reader.tag()) == wire::WireType::varint) return list.push_back(reader.int64());
  wire::for_each_varint(reader.bytes(), [&](std::uint64_t value) { list.push_back(static_cast<std::int64_t>(value)); });
}

}  // namespace onnxlens::schema::onnx
