#pragma once

#include <onnxlens/schema/model.hpp>
#include <onnxlens/schema/options.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/error.hpp>
#include <string>

// Opens a model of any format, which is known from the content. These are in the target
// onnxlens::formats; the core-only build has `onnx::open` alone.
namespace onnxlens::schema {

/// A file, or standard input for `-`. The `.bin` of an OpenVINO model stands for the `.xml` beside it.
Result<Model> open(const std::string& path, const OpenOptions& options = {});

/// The same for bytes in memory. `path` says where they came from, if from a file.
Result<Model> read(wire::Bytes bytes, const OpenOptions& options = {}, std::string path = {});

}  // namespace onnxlens::schema
