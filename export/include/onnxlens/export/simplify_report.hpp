#pragma once

#include <onnxlens/analysis/simplified.hpp>
#include <onnxlens/export/output.hpp>

namespace onnxlens::exporter {

/// The counts before and after, and each pass's rewrites.
void write_simplified_text(Output& out, const analysis::Simplified& result);
void write_simplified_json(Output& out, const analysis::Simplified& result);

}  // namespace onnxlens::exporter
