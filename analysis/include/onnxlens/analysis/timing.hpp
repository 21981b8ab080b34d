#pragma once

#include <cstdint>
#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/schema/profile.hpp>
#include <onnxlens/wire/lists.hpp>
#include <vector>

// A profile's times, joined to the nodes of a model.
//
//     const Result<Timing> timing = join_profile(model, costs, *schema::open_profile(path));
//     timing->ms[node];
namespace onnxlens::analysis {

/// All times are means over the runs, in milliseconds.
struct Timing {
  schema::Profile profile;
  /// For each row of the profile, the nodes that it stands for; none if it matches none.
  wire::Lists<NodeId> nodes_of_rows;

  IdVector<NodeId, double> own_ms;
  IdVector<NodeId, double> ms;  ///< With the nodes in its bodies.

  /// The other three add up to it.
  double total_ms = 0;
  double matched_ms = 0;
  double inserted_ms = 0;   ///< Of reorders and copies that the runtime adds.
  double unmatched_ms = 0;  ///< Of the other rows that match no node.
};

/// A row that stands for several nodes is shared among them in proportion to their
/// multiply-accumulates, and equally if none has any. A profile of another model is an error of kind `usage`.
Result<Timing> join_profile(const schema::Model& model, const Costs& costs, schema::Profile profile);

}  // namespace onnxlens::analysis
