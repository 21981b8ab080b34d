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
  for (const std::string_view name :
       {"kernel_shape", "strides", "dilations", "pads", "output_padding", "output_shape"}) {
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
  for (const std::size_t input : {2, 3, 4}) {
    if (are_other_sizes(site.in(1).shape.at(0), site.in(input).shape.at(0)))
      return concat("has other numbers of starts and of ", site.signature.input(input)->name());
  }
  return std::ranges::count(site.in(4).integers(), Dim{0}) > 0 ? "has a step of 0" : "";
}

/// Before opset 10, the lists are attributes.
std::string early_slice_fault(const RuleSite& site) {
  const std::optional<schema::Attribute> starts = site.input_count() == 1 ? site.attribute("starts") : std::nullopt;
  if (!starts) return {};
  for (const std::string_view name : {"ends", "axes"}) {
    const std::optional<schema::Attribute> list = site.attribute(name);
    if (list && list->integers.size() != starts->integers.size())
      return concat("has other numbers of starts and of ", name);
  }
  return {};
}

/// Only a perm that is left out reverses the axes.
std::string transpose_fault(const RuleSite& site) {
  const std::optional<schema::Attribute> perm = site.attribute("perm");
  return perm && perm->integers.empty() && !site.shape(0).empty() ? "has an empty perm" : "";
}

std::string joined_axis_fault(const RuleSite& site) {
  const Fact* const item = site.in(0).inner;
  const std::optional<std::int64_t> axis = site.integer("axis");
  if (site.may_not_run || item == nullptr || !item->shape.is_known() || !axis) return {};
  return axis_range_fault(*axis, std::ssize(item->shape) + (site.integer("new_axis") == 0 ? 0 : 1));
}

std::string inserted_type_fault(const RuleSite& site) {
  const Fact* const item = site.in(0).inner;
  if (item == nullptr || !are_other_types(*item, site.in(1))) return {};
  return concat("inserts a ", type_text(site.in(1)), " into a ", type_text(site.in(0)));
}

std::string flatten_fault(const RuleSite& site) {
  return site.signature.since < 11 && site.integer("axis").value_or(0) < 0 ? "has a negative axis, which needs opset 11"
                                                                           : "";
}

std::string equation_fault(const RuleSite& site) {
  const std::optional<schema::Attribute> equation = site.attribute("equation");
  if (!equation || equation->text.empty()) return {};
  const auto terms = static_cast<std::size_t>(std::ranges::count(equation->text, ',')) + 1;
  if (terms == site.input_count()) return {};
  return concat("has ", counted(site.input_count(), "input"), ", but an equation for ", terms);
}

std::string grid_fault(const RuleSite& site) {
  const DimList grid = site.shape(1);
  if (!are_other_sizes(grid.at(-1), std::ssize(grid) - 2)) return {};
  return concat("has a grid of ", to_string(grid), ", whose last size is not its number of spatial axes");
}

std::string carried_state_fault(const RuleSite& site) {
  if (!are_other_sizes(site.shape(3).at(2), site.shape(1).at(2) - 1)) return {};
  return concat("has a past_state of ", to_string(site.shape(3)), " for a weight of ", to_string(site.shape(1)));
}

/// The update is like the cache on all axes but one, which is not that of the batch.
std::string cache_update_fault(const RuleSite& site) {
  const DimList cache = site.shape(0);
  const std::optional<std::int64_t> given = site.integer("axis");
  if (!cache.is_known() || !given) return {};
  const std::int64_t axis = *given + (*given < 0 ? std::ssize(cache) : 0);
  if (axis == 0) return "updates along the axis of the batch";
  for (std::int64_t at = 0; at < std::ssize(cache); ++at) {
    if (at != axis && are_other_sizes(cache.at(at), site.shape(1).at(at)))
      return concat("has an update of ", to_string(site.shape(1)), " for a cache of ", to_string(cache));
  }
  return {};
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
    fits = !are_other_sizes(scores[axis == 0 ? 0 : axis + 1], labels[axis]);
  }
  return fits ? "" : concat("has labels of ", to_string(labels), " for scores of ", to_string(scores));
}

/// After the rate and the step, each tensor comes with its gradient and `states` states.
template <std::size_t states>
std::string optimizer_fault(const RuleSite& site) {
  if (site.input_count() >= 2 && (site.input_count() - 2) % (2 + states) == 0) return {};
  return concat("has ", counted(site.input_count(), "input"), ", but needs 2, and ", 2 + states, " for each tensor");
}

constexpr auto special_rows = std::to_array<SpecialRow>({
    {"Adagrad Momentum", optimizer_fault<1>},
    {"Adam", optimizer_fault<2>},
    {"AveragePool Conv ConvInteger ConvTranspose DeformConv LpPool MaxPool MaxUnpool QLinearConv", window_fault},
    {"BatchNormalization", batch_norm_fault, 14},
    {"BitCast", bit_cast_fault},
    {"CausalConvWithState", carried_state_fault},
    {"Col2Im", column_fault},
    {"ConcatFromSequence", joined_axis_fault},
    {"Constant", constant_fault},
    {"ConstantOfShape", filler_fault},
    {"Conv ConvInteger ConvTranspose DeformConv", kernel_fault<1>},
    {"DFT", fourier_fault},
    {"Einsum", equation_fault},
    {"Flatten", flatten_fault},
    {"GridSample MaxUnpool TensorScatter", equal_rank_fault},
    {"GridSample", grid_fault},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", loss_fault},
    {"Optional", optional_fault},
    {"QLinearConv", kernel_fault<3>},
    {"Reshape", reshape_fault},
    {"Resize", resize_fault, 11},
    {"SequenceInsert", inserted_type_fault},
    {"Slice", early_slice_fault},
    {"Slice", slice_fault, 10},
    {"Split", split_fault, 18},
    {"TensorScatter", cache_update_fault},
    {"Transpose", transpose_fault},
});

}  // namespace

void add_special_rules(const onnx::Signature& signature, OperatorRules& rules) {
  for (const auto rows : {std::span<const SpecialRow>{special_rows}, attention_rows(), body_rows(), classical_rows()}) {
    for (const SpecialRow& row : rows) {
      if (holds_for(row, signature)) rules.emplace_back(row.fault);
    }
  }
}

}  // namespace onnxlens::analysis::checks
