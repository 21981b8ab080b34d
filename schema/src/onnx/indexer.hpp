#pragma once

#include <onnxlens/schema/index.hpp>
#include <onnxlens/schema/options.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/error.hpp>

#include "locations.hpp"

namespace onnxlens::schema::onnx {

/// Walks the whole structure of a ModelProto once, checks its encoding and records where things lie.
Status build_index(const wire::Bytes& file, const OpenOptions& options, Index& index, Locations& locations);

}  // namespace onnxlens::schema::onnx
