// ai.onnx.ml. Where the standard leaves a shape open, it is the one that ONNX Runtime gives.
#include <array>

#include "../../shapes/engine.hpp"
#include "rules.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

/// A vector is one row of features.
Dim rows(const Op& op) { return op.shape(0).size() == 1 ? 1 : op.dim(0, 0); }

/// Sets the type of the labels, and returns how many there are.
std::int64_t set_labels(Op& op) {
  const std::int64_t strings = op.count("classlabels_strings");
  op.out(0).type = strings > 0 ? ElementType::string : ElementType::int64;
  op.set(0, {rows(op)});
  return strings > 0 ? strings : op.count("classlabels_ints") + op.count("classlabels_int64s");
}

void tree_classifier(Op& op) { op.set(1, {rows(op), set_labels(op)}); }

void linear_classifier(Op& op) {
  const std::int64_t labels = set_labels(op);
  const std::int64_t intercepts = op.count("intercepts");
  op.set(1, {rows(op), intercepts == 0 || (intercepts == 1 && labels == 2) ? labels : intercepts});
}

void svm_classifier(Op& op) {
  const Dim labels = set_labels(op);
  // Without probabilities, support vectors give one score for each pair of classes.
  const bool scores_pairs = op.count("vectors_per_class") > 0 && op.count("prob_a") == 0 && at_most(3, labels);
  op.set(1, {rows(op), scores_pairs ? floor_div(labels * (labels - 1), 2) : labels});
}

void extract_features(Op& op) {
  const Dim count = op.shape(1).product();
  op.shape(0).size() == 1 ? op.set(0, {1, count}) : op.set(0, with_size(op, op.shape(0), -1, count));
}

void cast_map(Op& op) {
  const std::string_view to = op.text("cast_to");
  op.out().type = to == "TO_STRING"  ? ElementType::string
                  : to == "TO_INT64" ? ElementType::int64
                                     : ElementType::float32;
  op.set(0, {1, op.text("map_form") == "SPARSE" ? op.integer("max_map", 1) : op.data_size()});
}

void swap_strings_and_integers(Op& op) {
  if (schema::is_known(op.type(0)))
    op.out().type = op.type(0) == ElementType::string ? ElementType::int64 : ElementType::string;
  same_shape(op);
}

void encode_labels(Op& op) {
  if (op.count("values_strings") > 0) op.out().type = ElementType::string;
  if (op.count("values_int64s") > 0) op.out().type = ElementType::int64;
  if (op.count("values_floats") > 0) op.out().type = ElementType::float32;
  const std::optional<schema::Attribute> values = op.attribute("values_tensor");
  if (values && !values->tensors.empty()) op.out().type = op.engine().model().tensor(values->tensors[0]).type;
  same_shape(op);
}

void vectorize_map(Op& op) {
  op.out().type = held_by(op.in(0)).type;
  op.set(0, {1, op.count("string_vocabulary") + op.count("int64_vocabulary")});
}

void vectorize_features(Op& op) {
  Dim width = 0;
  for (const Dim size : op.list("inputdimensions")) width = width + size;
  op.set(0, {rows(op), width});
}

void encode_one_hot(Op& op) {
  op.set(0, with_new_axis(op, op.shape(0), -1, op.count("cats_int64s") + op.count("cats_strings")));
}

void zip_map(Op& op) {
  const ElementType key = op.count("classlabels_strings") > 0 ? ElementType::string : ElementType::int64;
  const Fact map{.kind = TypeKind::map, .type = key, .inner = op.tensor(ElementType::float32, {})};
  op.out() = {.kind = TypeKind::sequence, .value = op.intern(Dims{rows(op)}), .inner = op.facts().intern(map)};
}

void regress(Op& op) { op.set(0, {rows(op), op.integer("n_targets", op.integer("targets", 1))}); }

}  // namespace

std::span<const Rule> classical_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"Binarizer Imputer Normalizer Scaler", same_shape, 1, ml},
      {"ArrayFeatureExtractor", extract_features, 1, ml},
      {"CastMap", cast_map, 1, ml},
      {"CategoryMapper LabelEncoder", swap_strings_and_integers, 1, ml},
      {"LabelEncoder", encode_labels, 2, ml},
      {"DictVectorizer", vectorize_map, 1, ml},
      {"FeatureVectorizer", vectorize_features, 1, ml},
      {"OneHotEncoder", encode_one_hot, 1, ml},
      {"LinearClassifier", linear_classifier, 1, ml},
      {"SVMClassifier", svm_classifier, 1, ml},
      {"TreeEnsembleClassifier", tree_classifier, 1, ml},
      {"LinearRegressor SVMRegressor TreeEnsemble TreeEnsembleRegressor", regress, 1, ml},
      {"ZipMap", zip_map, 1, ml},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
