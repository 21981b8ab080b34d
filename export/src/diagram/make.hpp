#pragma once

#include <onnxlens/export/make_diagram.hpp>
#include <string>

#include "overview.hpp"
#include "subject.hpp"

namespace onnxlens::exporter::drawing {

/// The choices that an overview is drawn from.
struct Outline {
  std::shared_ptr<const Blocks> blocks;
  BlockSet open;
  Folding folding;
  Towers towers;
  std::string title;
  std::uint64_t hash;  ///< As in `Diagram`.
};

Result<Outline> outline(Subject& subject, const Selection& selection, const DiagramOptions& options);

}  // namespace onnxlens::exporter::drawing
