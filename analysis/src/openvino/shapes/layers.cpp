#include "layers.hpp"

#include <array>
#include <onnxlens/wire/parse.hpp>
#include <unordered_map>

#include "../../onnx/shapes/values.hpp"
#include "../../shapes/engine.hpp"

namespace onnxlens::analysis::shapes::layers {
namespace {

void like_first_input(Op& op, Infer /*onnx*/) { onnx::same_shape(op); }

/// "pdpd" broadcasts the second input to the first.
void elementwise(Op& op, Infer onnx) { choice(op, "auto_broadcast") == "pdpd" ? onnx::same_shape(op) : onnx(op); }

/// Unless told otherwise, integers are divided as in Python, where ONNX rounds toward zero.
void divide_layer(Op& op, Infer onnx) {
  elementwise(op, onnx);
  const bool rounds_down = !op.attribute("m_pythondiv") || is_set(op, "m_pythondiv");
  if (!rounds_down || !schema::is_integer(op.type(0)) || !op.out().value.is_known()) return;
  onnx::fill_value(op, [&](const Integers& index) {
    return onnx::stored_as(op.type(0), floor_div(onnx::element_of(op.in(0), index), onnx::element_of(op.in(1), index)));
  });
}

/// The start, stop and step are converted to the output's type first.
void range_layer(Op& op, Infer onnx) {
  const auto converted = [&](std::size_t at) {
    Fact fact = op.in(at);
    fact.type = op.out().type;
    fact.value = op.intern(Dims{onnx::stored_as(fact.type, fact.value.at(0))});
    return op.facts().intern(fact);
  };
  if (!schema::is_integer(op.out().type)) return onnx(op);
  Restated{op}.inputs({converted(0), converted(1), converted(2)}).apply(onnx);
}

void reduction(Op& op, Infer onnx) {
  Restated{op}.number("keepdims", is_set(op, "keep_dims") ? 1 : 0).number("noop_with_empty_axes", 1).apply(onnx);
}

/// The state has the shape that the port says, but for sizes that grow from run to run.
void read_value(Op& op, Infer /*onnx*/) {
  op.depend_on_chance();
  op.unknowns_are(SymbolKind::data);
  op.set(0, port_of(op, 0).shape);
}

void random_uniform(Op& op, Infer /*onnx*/) {
  op.depend_on_chance();
  op.set(0, op.operand(0));
}

void selection(Op& op, Infer /*onnx*/) {
  const Dim count = op.data_size();
  op.set(0, {count, 3});
  op.set(1, {count, 3});
}

/// The port says all that is known.
void as_declared(Op& /*op*/, Infer /*onnx*/) {}

constexpr auto plain_layers = std::to_array<LayerRule>({
    {"Acos Acosh Asin Asinh Atan Atanh Assign BatchNormInference BitwiseNot Bucketize Clamp Cos Cosh CumSum Elu Erf "
     "ErfInv Exp FakeConvert FakeQuantize Gelu GRN GroupNormalization HardSigmoid HSigmoid HSwish Inverse IsFinite "
     "IsInf IsNaN Log LogSoftmax LRN Mish MVN NormalizeL2 PReLU PRelu Reverse ReverseSequence Roll Round "
     "ScatterElementsUpdate ScatterNDUpdate ScatterUpdate Selu ShuffleChannels Sigmoid Sin Sinh SliceScatter SoftMax "
     "Softmax SoftPlus SoftSign Swish Tan Tanh",
     like_first_input},
    {"DetectionOutput PriorBox PriorBoxClustered Proposal RegionYolo ReorgYolo", as_declared},
    {"Identity Result", nullptr, "Identity"},
    {"Convert ConvertLike", nullptr, "CastLike"},
    {"ShapeOf", nullptr, "Shape"},
    {"Range", range_layer, "Range"},
    {"NonZero", nullptr, "NonZero"},
    {"Negative", nullptr, "Neg"},
    {"Abs", nullptr, "Abs"},
    {"ReLU Relu", nullptr, "Relu"},
    {"Sign", nullptr, "Sign"},
    {"Floor", nullptr, "Floor"},
    {"Ceiling", nullptr, "Ceil"},
    {"Sqrt", nullptr, "Sqrt"},
    {"LogicalNot", nullptr, "Not"},
    {"Add", elementwise, "Add"},
    {"Subtract", elementwise, "Sub"},
    {"Multiply", elementwise, "Mul"},
    {"Divide", divide_layer, "Div"},
    {"FloorMod", elementwise, "Mod"},
    {"Power", elementwise, "Pow"},
    {"Minimum LogicalAnd", elementwise, "Min"},
    {"Maximum LogicalOr", elementwise, "Max"},
    {"NotEqual LogicalXor Xor", elementwise, "Xor"},
    {"Equal", elementwise, "Equal"},
    {"Less", elementwise, "Less"},
    {"Greater", elementwise, "Greater"},
    {"LessEqual", elementwise, "LessOrEqual"},
    {"GreaterEqual", elementwise, "GreaterOrEqual"},
    {"Select", nullptr, "Where"},
    {"Mod SquaredDifference BitwiseAnd BitwiseOr BitwiseXor BitwiseLeftShift BitwiseRightShift", elementwise,
     "BitwiseAnd"},
    {"ReduceMean ReduceL1 ReduceL2 ReduceLogicalAnd ReduceLogicalOr", reduction, "ReduceMean"},
    {"ReduceSum", reduction, "ReduceSum"},
    {"ReduceProd", reduction, "ReduceProd"},
    {"ReduceMin", reduction, "ReduceMin"},
    {"ReduceMax", reduction, "ReduceMax"},
    {"ReadValue", read_value},
    {"RandomUniform", random_uniform},
    {"NonMaxSuppression", selection},
});

struct BoundRule {
  void (*infer)(Op&, Infer);
  Infer onnx;
};

const std::unordered_map<std::string_view, BoundRule>& rules_by_type() {
  static const auto table = [] {
    std::unordered_map<std::string_view, BoundRule> rules;
    for (const auto family :
         {std::span<const LayerRule>{plain_layers}, movement_layers(), network_layers(), body_layers()}) {
      for (const LayerRule& rule : family) {
        const BoundRule bound{rule.infer, rule.onnx_name.empty() ? nullptr : onnx_rule(rule.onnx_name)};
        wire::for_each_item(rule.types, ' ', [&](std::string_view type) { rules.emplace(type, bound); });
      }
    }
    return rules;
  }();
  return table;
}

/// Without the .bin each layer of a model adds unknown sizes, and formulas over them would only grow.
void forget_formulas_of_unknowns(Op& op, std::size_t output) {
  const auto is_idle = [](Dim dim) { return dim.kind() != DimKind::symbol && dim.has_symbol(SymbolKind::unknown); };
  if (std::ranges::none_of(op.out(output).shape, is_idle)) return;
  Dims dims{op.out(output).shape};
  std::ranges::replace_if(dims, is_idle, Dim{});
  op.set(output, dims);
}

void infer_layer(Op& op) {
  for (std::size_t at = 0; at < op.output_count(); ++at) op.out(at).type = port_of(op, at).type;
  const BoundRule& rule = rules_by_type().at(op.name());
  rule.infer != nullptr ? rule.infer(op, rule.onnx) : rule.onnx(op);
  for (std::size_t at = 0; at < op.output_count(); ++at) forget_formulas_of_unknowns(op, at);
}

}  // namespace

Infer onnx_rule(std::string_view name) { return onnx::semantics_of({{}, name, {}}, no_high).infer; }

schema::Attribute& Restated::add(std::string_view name, schema::AttributeKind kind) {
  schema::Attribute& attribute = attributes_.emplace_back();
  attribute.name = name;
  attribute.kind = kind;
  return attribute;
}

Restated& Restated::number(std::string_view name, std::int64_t value) {
  add(name, schema::AttributeKind::integer).integer = value;
  return *this;
}

Restated& Restated::list(std::string_view name, std::span<const Dim> values) {
  schema::Attribute& attribute = add(name, schema::AttributeKind::integers);
  for (const Dim value : values) attribute.integers.push_back(value.constant_or(0));
  return *this;
}

Restated& Restated::text(std::string_view name, std::string_view value) {
  add(name, schema::AttributeKind::text).text = value;
  return *this;
}

Restated& Restated::inputs(std::initializer_list<const Fact*> facts) {
  op_.restate_inputs({facts.begin(), facts.size()});
  return *this;
}

void Restated::apply(Infer rule) {
  op_.restate_attributes(attributes_);
  rule(op_);
  op_.restate_attributes({});
}

Fact port_of(const Op& op, std::size_t output) {
  Engine& engine = op.engine();
  const ValueId value = engine.wiring().output(op.node(), output);
  return exists(value) ? engine.declared(engine.model().declaration(engine.wiring().value(value).declaration).type)
                       : Fact{};
}

std::int64_t opset_of(const Op& op) { return openvino::layer_opset(op.engine().model(), op.node()).value_or(1); }

}  // namespace onnxlens::analysis::shapes::layers

namespace onnxlens::analysis::openvino {

shapes::Semantics layer_semantics(const schema::Operator& op, std::int64_t /*opset*/) {
  return {op.domain.empty() && shapes::layers::rules_by_type().contains(op.name) ? shapes::layers::infer_layer
                                                                                 : nullptr};
}

}  // namespace onnxlens::analysis::openvino
