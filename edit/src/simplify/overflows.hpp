#pragma once

#include <cstdint>
#include <optional>
#include <unordered_set>

#include "rewriter.hpp"

namespace onnxlens::edit {

/// Inference takes a formula of sizes to fit the type that holds it. A model may let one wrap, round or become NaN, so
/// a rewrite relies on that only for the size of an axis. This finds the values that rest on more.
class Overflows {
 public:
  explicit Overflows(const Rewriter& rewriter) : rewriter_(rewriter), doubtful_(rewriter.draft.values.size(), false) {}

  /// To be called for each live node, after those that it reads.
  void visit(NodeId node);
  /// Whether the elements of a value may differ from what inference states.
  [[nodiscard]] bool may_change(ValueId id) const { return doubtful_.ids().contains(id) && doubtful_[id]; }

 private:
  bool is_modest(analysis::Dim element);

  const Rewriter& rewriter_;
  IdVector<ValueId, bool> doubtful_;
  std::optional<std::unordered_set<std::uint64_t>> axes_;
};

}  // namespace onnxlens::edit
