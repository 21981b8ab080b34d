#pragma once

#include "../diagram/make.hpp"
#include "parts.hpp"

namespace onnxlens::exporter::viewer {

/// A sheet is the laid-out inside of one part. The script opens a part by putting its sheet in the place of its box,
/// and joins the edges that carry the same links. The root has several sheets, with frames: the overview, and what is
/// left of it when one frame or all are closed.
///
/// Writes the members `sheets` and `drawings` of an open object. Sheets that look the same share a drawing.
Status write_sheets(JsonWriter& json, const Parts& parts, const drawing::Selection& selection,
                    const drawing::Outline& outline);

}  // namespace onnxlens::exporter::viewer
