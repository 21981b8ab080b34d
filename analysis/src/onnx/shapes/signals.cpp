// Sound and text.
#include <array>

#include "rules.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

Dim one_side(Dim length) { return floor_div(length, 2) + 1; }

void window_function(Op& op) {
  op.out().type = op.element_type("output_datatype", ElementType::float32);
  op.set(0, {op.scalar(0)});
}

void mel_weights(Op& op) {
  op.out().type = op.element_type("output_datatype", ElementType::float32);
  op.set(0, {one_side(op.scalar(1)), op.scalar(0)});
}

void fourier(Op& op) {
  if (!op.shape(0).is_known()) return;
  const bool one_sided = op.flag("onesided");
  const bool gives_reals = one_sided && op.flag("inverse");
  const DimList result = with_size(op, op.shape(0), -1, gives_reals ? 1 : 2);
  const Dim given = op.opset() < 20 ? op.integer("axis", 1) : op.has(2) ? op.scalar(2) : -2;
  if (!one_sided && !op.has(1)) return op.set(0, result);
  if (!given.is_constant()) return op.set(0, with_size(op, op.intern(Dims(result.size(), Dim{})), -1, result.at(-1)));
  const std::int64_t axis = given.constant_or(0);
  const Dim length = op.has(1) ? op.scalar(1) : gives_reals ? (op.dim(0, axis) - 1) * 2 : op.dim(0, axis);
  op.set(0, with_size(op, result, axis, one_sided && !gives_reals ? one_side(length) : length));
}

void short_time_fourier(Op& op) {
  const Dim length = simpler(op.dim(2, 0), op.has(3) ? op.scalar(3) : Dim{});
  const Dim frames = floor_div(op.dim(0, 1) - length, op.scalar(1)) + 1;
  op.set(0, {op.dim(0, 0), frames, op.flag("onesided", true) ? one_side(length) : length, 2});
}

/// The specification gives the shape for a signal of one axis only, as it does for the inverse.
void real_fourier(Op& op) {
  if (op.integer("signal_ndim", 1) == 1)
    op.set(0, with_new_axis(op, with_size(op, op.shape(0), -1, one_side(op.dim(0, -1))), -1, 2));
}

void inverse_real_fourier(Op& op) {
  if (op.integer("signal_ndim", 1) == 1)
    op.set(0, with_size(op, without_axis(op, op.shape(0), -1), -1, (op.dim(0, -2) - 1) * 2));
}

void warp_time(Op& op) {
  op.out().type = ElementType::int32;
  op.set(0, {2, op.data_size()});
}

void normalize_strings(Op& op) {
  op.set(0, op.count("stopwords") == 0 ? op.shape(0) : with_size(op, op.shape(0), -1, op.data_size()));
}

void split_strings(Op& op) {
  if (!op.shape(0).is_known()) return;
  Dims dims{op.shape(0)};
  dims.push_back(op.data_size());
  op.set(0, dims);
  op.set(1, op.shape(0));
}

void count_ngrams(Op& op) {
  Dim last = -1;
  for (const Dim index : op.list("ngram_indexes")) last = max(last, index);
  op.set(0, with_size(op, op.shape(0), -1, last + 1));
}

/// Gives a hash for each token, order and head, and what the next call needs of the last tokens.
void hash_ngrams(Op& op) {
  const Dim history = op.size("max_ngram_size") - 1;
  const Dim batch = op.name() == "VarlenNGramHashMapping" ? op.dim(3, 0) - 1 : op.dim(0, 0);
  op.set(0, with_new_axis(op, op.shape(0), -1, history * op.size("n_head_per_ngram")));
  op.set(1, {batch, history});
  op.out(2).type = ElementType::int32;
  op.set(2, {batch, history});
}

void embed_words(Op& op) {
  op.out().type = op.type(1);
  op.set(0, {op.dim(0, 0), op.dim(1, 0)});
}

void merge_tokens(Op& op) {
  op.set(0, {op.data_size()});
  op.set(1, op.shape(2));
}

}  // namespace

std::span<const Rule> signal_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"BlackmanWindow HammingWindow HannWindow", window_function},
      {"MelWeightMatrix", mel_weights},
      {"DFT", fourier},
      {"STFT", short_time_fourier},
      {"Rfft", real_fourier, 1, microsoft},
      {"Irfft", inverse_real_fourier, 1, microsoft},
      {"DynamicTimeWarping", warp_time, 1, microsoft},
      {"StringNormalizer", normalize_strings},
      {"StringSplit", split_strings},
      {"Tokenizer", split_strings, 1, microsoft},
      {"TfIdfVectorizer", count_ngrams},
      {"NGramHashMapping VarlenNGramHashMapping", hash_ngrams, 1, microsoft},
      {"WordConvEmbedding", embed_words, 1, microsoft},
      {"BifurcationDetector", merge_tokens, 1, microsoft},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
