// If, Loop and TensorIterator.
#include <array>

#include "../../shapes/engine.hpp"
#include "layers.hpp"

namespace onnxlens::analysis::shapes::layers {
namespace {

using schema::BodyLinks;

const BodyLinks& links_of(const Op& op, GraphId body) { return *op.engine().model().source().body_links(body); }

/// What is fed back may change from turn to turn, so only the body's own Parameter speaks for it.
FactList body_inputs(const Op& op, const BodyLinks& links) {
  FactList inputs;
  for (const BodyLinks::Input& link : links.inputs) {
    Fact fact = link.outer ? op.in(*link.outer) : Fact{};
    if (link.carried_from || link.counts_turns) fact = {.from_data = true};
    if (link.slicing) {
      fact.shape = onnx::with_size(op, fact.shape, link.slicing->axis, link.slicing->part_size);
      fact.value = {};
    }
    inputs.push_back(op.facts().intern(fact));
  }
  return inputs;
}

void take_shape(Op& op, std::size_t output, const Fact& fact) {
  op.set(output, fact.shape);
  op.out(output).from_data = fact.from_data;
  op.out(output).shape_from_external = fact.shape_from_external;
}

void branch_layer(Op& op, Infer /*onnx*/) {
  FactList results(op.output_count(), nullptr);
  for (const GraphId body : op.engine().model().bodies(op.node())) {
    const BodyLinks& links = links_of(op, body);
    const FactList outputs = op.engine().run_body(body, body_inputs(op, links), Reach::maybe).outputs;
    for (const BodyLinks::Output& link : links.outputs) {
      const Fact*& known = results[link.outer];
      known =
          known == nullptr ? outputs[link.inner] : op.facts().intern(op.facts().either(*known, *outputs[link.inner]));
    }
  }
  for (std::size_t at = 0; at < results.size(); ++at) {
    if (results[at] != nullptr) take_shape(op, at, *results[at]);
  }
}

Dim slices_in(const Op& op, const BodyLinks::Input& link) {
  const schema::Slicing& slicing = *link.slicing;
  const Dim size = op.dim(*link.outer, slicing.axis);
  const auto place = [&](std::int64_t at) { return at < 0 ? size + 1 + at : Dim{at}; };
  const Dim span = place(slicing.end) - place(slicing.start);
  return slicing.part_size < 1 ? Dim{} : floor_div(slicing.stride < 0 ? -span : span, slicing.part_size);
}

/// A Loop's first inputs are its count, or -1 for none, and its condition.
Dim turns_of(Op& op, const BodyLinks& links, const FactList& outputs) {
  if (op.name() == "Loop") {
    const bool goes_on = op.scalar(1) == 1 && links.condition && outputs[*links.condition]->value.at(0) == 1;
    if (!goes_on) return {};
    if (at_most(0, op.scalar(0))) return op.scalar(0);
  }
  const auto sliced =
      std::ranges::find_if(links.inputs, [](const BodyLinks::Input& link) { return link.slicing && link.outer; });
  return sliced == links.inputs.end() ? Dim{} : slices_in(op, *sliced);
}

void loop_layer(Op& op, Infer /*onnx*/) {
  for (const GraphId body : op.engine().model().bodies(op.node())) {
    const BodyLinks& links = links_of(op, body);
    const FactList outputs = op.engine().run_body(body, body_inputs(op, links), Reach::maybe).outputs;
    const Dim turns = turns_of(op, links, outputs);
    op.engine().set_iterations(op.node(), turns);
    for (const BodyLinks::Output& link : links.outputs) {
      Fact fact = *outputs[link.inner];
      if (link.slicing)
        fact.shape = onnx::with_size(op, fact.shape, link.slicing->axis, fact.shape.at(link.slicing->axis) * turns);
      take_shape(op, link.outer, fact);
    }
  }
}

}  // namespace

std::span<const LayerRule> body_layers() {
  static constexpr auto rules = std::to_array<LayerRule>({{"If", branch_layer}, {"Loop TensorIterator", loop_layer}});
  return rules;
}

}  // namespace onnxlens::analysis::shapes::layers
