#pragma once

#include <cstdint>
#include <limits>
#include <onnxlens/export/drawing.hpp>
#include <string>

#include "command.hpp"

namespace onnxlens::cli {

/// The flags that say what a picture shows.
class DiagramFlags {
 public:
  /// It starts a section of the help.
  void declare(Flags& flags) {
    flags.section("What to show");
    flags.choice("--detail", {"overview", "ops", "raw"}, detail_,
                 "One page of blocks (default), each operator that carries data, or every node");
    flags.add("--depth", "N", depth_, "Open N levels of blocks, whatever the size", unset - 1);
    flags.add("--expand", "PATTERN", options_.expand, "Open these blocks, or the blocks around these nodes");
    flags.add("--collapse", "PATTERN", options_.collapse, "Keep these blocks closed");
    flags.add("--focus", "BLOCK", options_.focus, "Draw this block alone");
    flags.add("--around", "NODE", options_.around, "Draw this node and its neighbours");
    flags.add("--hops", "N", options_.hops, "How far --around reaches (3)");
    flags.add("--from", "TENSOR", options_.from, "Draw what follows this tensor");
    flags.add("--to", "TENSOR", options_.to, "Draw what leads to this tensor");
    flags.add("--highlight", "PATTERN", options_.highlight, "Mark these blocks, nodes, operators or tensors");
    flags.add("--title", "TEXT", options_.title, "In place of the file's name; \"\" for none");
  }

  [[nodiscard]] Result<exporter::DiagramOptions> options() const {
    const Result<exporter::Detail> detail = exporter::detail_named(detail_);
    if (!detail) return detail.error();
    exporter::DiagramOptions options = options_;
    options.detail = *detail;
    if (depth_ != unset) options.depth = depth_;
    return options;
  }

 private:
  static constexpr std::uint32_t unset = std::numeric_limits<std::uint32_t>::max();

  exporter::DiagramOptions options_;
  std::string detail_;
  std::uint32_t depth_ = unset;
};

}  // namespace onnxlens::cli
