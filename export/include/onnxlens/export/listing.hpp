#pragma once

#include <onnxlens/export/output.hpp>
#include <onnxlens/schema/model.hpp>

namespace onnxlens::exporter {

/// The whole model as text for a diff of lines: one for each property, input, output, weight and node. No line holds
/// a position, a total or an inferred shape, so a change touches only its own lines. A large tensor appears as a
/// hash of its elements. It opens no external file, which an old version of a model seldom has beside it.
void write_listing(Output& output, const schema::Model& model);

}  // namespace onnxlens::exporter
