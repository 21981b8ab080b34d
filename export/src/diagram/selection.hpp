#pragma once

#include <onnxlens/export/make_diagram.hpp>
#include <string_view>
#include <vector>

#include "sketch.hpp"
#include "subject.hpp"

namespace onnxlens::exporter::drawing {

/// The part of the model that `focus`, `around`, `from` and `to` all take in.
Result<Selection> select_vertices(Subject& subject, const DiagramOptions& options);

/// The vertices whose node's name, operator or output fits a `NamePattern` best.
std::vector<VertexId> find_vertices(const Network& network, std::string_view pattern);

}  // namespace onnxlens::exporter::drawing
