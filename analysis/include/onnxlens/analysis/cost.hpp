#pragma once

#include <cstdint>
#include <map>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/schema/model.hpp>
#include <string>
#include <utility>
#include <vector>

// What a model and each of its nodes cost, in one pass that reads no weights.
//
//     const Costs costs = count_costs(model, shapes);
//     costs.nodes[node].macs;
namespace onnxlens::analysis {

/// Sums stay at the largest value rather than wrap.
struct Cost {
  std::uint64_t parameters = 0;    ///< With 4-bit weights unpacked, and without scales and zero points.
  std::uint64_t weight_bytes = 0;  ///< Of all stored tensors, scales included.
  std::uint64_t macs = 0;          ///< Of convolutions and matrix products, without biases.

  Cost& operator+=(const Cost& other);
  bool operator==(const Cost&) const = default;
};

enum class GapKind : std::uint8_t {
  no_rule,             ///< The operator may multiply, but how often is not known.
  unknown_shape,       ///< A shape that the count needs is not known.
  depends_on_data,     ///< The count depends on the elements of an input.
  unknown_iterations,  ///< A loop that is counted as running once.
};

/// The nodes of one operator whose multiply-accumulates are missing from the sums, for one reason.
struct CostGap {
  OperatorId op;
  GapKind kind;
  std::vector<NodeId> nodes;
};

/// Nodes of one operator, with functions expanded and bodies opened.
struct OperatorCost {
  std::uint64_t nodes = 0;
  Cost cost{};
  std::uint64_t output_bytes = 0;
};

/// The values that are not constants, as the nodes run in the file's order with nothing in place.
struct ActivationMemory {
  std::uint64_t peak_bytes = 0;
  NodeId peak_node = no<NodeId>;
  std::uint64_t unknown_values = 0;                ///< Those of unknown size, which count as empty.
  IdVector<NodeId, std::uint64_t> output_bytes{};  ///< What each node writes.
};

struct CostOptions {
  bool formula = false;
  bool memory = false;
  /// A weight belongs to the first node that applies it to data, or that looks up positions in it. With this,
  /// any lookup or product on the way there takes it, though pictures hide that node.
  bool hidden_owners = false;
  bool all_runs = false;
};

struct Costs {
  /// A node includes its bodies, or the function that it calls: a loop's body as often as it runs, and
  /// the dearest branch of an If. A node inside has the cost of one run, in a function that of the
  /// first call. A shared weight counts for one node, and one that a call passes in for the call.
  IdVector<NodeId, Cost> nodes;
  IdVector<OperatorId, OperatorCost> operators;
  Cost unused;    ///< The weights that no node reads, apart from the next.
  Cost returned;  ///< The initializers that are only outputs of the model.
  Cost total;     ///< The nodes of the main graph, `unused` and `returned`.
  /// If asked for: each node's own multiply-accumulates in all calls and iterations. They add up to the total.
  IdVector<NodeId, std::uint64_t> macs_in_all_runs;

  std::vector<DimBinding> assumed;  ///< The unbound dimensions that a number depends on.
  std::vector<CostGap> gaps;
  Dim formula;              ///< If asked for: `total.macs` over the unbound dimensions. It may be unknown.
  ActivationMemory memory;  ///< If asked for.

  /// For a node inside a function: its multiply-accumulates in the call that `scope` stands for.
  [[nodiscard]] std::uint64_t macs_in(ShapeScope scope, NodeId node) const;
  std::map<std::pair<const void*, NodeId>, std::uint64_t> macs_by_call;
};

/// The size that an unbound dimension of an input is taken to have: 1 for a batch, 0 for a past, 3 for
/// the channels and 224 for the sides of an image, and otherwise 128.
std::int64_t assumed_size(const Shapes& shapes, const Symbol& symbol);

Costs count_costs(const schema::Model& model, const Shapes& shapes, const CostOptions& options = {});

}  // namespace onnxlens::analysis
