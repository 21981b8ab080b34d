// Operators with bodies.
#include <algorithm>
#include <array>

#include "../../shapes/engine.hpp"
#include "rules.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

constexpr int max_passes = 4;
constexpr std::int64_t max_unrolled_rounds = 16;

GraphId body_of(const Op& op, std::string_view name) {
  for (const GraphId body : op.engine().model().bodies(op.node())) {
    const schema::Model& model = op.engine().model();
    if (model.attribute_name(model.graph(body).attribute) == name) return body;
  }
  return no<GraphId>;
}

const Fact& fact_at(const Op& op, const FactList& facts, std::size_t at) {
  return at < facts.size() ? *facts[at] : *op.facts().unknown();
}

/// Unknown if it arose from symbol `first` on, and so may differ from one round to the next.
Dim steady(Dim dim, std::uint32_t first) {
  return dim.is_symbolic() && dim.expression().newest_symbol >= first ? Dim{} : dim;
}

Fact steady_part(const Op& op, const Fact& fact, std::uint32_t first) {
  return op.facts().mapped(fact, [&](Dim dim) { return steady(dim, first); });
}

Fact type_alone(const Op& op, const Fact& fact) {
  return {.kind = fact.kind,
          .type = fact.type,
          .inner = fact.inner == nullptr ? nullptr : op.facts().intern(type_alone(op, *fact.inner)),
          .from_data = true};
}

/// The rounds' tensors, stacked along a new axis.
Fact stacked(const Op& op, const Fact& round, Dim count, std::int64_t axis) {
  Fact all{TypeKind::tensor, round.type};
  all.from_data = true;
  all.shape_from_external = round.shape_from_external;
  all.shape = with_new_axis(op, round.shape, axis, count);
  return all;
}

/// The tensor without an axis.
const Fact* one_round(const Op& op, Fact fact, std::int64_t axis) {
  fact.shape = without_axis(op, fact.shape, axis);
  fact.value = {};
  return op.facts().intern(fact);
}

void branch(Op& op) {
  const GraphId then_body = body_of(op, "then_branch");
  const GraphId else_body = body_of(op, "else_branch");
  if (!exists(then_body) || !exists(else_body)) return;
  const Dim condition = op.scalar(0);
  const auto run = [&](GraphId body, Dim when) {
    return op.engine().run_body(body, {},
                                !condition.is_constant() ? Reach::maybe
                                : condition == when      ? Reach::always
                                                         : Reach::never);
  };
  const Engine::BodyResult taken = run(then_body, 1);
  const Engine::BodyResult other = run(else_body, 0);
  const bool only_then = condition.is_constant() ? condition == 1 : other.failed && !taken.failed;
  const bool only_else = condition.is_constant() ? condition == 0 : taken.failed && !other.failed;
  if ((taken.failed || condition == 0) && (other.failed || condition == 1)) op.fail_inside();
  const auto is_told = [](const Fact& fact) { return std::ranges::none_of(fact.shape, is_hidden); };
  for (std::size_t at = 0; at < op.output_count(); ++at) {
    const Fact& a = fact_at(op, taken.outputs, at);
    const Fact& b = fact_at(op, other.outputs, at);
    op.out(at) = only_then ? a : only_else ? b : op.facts().either(a, b);
    if (is_told(a) && is_told(b)) op.unknowns_are(SymbolKind::varying);
    // TorchScript squeezes an axis only if it is 1, though what follows may need one of the two ranks.
    if (!only_then && !only_else && a.shape.is_known() && b.shape.is_known() && a.shape.size() != b.shape.size())
      op.offer(taken.outputs, other.outputs);
  }
}

/// A body may take an optional and give back what it holds.
bool unwraps(const Fact& input, const Fact& output) {
  return input.kind == TypeKind::optional && output.kind != TypeKind::optional && output.kind != TypeKind::unknown;
}

Fact fed_back(const Fact& input, const Fact& output) {
  return unwraps(input, output) ? Fact{.kind = TypeKind::optional, .inner = &output, .from_data = true} : output;
}

/// Runs a body until the `count` inputs from `first` on, which it gives back as its first outputs,
/// hold in every round. Returns its outputs without what arose from `first_symbol` on.
FactList settle(Op& op, GraphId body, FactList& inputs, std::size_t first, std::size_t count,
                std::uint32_t first_symbol) {
  Engine& engine = op.engine();
  for (int pass = 1;; ++pass) {
    const bool is_last = pass > max_passes || !engine.may_repeat();
    for (std::size_t at = first; at < first + count && is_last; ++at)
      inputs[at] = op.facts().intern(type_alone(op, *inputs[at]));
    FactList outputs = engine.run_body(body, inputs, Reach::maybe).outputs;
    for (const Fact*& output : outputs) output = op.facts().intern(steady_part(op, *output, first_symbol));
    bool changed = false;
    for (std::size_t at = 0; at < count; ++at) {
      const Fact* const wider = op.facts().intern(
          op.facts().either(*inputs[first + at], fed_back(*inputs[first + at], fact_at(op, outputs, at))));
      changed |= std::exchange(inputs[first + at], wider) != wider;
    }
    if (!changed || is_last) return outputs;
  }
}

/// Fills in the sizes that change by the same amount in each round, given those at the start of a
/// round and at its end. What arose from symbol `first` on belongs to one round.
DimList grown(const Op& op, DimList result, std::array<DimList, 3> stages, Dim rounds, std::uint32_t first) {
  const auto& [initial, before, after] = stages;
  if (!result.is_known() || std::ranges::any_of(stages, [&](DimList each) { return each.size() != result.size(); }))
    return result;
  Dims dims{result};
  for (std::size_t at = 0; at < dims.size(); ++at) {
    if (!dims[at].is_known()) dims[at] = initial[at] + steady(after[at] - before[at], first) * rounds;
  }
  return op.intern(dims);
}

/// The round's number or the condition. A body that declares it as a list gets one of one element.
const Fact* loop_control(const Op& op, GraphId body, std::size_t at, Dim value) {
  const schema::Model& model = op.engine().model();
  const std::vector<DeclarationId>& inputs = model.graph(body).inputs;
  const schema::Type declared = at < inputs.size() ? model.declaration(inputs[at]).type : schema::Type{};
  const Dims shape(declared.shape && declared.shape->size() == 1 ? 1 : 0, Dim{1});
  return op.tensor(at == 0 ? ElementType::int64 : ElementType::boolean, op.intern(shape), op.intern(Dims{value}));
}

/// Follows a short loop round by round, to fill in the shapes of what it carries: their ranks may change on
/// the way. Returns whether it has, and so left the facts of one round in the body.
bool unroll(Op& op, GraphId body, FactList inputs, Dim rounds) {
  const auto has_gaps = [&](std::size_t at) {
    const Fact& carried = op.out(at);
    return carried.is_tensor() && (!carried.shape.is_known() || std::ranges::any_of(carried.shape, is_hidden));
  };
  SmallVector<std::size_t, 8> gaps;
  for (std::size_t at = 0; at + 2 < inputs.size(); ++at) {
    if (has_gaps(at)) gaps.push_back(at);
  }
  if (gaps.empty() || rounds.constant_or(0) < 1 || rounds.constant_or(0) > max_unrolled_rounds) return false;
  for (std::int64_t round = 0; round != rounds; ++round) {
    if (!op.engine().may_repeat()) return round > 0;
    inputs[0] = loop_control(op, body, 0, round);
    const FactList outputs = op.engine().run_body(body, inputs, Reach::never).outputs;
    for (std::size_t at = 2; at < inputs.size(); ++at) inputs[at] = &fact_at(op, outputs, at - 1);
  }
  for (const std::size_t at : gaps) {
    if (!inputs[2 + at]->shape.is_known()) continue;
    op.out(at).shape = inputs[2 + at]->shape;
    op.out(at).shape_from_external |= inputs[2 + at]->shape_from_external;
  }
  return true;
}

void loop(Op& op) {
  const GraphId body = body_of(op, "body");
  if (!exists(body)) return;
  const std::size_t carried = std::max<std::size_t>(op.input_count(), 2) - 2;
  Engine& engine = op.engine();
  const Dim limit = op.in(1).value.at(0) == 0 ? 0 : op.has(0) ? max(op.scalar(0), 0) : Dim{};
  const std::uint32_t first_symbol = engine.algebra().next_id();
  const Dim round = engine.algebra().symbol({.kind = SymbolKind::varying, .name = {}, .node = op.node()},
                                            max(limit - 1, 1).constant_or(no_high));
  FactList inputs{loop_control(op, body, 0, round), op.has(1) ? &op.in(1) : loop_control(op, body, 1, 1)};
  for (std::size_t at = 0; at < carried; ++at) inputs.push_back(&op.in(2 + at));
  const FactList initial = inputs;
  const FactList outputs = settle(op, body, inputs, 1, 1 + carried, first_symbol);

  const bool runs_to_limit = limit == 0 || (inputs[1]->value.at(0) == 1 && limit.is_known());
  const Dim rounds = runs_to_limit ? limit : op.data_size(limit);
  engine.set_iterations(op.node(), runs_to_limit ? rounds : Dim{});
  op.unknowns_are(runs_to_limit ? SymbolKind::varying : SymbolKind::data);
  for (std::size_t at = 0; at < op.output_count(); ++at) {
    const Fact& last = fact_at(op, outputs, 1 + at);
    op.out(at) = at >= carried ? stacked(op, last, rounds, 0) : at_most(1, rounds) ? last : *inputs[2 + at];
    if (at < carried && unwraps(op.out(at), last)) op.out(at) = op.facts().either(held_by(op.out(at)), last);
    if (at >= carried || 2 + at >= engine.wiring().inputs(body).size() || 1 + at >= outputs.size()) continue;
    const Fact& before = *engine.fact(engine.wiring().inputs(body)[2 + at]);
    const Fact& after = *engine.fact(engine.wiring().outputs(body)[1 + at]);
    const auto sizes = before.kind == TypeKind::sequence ? &Fact::value : &Fact::shape;
    op.out(at).*sizes =
        grown(op, op.out(at).*sizes, {op.in(2 + at).*sizes, before.*sizes, after.*sizes}, rounds, first_symbol);
  }
  if (runs_to_limit && unroll(op, body, initial, rounds)) engine.run_body(body, inputs, Reach::maybe);
}

void scan(Op& op) {
  const GraphId body = body_of(op, "body");
  // Opset 8 has the lengths as its first input, and a batch axis in front of everything.
  const std::size_t first = op.opset() < 9 ? 1 : 0;
  const auto scanned = static_cast<std::size_t>(op.integer("num_scan_inputs", 0));
  if (!exists(body) || scanned > op.input_count() || first + scanned > op.input_count()) return;
  const std::size_t states = op.input_count() - first - scanned;
  const DimList input_axes = op.list("scan_input_axes");
  const DimList output_axes = op.list("scan_output_axes");
  FactList inputs;
  Dim rounds;
  for (std::size_t at = 0; at < states + scanned; ++at) {
    const Fact* input = first == 1 ? one_round(op, op.in(1 + at), 0) : &op.in(at);
    if (at >= states) {
      const std::int64_t axis = input_axes.at(static_cast<std::int64_t>(at - states)).constant_or(0);
      rounds = simpler(rounds, input->shape.at(axis));
      input = one_round(op, *input, axis);
    }
    inputs.push_back(input);
  }
  const FactList outputs = settle(op, body, inputs, 0, states, op.engine().algebra().next_id());
  op.engine().set_iterations(op.node(), first == 1 ? rounds * op.dim(1, 0) : rounds);
  op.unknowns_are(SymbolKind::varying);
  for (std::size_t at = 0; at < op.output_count(); ++at) {
    const std::int64_t axis = output_axes.at(static_cast<std::int64_t>(at - states)).constant_or(0);
    op.out(at) = at < states ? *inputs[at] : stacked(op, fact_at(op, outputs, at), rounds, axis);
    if (first == 1) op.out(at) = stacked(op, op.out(at), op.dim(1, 0), 0);
  }
}

void map_sequence(Op& op) {
  const GraphId body = body_of(op, "body");
  if (!exists(body)) return;
  FactList inputs;
  for (std::size_t at = 0; at < op.input_count(); ++at)
    inputs.push_back(op.in(at).kind == TypeKind::sequence ? op.facts().intern(held_by(op.in(at))) : &op.in(at));
  const FactList outputs = settle(op, body, inputs, 0, 0, op.engine().algebra().next_id());
  for (std::size_t at = 0; at < op.output_count(); ++at)
    op.out(at) = {.kind = TypeKind::sequence, .value = op.in(0).value, .inner = &fact_at(op, outputs, at)};
}

void flex_attention(Op& op) {
  const Fact* const scores = op.tensor(op.element_type("softmax_precision"),
                                       op.intern(Dims{op.dim(0, 0), op.dim(0, 1), op.dim(0, 2), op.dim(1, 2)}));
  for (const GraphId body : op.engine().model().bodies(op.node()))
    op.engine().run_body(body, {&scores, 1}, Reach::maybe);
  op.set(0, with_size(op, op.shape(0), -1, op.dim(2, -1)));
}

/// The searches of ONNX Runtime feed their bodies themselves, and give token ids.
void search(Op& op) {
  for (const GraphId body : op.engine().model().bodies(op.node())) op.engine().run_body(body, {}, Reach::maybe);
  for (std::size_t at = 0; at < op.output_count(); ++at)
    op.out(at).type = at == 0 ? ElementType::int32 : ElementType::undefined;
  if (!op.name().ends_with("BeamSearch")) return op.set(0, {op.dim(0, 0), op.scalar(1)});
  op.set(0, {op.dim(0, 0), op.scalar(4), op.scalar(1)});
  op.set(1, {op.dim(0, 0), op.scalar(4)});
}

}  // namespace

std::span<const Rule> control_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"If", branch},
      {"Loop", loop},
      {"Scan", scan},
      {"SequenceMap", map_sequence},
      {"FlexAttention", flex_attention, 1, "ai.onnx.preview"},
      {"BeamSearch WhisperBeamSearch GreedySearch Sampling", search, 1, microsoft},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
