#pragma once

#include <cstdint>
#include <onnxlens/export/picture.hpp>
#include <string>
#include <string_view>

// Each picture and page of a model holds a stamp: a hash of what it shows, taken before any layout. So a committed
// picture can be tested on a machine with other fonts and another Graphviz.
namespace onnxlens::exporter {

/// "onnxlens-diagram-" and 16 hexadecimal digits. Empty for a diagram without a `hash`.
std::string stamp_of(const Picture& picture);

/// The first stamp in the bytes of a picture or page; empty if there is none.
std::string_view stamp_in(std::string_view file);

enum class Freshness : std::uint8_t { fresh, stale, unstamped, missing };

/// Whether the file at `path` holds `stamp`. It fails if the file is there but cannot be read.
Result<Freshness> freshness_of(const std::string& path, std::string_view stamp);

}  // namespace onnxlens::exporter
