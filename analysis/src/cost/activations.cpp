#include "activations.hpp"

#include <algorithm>

#include "../distinct.hpp"

namespace onnxlens::analysis::cost {

Activations::Activations(const Context& context, Sizer& size)
    : context_(context), wiring_(context.wiring), size_(size), last_readers_(wiring_.values().size(), no<NodeId>) {
  for (const GraphId graph : context.model.graphs()) {
    for (const NodeId node : wiring_.order(graph)) {
      const auto mark = [&](ValueId id) {
        const schema::Value& value = wiring_.value(id);
        const bool is_ours = value.graph == graph && (graph == main_graph || exists(value.producer));
        if (is_ours && !value.is_output) last_readers_[id] = node;
      };
      wiring_.for_each_read(node, mark);
      for (const ValueId output : wiring_.outputs(node)) {
        if (exists(output)) mark(output);
      }
    }
  }
}

std::optional<std::uint64_t> Activations::bytes_of(ShapeScope scope, ValueId value) {
  return context_.flow[value] == Carries::constant ? 0 : size_.bytes(scope[value]);
}

std::uint64_t Activations::bytes(ShapeScope scope, std::span<const ValueId> values) {
  std::uint64_t sum = 0;
  for (const ValueId value : values) {
    const std::optional<std::uint64_t> size = bytes_of(scope, value);
    unknown_values_ += size ? 0 : 1;
    sum = wire::saturating_add(sum, size.value_or(0));
  }
  return sum;
}

std::uint64_t Activations::freed_bytes(ShapeScope scope, NodeId node) {
  dying_.clear();
  const auto note = [&](ValueId value) {
    if (exists(value) && last_readers_[value] == node) dying_.push_back(value);
  };
  wiring_.for_each_read(node, note);
  std::ranges::for_each(wiring_.outputs(node), note);
  make_distinct(dying_);
  std::uint64_t sum = 0;
  for (const ValueId value : dying_) sum = wire::saturating_add(sum, bytes_of(scope, value).value_or(0));
  return sum;
}

}  // namespace onnxlens::analysis::cost
