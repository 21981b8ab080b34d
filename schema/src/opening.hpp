#pragma once

#include <onnxlens/schema/model.hpp>
#include <string>

namespace onnxlens::schema {

/// The two ways in which a format takes its input.
struct Readers {
  Result<Model> (*bytes)(wire::Bytes bytes, const OpenOptions& options, std::string path);
  Result<Model> (*stream)(const wire::ByteSource& source, const OpenOptions& options);
};

/// Hands a regular file to one reader, and a pipe or device to the other.
Result<Model> open_with(Readers readers, const std::string& path, const OpenOptions& options);

}  // namespace onnxlens::schema
