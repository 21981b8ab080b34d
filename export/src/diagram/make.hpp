#pragma once

#include <onnxlens/export/make_diagram.hpp>
#include <string>

#include "fit.hpp"
#include "subject.hpp"

namespace onnxlens::exporter::drawing {

/// An overview that fits a page, before it is drawn.
struct Outline : Plan {
  std::string title;
  std::uint64_t hash;  ///< As in `Diagram`.
};

Result<Outline> outline(Subject& subject, const Selection& selection, const DiagramOptions& options);

}  // namespace onnxlens::exporter::drawing
