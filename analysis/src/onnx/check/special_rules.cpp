// The rules that one operator, or one family, has for itself.
#include <algorithm>
#include <array>
#include <onnxlens/wire/words.hpp>

#include "operator_rules.hpp"

namespace onnxlens::analysis::checks {
namespace {

std::string constant_fault(const RuleSite& site) {
  std::size_t values = 0;
  for (const AttributeId id : site.model.attributes(site.node)) {
    const std::string_view name = site.model.attribute_name(id);
    values += name.starts_with("__") ? 0 : 1;
    if (name != "value_int" && name != "value_float" && name != "value_string") continue;
    const schema::Attribute value = site.model.attribute(id);
    if (value.kinds_present == 0 && value.reference.empty()) return concat("has nothing in ", name);
  }
  if (values == 1) return {};
  // In a function, all but one may refer to attributes that a caller leaves out.
  const bool in_function = exists(site.model.graph(site.model.graph_of(site.node)).function);
  return values > 1 && in_function ? "" : concat("has ", counted(values, "value"), ", but needs one");
}

std::string filler_fault(const RuleSite& site) {
  const std::optional<schema::Attribute> value = site.attribute("value");
  if (!value || value->tensors.empty()) return {};
  return site.model.tensor(value->tensors[0]).dims == schema::Sizes{1} ? "" : "has a value that is not of shape [1]";
}

std::string bit_cast_fault(const RuleSite& site) {
  const unsigned from = traits(site.in(0).type).bits;
  const unsigned to = traits(schema::ElementType{static_cast<std::int32_t>(site.integer("to").value_or(0))}).bits;
  return from == 0 || to == 0 || from == to ? "" : concat("casts elements of ", from, " bits to a type of ", to);
}

/// Each list has a number for each spatial axis, and the pads two.
std::string window_list_fault(const RuleSite& site, std::size_t axes) {
  for (const std::string_view name : {"kernel_shape", "strides", "dilations", "pads", "output_padding"}) {
    const std::optional<schema::Attribute> list = site.attribute(name);
    const std::size_t needed = axes * (name == "pads" ? 2 : 1);
    if (list && list->kind == schema::AttributeKind::integers && list->integers.size() != needed)
      return concat("has ", counted(list->integers.size(), "number"), " in ", name, ", but its input needs ", needed);
  }
  return {};
}

std::string window_fault(const RuleSite& site) {
  const std::size_t rank = site.in(0).shape.size();
  return rank < 2 ? "" : window_list_fault(site, rank - 2);
}

std::string column_fault(const RuleSite& site) {
  const std::optional<std::int64_t> axes = site.shape(1).at(0).constant();
  return axes ? window_list_fault(site, static_cast<std::size_t>(*axes)) : "";
}

template <std::size_t weight>
std::string kernel_fault(const RuleSite& site) {
  const DimList shape = site.shape(weight);
  const std::optional<schema::Attribute> kernel = shape.size() > 2 ? site.attribute("kernel_shape") : std::nullopt;
  const auto fits = [](std::int64_t size, Dim stored) { return size == stored.constant_or(size); };
  if (!kernel || std::ranges::equal(kernel->integers, shape.subspan(2), fits)) return {};
  return concat("has a kernel_shape that is not that of its weight, ", to_string(shape));
}

/// `extra` is the number of a body's outputs that the node does not pass on.
template <std::size_t extra>
std::string body_fault(const RuleSite& site) {
  const std::size_t needed = site.output_count() + extra;
  for (const GraphId body : site.model.bodies(site.node)) {
    const std::size_t outputs = site.model.graph(body).outputs.size();
    if (outputs != needed) return concat("has a body with ", counted(outputs, "output"), ", but needs ", needed);
  }
  return {};
}

std::string split_fault(const RuleSite& site) {
  // Where onnx overlooks this, ONNX Runtime splits evenly, and models in use rely on that.
  if (site.lacks("num_outputs"))
    return site.has(1) || site.follows_custom ? "" : "has neither the input split nor num_outputs";
  const std::optional<std::int64_t> parts = site.integer("num_outputs");
  if (!parts) return {};
  if (site.has(1)) return "has both the input split and num_outputs";
  if (std::cmp_equal(*parts, site.output_count())) return {};
  return concat("has ", counted(site.output_count(), "output"), ", but num_outputs is ", *parts);
}

/// An empty tensor stands for one that is left out, and one of unknown length may be either.
std::string resize_fault(const RuleSite& site) {
  const auto length = [&](std::size_t input) {
    return site.has(input) ? site.in(input).shape.product().constant_or(-1) : 0;
  };
  if (length(2) == 0 && length(3) == 0) return "has neither scales nor sizes";
  return length(2) > 0 && length(3) > 0 ? "has both scales and sizes" : "";
}

std::string slice_fault(const RuleSite& site) {
  return std::ranges::count(site.in(4).integers(), Dim{0}) > 0 ? "has a step of 0" : "";
}

std::string reshape_fault(const RuleSite& site) {
  const DimList target = site.in(1).integers();
  if (!site.shape(0).is_known() || target.size() <= site.shape(0).size()) return {};
  if (std::ranges::count(target.subspan(site.shape(0).size()), Dim{0}) == 0) return {};
  const bool copies = site.lacks("allowzero") || site.integer("allowzero") == 0;
  return copies ? "has a 0 in its shape that copies an axis which its input lacks" : "";
}

/// The last axis holds the real and imaginary parts.
std::string fourier_fault(const RuleSite& site) {
  const DimList shape = site.shape(0);
  if (const std::optional<std::int64_t> axis = site.integer("axis");
      axis && (axis == -1 || axis == std::ssize(shape) - 1))
    return "transforms along the axis of the real and imaginary parts";
  if (site.integer("onesided").value_or(0) == 0 || !site.integer("inverse")) return {};
  const std::int64_t parts = site.integer("inverse") == 0 ? 1 : 2;
  return shape.at(-1).constant_or(parts) == parts ? ""
                                                  : concat("is one-sided, so its input's last size must be ", parts);
}

std::string optional_fault(const RuleSite& site) {
  return site.has(0) || !site.lacks("type") ? "" : "has neither an input nor a type";
}

std::string batch_norm_fault(const RuleSite& site) {
  const std::optional<std::int64_t> trains = site.integer("training_mode");
  if (!trains || site.output_count() == (*trains != 0 ? 3 : 1)) return {};
  return concat("has ", counted(site.output_count(), "output"), " with training_mode ", *trains);
}

/// In an input of rank 3 the heads lie side by side, so the node must say how many there are.
std::string heads_fault(const RuleSite& site, std::size_t input, std::string_view name) {
  if (site.shape(input).size() != 3) return {};
  if (site.lacks(name)) return concat("has an input of rank 3, but lacks ", name);
  const std::int64_t heads = site.integer(name).value_or(0);
  const std::int64_t width = site.shape(input)[2].constant_or(0);
  return heads < 1 || width % heads == 0 ? "" : concat("has ", heads, " in ", name, ", which does not divide ", width);
}

std::string attention_fault(const RuleSite& site) {
  for (std::size_t input = 0; input < 3; ++input) {
    std::string fault = heads_fault(site, input, input == 0 ? "q_num_heads" : "kv_num_heads");
    if (!fault.empty()) return fault;
  }
  const std::int64_t shared = site.integer("kv_num_heads").value_or(0);
  const bool divides = shared < 1 || site.integer("q_num_heads").value_or(0) % shared == 0;
  return divides ? "" : "has q_num_heads that are no multiple of kv_num_heads";
}

std::string rotary_fault(const RuleSite& site) { return heads_fault(site, 0, "num_heads"); }

std::string update_rule_fault(const RuleSite& site) {
  const std::optional<schema::Attribute> rule = site.effective("update_rule");
  if (!rule) return {};
  const bool gates = rule->text.starts_with("gated");
  const bool corrects = rule->text.ends_with("delta");
  if (site.has(4) == gates && site.has(5) == corrects) return {};
  return concat("has the update_rule ", rule->text, ", which takes ", gates ? "a" : "no", " decay and ",
                corrects ? "a" : "no", " beta");
}

std::string equal_rank_fault(const RuleSite& site) {
  const DimList first = site.shape(0);
  const DimList second = site.shape(1);
  if (!first.is_known() || !second.is_known() || first.size() == second.size()) return {};
  return concat("has inputs of rank ", first.size(), " and ", second.size(), ", but needs one rank for both");
}

/// The labels have the scores' shape without the axis of the classes.
std::string loss_fault(const RuleSite& site) {
  const DimList scores = site.shape(0);
  const DimList labels = site.shape(1);
  if (!scores.is_known() || !labels.is_known()) return {};
  bool fits = labels.size() + 1 == scores.size();
  for (std::size_t axis = 0; fits && axis < labels.size(); ++axis) {
    const Dim size = scores[axis == 0 ? 0 : axis + 1];
    fits = !size.is_constant() || !labels[axis].is_constant() || size == labels[axis];
  }
  return fits ? "" : concat("has labels of ", to_string(labels), " for scores of ", to_string(scores));
}

/// After the rate and the step, each tensor comes with its gradient and `states` states.
template <std::size_t states>
std::string optimizer_fault(const RuleSite& site) {
  if (site.input_count() >= 2 && (site.input_count() - 2) % (2 + states) == 0) return {};
  return concat("has ", counted(site.input_count(), "input"), ", but needs 2, and ", 2 + states, " for each tensor");
}

/// The lengths of the lists and tensors that the node has under a name with this prefix. Empty ones are left out.
std::vector<std::uint64_t> list_lengths(const RuleSite& site, std::string_view prefix) {
  std::vector<std::uint64_t> lengths;
  for (const AttributeId id : site.model.attributes(site.node)) {
    if (!site.model.attribute_name(id).starts_with(prefix)) continue;
    const schema::Attribute list = site.model.attribute(id);
    const std::uint64_t length = list.tensors.empty() ? list.integers.size() + list.numbers.size() + list.texts.size()
                                                      : site.model.tensor(list.tensors[0]).elements().value_or(0);
    if (length > 0) lengths.push_back(length);
  }
  return lengths;
}

/// The lists of a table may come from a caller only inside a function.
bool has_own_lists(const RuleSite& site) { return !exists(site.model.graph(site.model.graph_of(site.node)).function); }

std::string label_fault(const RuleSite& site) {
  const std::vector<std::uint64_t> keys = list_lengths(site, "keys_");
  const bool pairs = keys.size() == 1 && keys == list_lengths(site, "values_");
  return pairs || !has_own_lists(site) ? "" : "needs one list of keys, and one of as many values";
}

std::string category_fault(const RuleSite& site) {
  const bool has_one = list_lengths(site, "cats_").size() == 1;
  return has_one || !has_own_lists(site) ? "" : "needs one list of categories";
}

std::string parallel_lists_fault(const RuleSite& site) {
  for (const std::string_view prefix : {"cats_", "nodes_", "leaf_"}) {
    const std::vector<std::uint64_t> lengths = list_lengths(site, prefix);
    if (std::ranges::adjacent_find(lengths, std::not_equal_to{}) != lengths.end())
      return concat("has lists ", prefix, "* of different lengths");
  }
  return {};
}

struct SpecialRow {
  std::string_view operators;
  std::string (*fault)(const RuleSite&);
  int since = 1;
};

constexpr auto special_rows = std::to_array<SpecialRow>({
    {"Adagrad Momentum", optimizer_fault<1>},
    {"Adam", optimizer_fault<2>},
    {"Attention LinearAttention", attention_fault},
    {"AveragePool Conv ConvInteger ConvTranspose DeformConv LpPool MaxPool MaxUnpool QLinearConv", window_fault},
    {"BatchNormalization", batch_norm_fault, 14},
    {"BitCast", bit_cast_fault},
    {"CategoryMapper TreeEnsemble", parallel_lists_fault},
    {"Col2Im", column_fault},
    {"Constant", constant_fault},
    {"ConstantOfShape", filler_fault},
    {"Conv ConvInteger ConvTranspose DeformConv", kernel_fault<1>},
    {"DFT", fourier_fault},
    {"GridSample TensorScatter", equal_rank_fault},
    {"If Scan SequenceMap", body_fault<0>},
    {"LabelEncoder", label_fault, 4},
    {"LinearAttention", update_rule_fault},
    {"Loop", body_fault<1>},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", loss_fault},
    {"OneHotEncoder", category_fault},
    {"Optional", optional_fault},
    {"QLinearConv", kernel_fault<3>},
    {"Reshape", reshape_fault},
    {"Resize", resize_fault, 11},
    {"RotaryEmbedding", rotary_fault},
    {"Slice", slice_fault},
    {"Split", split_fault, 18},
});

}  // namespace

void add_special_rules(const onnx::Signature& signature, OperatorRules& rules) {
  for (const SpecialRow& row : special_rows) {
    if (holds_for(row, signature)) rules.emplace_back(row.fault);
  }
}

}  // namespace onnxlens::analysis::checks
