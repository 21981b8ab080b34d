#pragma once

#include <cstdint>
#include <onnxlens/wire/lists.hpp>
#include <span>
#include <vector>

#include "side.hpp"

namespace onnxlens::analysis::diff {

inline constexpr std::uint32_t no_vertex = UINT32_MAX;
/// The input position of a value that a body reads from around its node.
inline constexpr std::uint32_t captured = UINT32_MAX;

/// An edge, seen from one end.
struct Link {
  std::uint32_t vertex;  ///< The other end; none for a leaf and for an input that is left out.
  std::uint32_t output;
  std::uint32_t input;
};

/// A node, or an end of the graph: an input, an output, or a value from around the graph.
struct Vertex {
  NodeId node = no<NodeId>;
  std::uint64_t op = 0;          ///< For an end, equal only to that of its twin.
  std::uint64_t attributes = 0;  ///< With the number of inputs.
  std::uint64_t leaves = 0;      ///< The outlines of the leaves that it reads.
  std::uint64_t weights = 0;     ///< The contents of those that are not structure, once added; 0 for none.
};

/// Hashes of a vertex together with what lies around it.
struct Surroundings {
  std::uint64_t above = 0;  ///< All that it depends on.
  std::uint64_t below = 0;  ///< All that depends on it.
  std::uint64_t just_above = 0;
  std::uint64_t just_below = 0;
};

/// One graph as matching sees it: without leaves, and with vertices in the order of the flow.
class Outline {
 public:
  Outline(Side& side, const GraphPair& pair, bool is_before);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(vertices.size()); }
  /// By position, followed by the captured ones.
  [[nodiscard]] std::span<const Link> inputs(std::uint32_t vertex) const { return inputs_[vertex]; }
  [[nodiscard]] std::span<const Link> readers(std::uint32_t vertex) const { return readers_[vertex]; }
  [[nodiscard]] std::uint64_t label(std::uint32_t vertex) const;
  /// 0 for an end, and for a node without a name.
  [[nodiscard]] std::uint64_t name_key(std::uint32_t vertex) const;
  [[nodiscard]] std::uint64_t output_name_key(std::uint32_t vertex) const;

  /// These two are needed only if names do not settle the matching.
  void add_weights();
  const std::vector<Surroundings>& surroundings();

  std::vector<Vertex> vertices;

 private:
  Vertex describe(NodeId node);
  void add_readers();

  Side& side_;
  wire::Lists<Link> inputs_;
  wire::Lists<Link> readers_;
  std::vector<Surroundings> surroundings_;
};

}  // namespace onnxlens::analysis::diff
