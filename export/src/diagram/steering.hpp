#pragma once

#include <onnxlens/export/make_diagram.hpp>

#include "overview.hpp"
#include "subject.hpp"

namespace onnxlens::exporter::drawing {

/// What the options ask of an overview's blocks.
class Steering {
 public:
  /// Fails if a pattern names nothing in `blocks`, which were found without distinctions.
  static Result<Steering> resolve(const Blocks& blocks, const DiagramOptions& options);

  /// Sets apart the copies that hold something to reveal. Empty if there is nothing.
  [[nodiscard]] const IdVector<NodeId, std::uint64_t>& distinctions() const { return distinctions_; }

  /// For the blocks found with those distinctions.
  [[nodiscard]] BlockSet forced_open(const Blocks& blocks) const;
  [[nodiscard]] BlockSet forced_shut(const Blocks& blocks) const;

 private:
  explicit Steering(const DiagramOptions& options) : options_(&options) {}

  const DiagramOptions* options_;
  IdVector<NodeId, std::uint64_t> distinctions_;
  std::vector<VertexId> revealed_;
  /// The blocks to expand, by what identifies them in any tree: their last vertex and their size.
  std::vector<std::pair<VertexId, std::uint32_t>> expanded_;
};

/// Marks the boxes that hold what the patterns name.
Status highlight(Diagram& diagram, Subject& subject, const std::vector<std::string>& patterns);

}  // namespace onnxlens::exporter::drawing
