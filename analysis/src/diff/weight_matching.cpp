// Pairs the weights of two models, once their nodes are paired.
#include <algorithm>
#include <onnxlens/wire/hash.hpp>

#include "keyed.hpp"
#include "side.hpp"

namespace onnxlens::analysis::diff {
namespace {

struct WeightOrigin {
  ValueId leaf = no<ValueId>;
  NodeId dequantizer = no<NodeId>;
};

/// The leaf that a value is, but for changes of precision that the other model lacks.
WeightOrigin weight_behind(const Side& side, ValueId value) {
  WeightOrigin origin;
  for (int step = 0; step < 8 && side.is_from_lone_node(value); ++step) {
    const NodeId node = side.producer(value);
    const Role role = side.roles[node];
    if (role != Role::cast && role != Role::identity && family_of(role) != Family::quantization) return {};
    if (role == Role::dequantize) origin.dequantizer = node;
    if (role == Role::quantize) origin.dequantizer = no<NodeId>;
    value = side.wiring.input(node, 0);
  }
  if (side.is_leaf(value)) origin.leaf = value;
  return origin;
}

/// Goes from the best evidence to the weakest. The place where two twins read is good evidence, but
/// gives way to a weight that has kept both its name and its elements: that reader was rewired.
class WeightMatching {
 public:
  explicit WeightMatching(Comparison& comparison)
      : comparison_(comparison), before_(comparison.before), after_(comparison.after) {}

  std::vector<WeightPair> run() {
    collect_places();
    const auto name_key = [](Side& side, ValueId leaf) {
      return wire::hash_text(wire::table_seed(), side.wiring.value(leaf).name);
    };
    const auto content_key = [](Side& side, ValueId leaf) { return side.content(leaf); };
    const auto same = [&](auto key) {
      return [this, key](const WeightPair& place) { return key(before_, place.before) == key(after_, place.after); };
    };
    const auto equally_shared = [&](const WeightPair& place) {
      return before_.wiring.consumers(place.before).size() == after_.wiring.consumers(place.after).size();
    };
    take_places(same(name_key));
    take_places([&](const WeightPair& place) { return equally_shared(place) && same(content_key)(place); });
    take_equal([&](Side& side, ValueId leaf) { return wire::hash_mix(name_key(side, leaf), side.content(leaf)); });
    take_places(same(content_key));
    take_places(equally_shared);
    take_places([](const WeightPair&) { return true; });
    take_equal(name_key);
    take_equal(content_key);
    std::ranges::sort(pairs_, {}, [&](const WeightPair& pair) { return before_.stored[pair.before]; });
    return std::move(pairs_);
  }

 private:
  void collect_places() {
    const auto note = [&](ValueId a, ValueId b) {
      const WeightOrigin from_a = weight_behind(before_, a);
      const WeightOrigin from_b = weight_behind(after_, b);
      if (exists(from_a.leaf) && exists(from_b.leaf))
        places_.push_back({from_a.leaf, from_b.leaf, from_a.dequantizer, from_b.dequantizer});
    };
    comparison_.for_each_twin([&](NodeId a, NodeId b) {
      const bool is_alike = before_.operator_hash(a) == after_.operator_hash(b) ||
                            before_.wiring.inputs(a).size() == after_.wiring.inputs(b).size();
      for (std::size_t at = 0; at < before_.wiring.inputs(a).size(); ++at) {
        // Operators with other operands still tend to take their weight second.
        if (is_alike || at == 1) note(before_.wiring.input(a, at), after_.wiring.input(b, at));
      }
    });
    for (const GraphPair& pair : comparison_.graphs) {
      for (const auto& [a, b] : pair.outputs)
        note(before_.wiring.outputs(pair.before)[a], after_.wiring.outputs(pair.after)[b]);
    }
  }

  void take(const WeightPair& pair) {
    comparison_.link(pair.before, pair.after);
    const NodeId a = before_.producer(pair.before);
    const NodeId b = after_.producer(pair.after);
    pairs_.push_back(pair);
    if (!exists(a) || !exists(b)) return;
    comparison_.link(a, b);
    // An invalid Constant may have further outputs.
    for (std::size_t at = 1; at < before_.wiring.outputs(a).size(); ++at) {
      const ValueId from_a = before_.wiring.output(a, at);
      const ValueId from_b = after_.wiring.output(b, at);
      if (exists(from_a) && exists(from_b)) comparison_.link(from_a, from_b);
    }
  }

  template <class Test>
  void take_places(Test test) {
    for (const WeightPair& place : places_) {
      if (!exists(before_.twin_values[place.before]) && !exists(after_.twin_values[place.after]) && test(place))
        take(place);
    }
  }

  template <class Key>
  void take_equal(Key key) {
    const auto lone_leaves = [](const Side& side) {
      std::vector<ValueId> leaves;
      for (const ValueId id : side.wiring.values()) {
        if (side.is_leaf(id) && !exists(side.twin_values[id]) && exists(side.twin_graphs[side.wiring.value(id).graph]))
          leaves.push_back(id);
      }
      return leaves;
    };
    const std::vector<ValueId> in_a = lone_leaves(before_);
    const std::vector<ValueId> in_b = lone_leaves(after_);
    if (in_a.empty() || in_b.empty()) return;
    pair_by_key(
        in_a.size(),
        [&](std::uint32_t a) {
          return wire::hash_mix(key(before_, in_a[a]),
                                to_index(before_.twin_graphs[before_.wiring.value(in_a[a]).graph]));
        },
        in_b.size(),
        [&](std::uint32_t b) {
          return wire::hash_mix(key(after_, in_b[b]), to_index(after_.wiring.value(in_b[b]).graph));
        },
        Ties::in_order,
        [&](std::uint32_t a, std::uint32_t b) {
          take({in_a[a], in_b[b]});
        });
  }

  Comparison& comparison_;
  Side& before_;
  Side& after_;
  std::vector<WeightPair> places_;
  std::vector<WeightPair> pairs_;
};

}  // namespace

std::vector<WeightPair> match_weights(Comparison& comparison) { return WeightMatching{comparison}.run(); }

}  // namespace onnxlens::analysis::diff
