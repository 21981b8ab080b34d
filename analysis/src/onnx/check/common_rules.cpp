// The rules that many operators share, as tables. Inputs and attributes have the names of the standard,
// and a row says nothing of a version that lacks them.
#include <array>
#include <onnxlens/wire/words.hpp>

#include "../../collector.hpp"
#include "operator_rules.hpp"

namespace onnxlens::analysis::checks {
namespace {

using schema::AttributeKind;

constexpr std::int64_t no_most = INT64_MAX;
constexpr std::string_view windows =
    "Conv ConvInteger QLinearConv DeformConv ConvTranspose AveragePool LpPool MaxPool MaxUnpool";

/// "3", "3 to 4", "1 or more"
std::string range_text(std::int64_t least, std::int64_t most) {
  return most == no_most ? concat(least, " or more") : least == most ? concat(least) : concat(least, " to ", most);
}

/// The ranks that inputs may have, or the numbers that attributes may hold.
struct RangeRow {
  std::string_view operators;
  std::string_view names;
  std::int64_t least;
  std::int64_t most = no_most;
  int since = 1;
};

constexpr auto rank_rows = std::to_array<RangeRow>({
    {windows, "X W x w", 3},
    {"AffineGrid", "size", 1, 1},
    {"Attention", "Q K V", 3, 4},
    {"Attention", "past_key past_value", 4, 4},
    {"BatchNormalization", "scale B input_mean input_var", 1, 1, 14},
    {"BlackmanWindow HammingWindow HannWindow", "size", 0, 0},
    {"CausalConvWithState", "input weight past_state", 3, 3},
    {"CausalConvWithState", "bias", 1, 1},
    {"Col2Im", "input", 3, 3},
    {"Col2Im", "image_shape block_shape", 1, 1},
    {"ConstantOfShape", "input", 1, 1},
    {"DepthToSpace SpaceToDepth", "input", 4, 4},
    {"Det DFT NegativeLogLikelihoodLoss ReverseSequence Trilu", "X input", 2},
    {"DFT", "dft_length axis", 0, 0},
    {"Dropout", "ratio training_mode", 0, 0},
    {"Expand", "shape", 1, 1},
    {"EyeLike Multinomial TreeEnsemble", "X input", 2, 2},
    {"FlexAttention", "Q K V", 4, 4},
    {"Gemm", "A B", 2, 2, 6},
    {"GridSample", "X grid", 3},
    {"GRU LSTM RNN", "X", 3, 3},
    {"Hardmax LogSoftmax Softmax", "input", 1, no_most, 11},
    {"ImageDecoder", "encoded_stream", 1, 1},
    {"LinearAttention", "query key value decay beta", 3, 3},
    {"LinearAttention", "past_state", 4, 4},
    {"LinearClassifier StringNormalizer TfIdfVectorizer ZipMap", "X", 1, 2},
    {"MaxRoiPool RoiAlign", "X", 4, 4},
    {"MaxRoiPool RoiAlign", "rois", 2, 2},
    {"MaxUnpool", "output_shape", 1, 1},
    {"NegativeLogLikelihoodLoss", "weight", 1, 1},
    {"OneHot", "depth", 0, 1},
    {"OneHot", "values", 1, 1},
    {"Pad", "pads", 1, 1},
    {"Reshape", "shape", 1, 1},
    {"Resize", "sizes", 1, 1},
    {"ReverseSequence", "sequence_lens", 1, 1},
    {"RoiAlign", "batch_indices", 1, 1},
    {"RotaryEmbedding", "X", 3, 4},
    {"TensorScatter", "write_indices", 1, 1},
    {"Tile", "repeats", 1, 1},
    {"TopK", "K", 1, 1},
});

constexpr auto number_rows = std::to_array<RangeRow>({
    {windows, "kernel_shape strides dilations", 1},
    {windows, "pads output_padding output_shape", 0},
    {"Attention LinearAttention", "q_num_heads kv_num_heads", 1},
    {"ConcatFromSequence", "new_axis", 0, 1},
    {"DepthToSpace SpaceToDepth", "blocksize", 1},
    {"GatherND", "batch_dims", 0},
    {"MaxRoiPool", "pooled_shape", 1},
    {"Scan", "num_scan_inputs", 1},
    {"TfIdfVectorizer", "ngram_indexes", 0},
});

/// The words that a text attribute may be.
struct WordRow {
  std::string_view operators;
  std::string_view attribute;
  std::string_view words;
  int since = 1;
};

constexpr auto word_rows = std::to_array<WordRow>({
    {"CausalConvWithState", "activation", "none silu swish"},
    {"LinearAttention", "update_rule", "linear gated delta gated_delta"},
    {"Resize", "keep_aspect_ratio_policy", "stretch not_larger not_smaller"},
});

/// The attribute "axis" is one of the first input, once that has `added` more.
struct AxisRow {
  std::string_view operators;
  std::int64_t added = 0;
  int since = 1;
};

constexpr auto axis_rows = std::to_array<AxisRow>({
    {"Compress DFT LayerNormalization RMSNormalization SplitToSequence TensorScatter TopK Unique"},
    {"OneHot", 1},
});

/// Two sizes that must be equal.
struct SizeRow {
  struct Place {
    std::size_t input;
    std::int64_t axis;
  };
  std::string_view operators;
  Place first;
  Place second;
  int since = 1;
};

constexpr auto size_rows = std::to_array<SizeRow>({
    {"Attention", {0, 0}, {1, 0}},
    {"Attention", {0, 0}, {2, 0}},
    {"Attention", {0, 0}, {4, 0}},
    {"Attention", {1, -2}, {2, -2}},
    {"Attention", {4, 0}, {5, 0}},
    {"Attention", {4, 1}, {5, 1}},
    {"Attention", {4, 2}, {5, 2}},
    {"BatchNormalization", {1, 0}, {2, 0}, 14},
    {"BatchNormalization", {1, 0}, {3, 0}, 14},
    {"BatchNormalization", {1, 0}, {4, 0}, 14},
    {"CausalConvWithState", {0, 1}, {1, 0}},
    {"CausalConvWithState", {0, 1}, {2, 0}},
    {"CausalConvWithState", {0, 0}, {3, 0}},
    {"CausalConvWithState", {0, 1}, {3, 1}},
    {"Col2Im", {1, 0}, {2, 0}},
    {"Det", {0, -2}, {0, -1}},
    {"FlexAttention", {0, 3}, {1, 3}},
    {"FlexAttention", {1, 1}, {2, 1}},
    {"FlexAttention", {1, 2}, {2, 2}},
    {"GridSample LinearAttention", {0, 0}, {1, 0}},
    {"LinearAttention TensorScatter", {0, 0}, {2, 0}},
    {"LinearAttention", {0, 0}, {3, 0}},
    {"LinearAttention", {0, 0}, {4, 0}},
    {"LinearAttention", {0, 0}, {5, 0}},
    {"LinearAttention", {0, 1}, {1, 1}},
    {"LinearAttention", {0, 1}, {2, 1}},
    {"LinearAttention", {0, 1}, {4, 1}},
    {"LinearAttention", {0, 1}, {5, 1}},
    {"RoiAlign", {1, 0}, {2, 0}},
});

/// A size that the standard fixes, if the input has that axis.
struct FixedRow {
  std::string_view operators;
  SizeRow::Place place;
  std::int64_t size;
  int since = 1;
};

constexpr auto fixed_rows = std::to_array<FixedRow>({
    {"CausalConvWithState", {1, 1}, 1},
    {"OneHot", {1, 0}, 1},
    {"OneHot", {2, 0}, 2},
    {"StringNormalizer", {0, -2}, 1},
});

OperatorRule rank_rule(const RangeRow& row, std::size_t input) {
  return [&row, input](const RuleSite& site) -> std::string {
    const DimList shape = site.shape(input);
    if (!shape.is_known() || (row.least <= std::ssize(shape) && std::ssize(shape) <= row.most)) return {};
    return concat("has rank ", shape.size(), " in its input ", site.signature.inputs()[input].name(), ", but needs ",
                  range_text(row.least, row.most));
  };
}

OperatorRule number_rule(const RangeRow& row, std::string_view name) {
  return [&row, name](const RuleSite& site) -> std::string {
    std::optional<schema::Attribute> given = site.attribute(name);
    if (!given) return {};
    if (given->kind == AttributeKind::integer) given->integers.push_back(given->integer);
    for (const std::int64_t number : given->integers) {
      if (number < row.least || number > row.most)
        return concat("has ", number, " in ", name, ", but needs ", range_text(row.least, row.most));
    }
    return {};
  };
}

std::string word_fault(const WordRow& row, const RuleSite& site) {
  const std::optional<schema::Attribute> given = site.attribute(row.attribute);
  if (!given || given->kind != AttributeKind::text || wire::lists_word(row.words, given->text)) return {};
  return concat("has the ", row.attribute, ' ', reporting::quote(given->text), ", but takes only ",
                join(words_in(row.words, " "), ", "));
}

std::string axis_fault(const AxisRow& row, const RuleSite& site) {
  const std::optional<std::int64_t> axis = site.integer("axis");
  return axis && site.shape(0).is_known() ? axis_range_fault(*axis, std::ssize(site.shape(0)) + row.added) : "";
}

Dim size_at(const RuleSite& site, SizeRow::Place place) { return site.shape(place.input).at(place.axis); }

/// "3 at axis 1 of X"
std::string size_label(const RuleSite& site, SizeRow::Place place) {
  return concat(to_string(size_at(site, place)), " at axis ", place.axis, " of ",
                site.signature.input(place.input)->name());
}

std::string size_fault(const SizeRow& row, const RuleSite& site) {
  if (!are_other_sizes(size_at(site, row.first), size_at(site, row.second))) return {};
  return concat("has ", size_label(site, row.first), " and ", size_label(site, row.second),
                ", but needs one size for both");
}

std::string fixed_fault(const FixedRow& row, const RuleSite& site) {
  if (!are_other_sizes(size_at(site, row.place), row.size)) return {};
  return concat("has ", size_label(site, row.place), ", but needs ", row.size);
}

/// For the attributes that name an element type.
OperatorRule type_rule(std::string_view name) {
  return [name](const RuleSite& site) -> std::string {
    const std::optional<schema::Attribute> given = site.attribute(name);
    if (!given || given->kind != AttributeKind::integer) return {};
    const auto number = static_cast<std::int32_t>(given->integer);
    if (number == given->integer && is_known(schema::ElementType{number})) return {};
    return concat("has ", given->integer, " in ", name, ", which is no element type");
  };
}

/// Nothing may be left out of a list of any length.
std::string list_gap_fault(const RuleSite& site) {
  for (std::size_t at = site.signature.inputs().size() - 1; at < site.input_count(); ++at) {
    if (!site.has(at)) return concat("leaves out its input ", at, ", which is required");
  }
  return {};
}

template <class Rows, class Fault>
void add_rows(const Rows& rows, Fault fault, const onnx::Signature& signature, OperatorRules& rules) {
  for (const auto& row : rows) {
    if (holds_for(row, signature)) rules.emplace_back([&row, fault](const RuleSite& site) { return fault(row, site); });
  }
}

}  // namespace

std::string axis_range_fault(std::int64_t axis, std::int64_t rank) {
  return -rank <= axis && axis < rank ? "" : concat("has the axis ", axis, ", which is out of range for rank ", rank);
}

std::optional<schema::Attribute> RuleSite::attribute(std::string_view name) const {
  std::optional<schema::Attribute> given = model.attribute(node, name);
  return given && given->reference.empty() ? std::move(given) : std::nullopt;
}

std::optional<schema::Attribute> RuleSite::effective(std::string_view name) const {
  const onnx::AttributeSignature* const stated = signature.attribute(name);
  if (stated == nullptr) return std::nullopt;
  std::optional<schema::Attribute> given = model.attribute(node, name);
  if (!given) return stated->default_value();
  return given->reference.empty() && given->kind == stated->kind ? std::move(given) : std::nullopt;
}

std::optional<std::int64_t> RuleSite::integer(std::string_view name) const {
  const std::optional<schema::Attribute> given = effective(name);
  return given ? std::optional{given->integer} : std::nullopt;
}

void add_common_rules(const onnx::Signature& signature, OperatorRules& rules) {
  const std::span<const onnx::Parameter> inputs = signature.inputs();
  if (!inputs.empty() && inputs.back().arity == onnx::Arity::variadic) rules.emplace_back(list_gap_fault);
  for (const RangeRow& row : rank_rows) {
    for (std::size_t at = 0; at < inputs.size() && holds_for(row, signature); ++at) {
      if (wire::lists_word(row.names, inputs[at].name())) rules.push_back(rank_rule(row, at));
    }
  }
  for (const onnx::AttributeSignature& attribute : signature.attributes()) {
    const std::string_view name = attribute.name();
    if (wire::lists_word("to dtype output_datatype", name)) rules.push_back(type_rule(name));
    for (const RangeRow& row : number_rows) {
      if (holds_for(row, signature) && wire::lists_word(row.names, name)) rules.push_back(number_rule(row, name));
    }
  }
  add_rows(word_rows, word_fault, signature, rules);
  add_rows(axis_rows, axis_fault, signature, rules);
  add_rows(size_rows, size_fault, signature, rules);
  add_rows(fixed_rows, fixed_fault, signature, rules);
}

}  // namespace onnxlens::analysis::checks
