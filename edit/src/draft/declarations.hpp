#pragma once

#include <functional>
#include <onnxlens/analysis/dim_names.hpp>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/edit/builder.hpp>
#include <optional>
#include <string>
#include <string_view>

// Writing what a file says of a value's type and shape.
namespace onnxlens::edit {

/// Whether all dimensions of this name have one size.
inline bool is_named(const schema::Dimension& dim) { return !analysis::is_placeholder(dim.name); }

/// A size, a name or expression, or neither if it depends on the data.
Dim declared_dim(analysis::Dim dim);

/// Nothing if the element type is unknown.
std::optional<TypeSpec> declared_type(const analysis::Fact& fact);

/// Reads "float32[batch,3,?]", or "float32[]" for a scalar.
Result<TypeSpec> parse_type(std::string_view text);

/// A ValueInfoProto with another type. It may be empty to begin with.
std::string with_type(std::string_view declaration, const TypeSpec& type);

/// Gives a dimension anew, or nothing to keep it.
using DimChange = std::function<std::optional<Dim>(std::size_t axis, const schema::Dimension& old)>;

/// A ValueInfoProto with the dimensions of its tensor changed, be that inside a sequence or optional.
std::string with_dims(std::string_view declaration, const DimChange& change);

schema::Type type_in(std::string_view declaration);

}  // namespace onnxlens::edit
