#pragma once

#include <cstdint>
#include <memory>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/analysis/timing.hpp>
#include <onnxlens/export/diagram.hpp>
#include <onnxlens/export/layout.hpp>
#include <onnxlens/schema/model.hpp>
#include <optional>
#include <string>
#include <vector>

namespace onnxlens::exporter {

enum class Detail : std::uint8_t {
  overview,  ///< As much as fits one page.
  ops,       ///< A box for each operator that carries data.
  raw,       ///< A box for each node.
};

/// A node that an overview must show, with a number for what is special about it. Copies of a block
/// are folded only if they agree in these numbers.
struct Reveal {
  NodeId node;
  std::uint64_t reason = 1;
};

/// Each text is a `NamePattern`. One that matches nothing is an error of kind `usage`.
struct DiagramOptions {
  Detail detail = Detail::overview;
  std::optional<std::string> title{};  ///< By default the name of the file.
  LayoutOptions layout{};              ///< An overview is made to fit a page with these.

  // Which part of the model is drawn.
  std::string focus{};   ///< A block.
  std::string around{};  ///< A node, with its neighbours up to `hops` edges away.
  std::uint32_t hops = 3;
  std::vector<std::string> from{};  ///< Tensors.
  std::vector<std::string> to{};

  // Which blocks of an overview are open.
  std::optional<std::uint32_t> depth{};  ///< This many levels, whatever the size.
  std::vector<std::string> expand{};     ///< Blocks, or nodes to reveal.
  std::vector<std::string> collapse{};   ///< Blocks.
  std::vector<Reveal> reveal{};          ///< If there are any, all other blocks stay closed.

  std::vector<std::string> highlight{};  ///< Blocks, nodes, operators or tensors.
  /// Measured times for the boxes. `ColorBy::time` makes a heat map of them.
  std::shared_ptr<const analysis::Timing> timing{};
};

/// The diagram holds views into the model. For pictures that are shared, infer the shapes without
/// `external_values`.
Result<Diagram> make_diagram(const schema::Model& model, const analysis::Shapes& shapes,
                             const DiagramOptions& options = {});
void make_diagram(const schema::Model&&, const analysis::Shapes&, const DiagramOptions& = {}) = delete;

}  // namespace onnxlens::exporter
