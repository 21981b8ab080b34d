#pragma once

#include <onnxlens/analysis/conversion.hpp>
#include <span>

namespace onnxlens::analysis::conversion {

enum class End : std::uint8_t { input, output };

std::vector<PortPair> pair_ports(std::span<const Port> source, std::span<const Port> converted, End end);
/// Fills `fates`, `layers`, `unsourced` and `quantizers`.
void trace_nodes(const schema::Model& source, const schema::Model& converted, Conversion& result);

}  // namespace onnxlens::analysis::conversion
