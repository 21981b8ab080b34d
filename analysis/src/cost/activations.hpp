#pragma once

#include "context.hpp"

namespace onnxlens::analysis::cost {

/// The memory that values take while a model runs. Weights take none.
class Activations {
 public:
  Activations(const Context& context, Sizer& size);

  /// A value of unknown size adds nothing, but is counted.
  std::uint64_t bytes(ShapeScope scope, std::span<const ValueId> values);
  /// A value is freed after the last node of its own graph that reads it; an output of the graph never.
  std::uint64_t freed_bytes(ShapeScope scope, NodeId node);
  [[nodiscard]] std::uint64_t unknown_values() const { return unknown_values_; }

 private:
  std::optional<std::uint64_t> bytes_of(ShapeScope scope, ValueId value);

  const Context& context_;
  const schema::Wiring& wiring_;
  Sizer& size_;
  IdVector<ValueId, NodeId> last_readers_;
  std::vector<ValueId> dying_;
  std::uint64_t unknown_values_ = 0;
};

}  // namespace onnxlens::analysis::cost
