#pragma once

#include <cstdint>
#include <limits>
#include <onnxlens/analysis/roles.hpp>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/lists.hpp>
#include <span>
#include <vector>

namespace onnxlens::analysis {

enum class VertexId : std::uint32_t {};
enum class ScopeId : std::uint32_t {};

inline constexpr ScopeId main_scope{0};

enum class VertexKind : std::uint8_t { node, input, output };

/// A node, once for each call of the function that it lies in; or an input or output of the model.
struct Vertex {
  NodeId node = no<NodeId>;
  ValueId value = no<ValueId>;  ///< Of an input or output.
  ScopeId scope = main_scope;
  Role role = Role::other;
  VertexKind kind = VertexKind::node;
  bool is_result = false;  ///< An output of its scope comes from it.
};

/// One value that a vertex reads.
struct Use {
  static constexpr std::uint32_t captured = std::numeric_limits<std::uint32_t>::max();

  VertexId source = no<VertexId>;  ///< In the reader's scope or one around it.
  ValueId value = no<ValueId>;     ///< As the source writes it.
  std::uint32_t port = 0;          ///< The position among the reader's inputs.
};

/// The main graph, a body, or one call of a function.
struct Scope {
  GraphId graph = main_graph;
  VertexId holder = no<VertexId>;
  IdRange<VertexId> vertices{};  ///< With those of the scopes inside it.
  std::vector<Use> results{};    ///< Where the holder's outputs come from; `port` is the output's position.
};

/// An edge against the order of the vertices: into a loop's next turn, or in a cycle.
struct BackEdge {
  VertexId reader;
  Use use;
};

/// A quantize or dequantize node that belongs to the vertex whose output it wraps.
struct Mark {
  VertexId vertex;
  NodeId node;
};

/// The nodes that carry data, producers first. The vertices of a body or called function follow the
/// vertex that holds it. Calls stay closed once a budget of work is spent, and when they recurse.
class DataGraph {
 public:
  enum class Keep : std::uint8_t { data, everything };

  /// The model and the roles must outlive it.
  DataGraph(const schema::Model& model, const Roles& roles, Keep keep = Keep::data);

  [[nodiscard]] const schema::Model& model() const { return *model_; }
  [[nodiscard]] const Roles& roles() const { return *roles_; }

  [[nodiscard]] IdRange<VertexId> vertices() const { return vertices_.ids(); }
  const Vertex& operator[](VertexId id) const { return vertices_[id]; }
  [[nodiscard]] std::span<const Use> uses(VertexId id) const { return uses_[to_index(id)]; }
  /// The use at one input of the node; null if that input carries no data.
  [[nodiscard]] const Use* use_at(VertexId id, std::uint32_t port) const;
  /// The vertices of any scope that use this one, ascending and each once.
  [[nodiscard]] std::span<const VertexId> readers(VertexId id) const { return readers_[to_index(id)]; }

  [[nodiscard]] IdRange<ScopeId> scopes() const { return scopes_.ids(); }
  [[nodiscard]] const Scope& scope(ScopeId id) const { return scopes_[id]; }
  /// The scopes that a vertex holds directly and that have vertices.
  [[nodiscard]] std::span<const ScopeId> scopes_in(VertexId holder) const;
  /// The vertices inside a holder, at any depth.
  [[nodiscard]] IdRange<VertexId> inside(VertexId holder) const;

  [[nodiscard]] std::span<const BackEdge> back_edges() const { return back_edges_; }
  [[nodiscard]] std::span<const Mark> marks(VertexId id) const;

 private:
  class Builder;

  const schema::Model* model_;
  const Roles* roles_;
  IdVector<VertexId, Vertex> vertices_;
  IdVector<ScopeId, Scope> scopes_;
  std::vector<ScopeId> scopes_by_holder_;
  wire::Lists<Use> uses_;
  wire::Lists<VertexId> readers_;
  std::vector<BackEdge> back_edges_;
  std::vector<Mark> marks_;
};

}  // namespace onnxlens::analysis
