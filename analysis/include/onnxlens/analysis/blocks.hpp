#pragma once

#include <cstdint>
#include <onnxlens/analysis/network.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace onnxlens::analysis {

enum class BlockId : std::uint32_t {};

enum class BlockKind : std::uint8_t {
  op,     ///< One vertex. If it holds bodies or calls a function, their blocks are its children.
  fused,  ///< A few operators that people think of as one: GELU, or Conv + BatchNorm + ReLU.
  group,
  body,     ///< One of a node's several bodies.
  repeat,   ///< Its children are copies: the same operators, wiring, attributes and weight shapes.
  similar,  ///< Its children have the same operators, but differ in their sizes.
};

/// What a block is known to be. Its name and pattern are in src/blocks/idiom_tables.hpp.
enum class Idiom : std::uint8_t {
  none,
  linear,
  embedding,
  layer_norm,
  rms_norm,
  group_norm,
  adaptive_norm,
  normalize,
  affine,
  gelu,
  silu,
  hard_swish,
  mish,
  rotary,
  dot_product_attention,
  gate,
  attention,
  mlp,
  gated_mlp,
  mixture_of_experts,
  squeeze_excitation,
  residual,
  branches,
  transformer_layer,
  conformer_layer,
  stage,
  stem,
  attention_mask,
  rotary_table,
  pre_processing,
  post_processing,
  head,
  feature_pyramid,
  inverted_bottleneck,
  router,
  dispatch,
  combine,
  magnitude,
  softmax,
  mean_pooling,
  selective_scan,
  positions,
  position_bias,
};

constexpr bool is_attention_layer(Idiom idiom) {
  return idiom == Idiom::transformer_layer || idiom == Idiom::conformer_layer;
}

/// Whether a vertex gives the best few of its input, with their places.
bool picks_best(const DataGraph& graph, VertexId vertex);

/// The port of the weight or the other operand: 3 where each operand is followed by its scale and zero point, else 1.
std::uint32_t second_port(const Network& network, VertexId vertex);

struct Block {
  BlockKind kind = BlockKind::op;
  Idiom idiom = Idiom::none;
  Role role = Role::other;       ///< That of `lead`, or of the operator that its idiom amounts to.
  bool is_plumbing = false;      ///< It only moves, casts or rescales one tensor.
  bool is_auxiliary = false;     ///< It prepares a mask or table off the model's main path.
  bool is_parallel = false;      ///< A repeat whose copies do not feed one another.
  bool is_unconfirmed = false;   ///< Its idiom needs a constant that lies unread in an external file.
  bool enlarges = false;         ///< It holds a resize or a transposed convolution. A stage must start with it.
  bool attends = false;          ///< It holds an attention.
  std::uint16_t number = 0;      ///< Of a stage, counting through the model. Those that enlarge count apart.
  VertexId lead = no<VertexId>;  ///< The operator that does the most work.
  VertexId last = no<VertexId>;  ///< The one that gives its output.
  BlockId parent = no<BlockId>;
  std::uint32_t operators = 0;  ///< With those in bodies.
  std::uint32_t layers = 0;     ///< Convolutions, matrix products and the like.
  Work work{};
  std::uint64_t likeness = 0;       ///< Equal for blocks of the same kinds of operators.
  std::vector<BlockId> children{};  ///< In the order of the data's flow.
};

struct BlockOptions {
  /// Empty, or for each vertex whether it takes part. A holder takes part if any vertex in it does.
  IdVector<VertexId, bool> selection{};
  /// Empty, or for each node a number in which copies must agree too.
  IdVector<NodeId, std::uint64_t> distinctions{};
  /// A block with more children than this has them gathered into groups. At least 4.
  std::size_t most_children = usual_children;

  static constexpr std::size_t usual_children = 22;
};

/// An edge between two children of one block, by their positions.
using ChildEdge = std::pair<std::uint32_t, std::uint32_t>;

/// The tree of a network's blocks. The network must outlive it.
class Blocks {
 public:
  explicit Blocks(const Network& network, const BlockOptions& options = {});

  [[nodiscard]] const Network& network() const { return *network_; }
  /// A group of all the rest.
  [[nodiscard]] BlockId root() const { return root_; }
  const Block& operator[](BlockId id) const { return blocks_[id]; }
  /// The block of kind `op`; none for an input, an output or a vertex that takes no part.
  [[nodiscard]] BlockId block_of(VertexId vertex) const { return leaves_[vertex]; }

  /// Visits a block and all below it, parents first. The tree's depth is bounded.
  template <class Visit>
  void for_each_block(BlockId id, Visit&& visit) const {
    visit(id);
    for (const BlockId child : blocks_[id].children) for_each_block(child, visit);
  }
  template <class Visit>
  void for_each_vertex(BlockId id, Visit&& visit) const {
    for_each_block(id, [&](BlockId each) {
      if (blocks_[each].kind == BlockKind::op) visit(blocks_[each].lead);
    });
  }
  /// The nodes of a block, with its quantization marks. A node of a function occurs once for each call.
  [[nodiscard]] std::vector<NodeId> nodes(BlockId id) const;

  /// The vertex whose output stands for the block's. Where branches meet, that is before any reshaping that follows.
  [[nodiscard]] VertexId result(BlockId id) const;

  /// For a repeat: each vertex of the later copies, with its twin in the first.
  [[nodiscard]] std::vector<std::pair<VertexId, VertexId>> twins(BlockId repeat) const;
  /// For a vertex that is in the first copy of each repeat around it: bit `i` is set if its twins' outputs
  /// differ at axis `i`. All are set if they differ in rank.
  [[nodiscard]] std::uint64_t varying_axes(VertexId vertex) const;
  /// The edges among blocks of one scope, sorted and each once.
  [[nodiscard]] std::vector<ChildEdge> edges_among(std::span<const BlockId> blocks) const;

  /// The exporter's name for the module that holds all of a block: "encoder/layer.0". May be empty.
  [[nodiscard]] std::string_view module(BlockId id) const;

 private:
  friend class BlockTree;

  void find_varying_axes(BlockId id) const;

  const Network* network_;
  IdVector<BlockId, Block> blocks_;
  IdVector<VertexId, BlockId> leaves_;
  IdVector<VertexId, std::uint64_t> signatures_;
  IdVector<VertexId, std::string_view> modules_;
  BlockId root_ = no<BlockId>;
  // Scratch space, so that a question about a block costs time by its size. One thread at a time.
  mutable IdVector<VertexId, std::uint64_t> scratch_;
  mutable IdVector<VertexId, std::uint32_t> stamps_;
  mutable std::uint32_t stamp_ = 0;
  mutable IdVector<VertexId, std::uint64_t> varying_axes_;  // Found on first use.
};

}  // namespace onnxlens::analysis
