#pragma once

#include <cstdint>
#include <onnxlens/schema/model.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "fields.hpp"

// A TensorProto has two kinds of field: those that describe it, and those that store its elements.
namespace onnxlens::edit {

/// In a skeleton, the number of a tensor's payload in the plan. It is never written to a file.
inline constexpr wire::Tag payload_tag = wire::varint_tag((1U << 29) - 1);

bool is_storage_field(wire::Tag tag);

/// The fields of a tensor that neither store its elements nor number its payload.
std::string description_of(const schema::Model& model, TensorId id);

/// The value of the tensor's `payload_tag`.
std::optional<std::uint64_t> payload_number(const schema::Model& model, TensorId id);

/// A StringStringEntryProto.
std::string encode_entry(std::string_view key, std::string_view value);

/// The storage fields that point to a range of another file.
std::string external_fields(std::string_view location, std::uint64_t offset, std::optional<std::uint64_t> length);

}  // namespace onnxlens::edit
