#pragma once

#include <cstdint>
#include <functional>
#include <onnxlens/wire/file.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fields.hpp"
#include "payload.hpp"

namespace onnxlens::edit {

/// Bytes to be written, as a list of pieces. Large ones are not copied or even read until then.
class Rope {
 public:
  /// The start of a field whose length is not known yet.
  struct OpenField {
    std::size_t piece;
    std::uint64_t size_before;
  };

  void add(std::string_view text);
  /// `part` lies inside `file`.
  void add(const wire::Bytes& file, wire::ByteSpan part);
  void add(PayloadPtr payload);
  OpenField open_field();
  void close_field(OpenField field, wire::Tag tag);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Holds one payload at a time, and gives mapped memory back as it goes.
  [[nodiscard]] Status write_to(const wire::File& file) const;
  /// For a rope without payloads.
  [[nodiscard]] std::string text() const;

 private:
  /// Its members are written in this order.
  struct Piece {
    wire::Bytes view{};
    PayloadPtr payload{};
    std::string text{};
  };

  std::vector<Piece> pieces_{1};
  std::uint64_t size_ = 0;
};

/// A tensor of a model that is to be written anew, and the caller's number for it.
struct SpliceTarget {
  TensorId tensor;
  std::size_t number;
};

/// A model's file with its top-level fields patched and the message of each target replaced by what
/// `write(number, rope)` adds. All else is kept as it is, but for the lengths around the targets.
Rope splice(const schema::Model& model, std::span<const Replacement> header, std::span<const SpliceTarget> targets,
            const std::function<void(std::size_t number, Rope& rope)>& write);

}  // namespace onnxlens::edit
