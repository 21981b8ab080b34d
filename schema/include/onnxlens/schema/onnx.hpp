#pragma once

#include <onnxlens/schema/model.hpp>
#include <onnxlens/schema/options.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/error.hpp>
#include <string>

namespace onnxlens::schema::onnx {

/// Opens an ONNX file, or standard input for `-`. It checks the encoding of the whole structure and
/// reads no weights. A model that is well encoded but invalid opens too.
Result<Model> open(const std::string& path, const OpenOptions& options = {});

/// The same for bytes in memory. `path` says where they came from, if from a file.
Result<Model> read(wire::Bytes bytes, const OpenOptions& options = {}, std::string path = {});

/// The same for a stream, which is read once, front to back. `open` does this for a pipe or device.
Result<Model> read_stream(const wire::ByteSource& source, const OpenOptions& options = {});

}  // namespace onnxlens::schema::onnx
