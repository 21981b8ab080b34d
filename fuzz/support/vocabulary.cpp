#include "vocabulary.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <onnxlens/wire/concat.hpp>
#include <vector>

namespace onnxlens::fuzz {
namespace {

using namespace std::string_view_literals;

struct Words {
  std::string_view field;
  std::string_view words;  // Separated by spaces.
};

constexpr std::array field_words{
    Words{"domain", "ai.onnx ai.onnx.ml com.microsoft local ai.onnx.preview.training"},
    Words{"dim_param", "batch sequence past ? unk__1 batch+1 2*batch past+sequence batch*sequence"},
    Words{"key", "location offset length checksum namespace pkg.torch.onnx.name_scopes pkg.torch.onnx.class_hierarchy"},
    Words{"value",
          "weights.bin ./weights.bin sub/weights.bin ../secret.bin link.bin up/secret.bin fifo sub gone.bin .hidden "
          "0 4 8 64 -1 18446744073709551615 ['','layers.0','layers.0.mlp'] :Model/layers.1:Layer/add:aten.add"},
    Words{"doc_string", "Relu Conv,yes,9-24\nAdd,partial,13+ op;support\nMul;no |Gemm|yes|7-9,11+|"},
    Words{"auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID"},
    Words{"mode", "nearest linear cubic constant reflect edge DCR CRD avg max TF IDF TFIDF"},
    Words{"direction", "forward reverse bidirectional LEFT RIGHT"},
    Words{"reduction", "none mean sum add"},
    Words{"keep_aspect_ratio_policy", "stretch not_larger not_smaller"},
    Words{"coordinate_transformation_mode", "half_pixel asymmetric tf_crop_and_resize align_corners"},
    Words{"equation", "ij,jk->ik ...ij,...jk->...ik ii->i ij bij,bjk i,i-> ...i->... ij->ji,"},
};

constexpr std::array awkward_texts{
    ""sv,
    "\0"sv,
    "\xff\xfe"sv,
    "\x1b[2J"sv,
    "</text><script>"sv,
    "\"\\N{a|b}&]]>"sv,
    "a\nb\r\t"sv,
    "模型\u202eé\u202c\u0301"sv,
    "\xef\xbf\xbf"sv,
    "%s%n`|*_#"sv,
    "/a/b.0/c"sv,
    "x.99999999999999999999"sv,
};

std::string_view any_word(Random& random, std::string_view words) {
  for (std::size_t skipped = random.below(std::ranges::count(words, ' ') + 1); skipped > 0; --skipped) {
    words.remove_prefix(words.find(' ') + 1);
  }
  return words.substr(0, words.find(' '));
}

}  // namespace

std::int64_t any_integer(Random& random) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (random.percent(70)) return random.between(-2, 4);
  if (random.percent(55)) return random.between(0, 27);  // Element types and opsets.
  if (random.percent(40)) return random.one_of({Limits::max(), Limits::min(), Limits::max() - 1, Limits::min() + 1});
  return ((std::int64_t{1} << random.one_of({6, 10, 16, 20, 31, 32, 40, 62})) + random.between(-1, 1)) *
         random.one_of({1, 1, -1});
}

float any_number(Random& random) {
  using Limits = std::numeric_limits<float>;
  if (random.percent(80)) return random.one_of({0.F, 1.F, 2.F, 3.F, 6.F, -1.F, 0.5F, 1e-5F, 1.4142135F, 0.044715F});
  return random.one_of(
      {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), Limits::max(), 1e19F, -3e9F, 1e-40F});
}

std::string any_text(Random& random, std::string_view field) {
  if (random.percent(85)) {
    if (field == "op_type") {
      return std::string{random.percent(50) ? common_operator(random)
                                            : random.among(analysis::onnx::all_signatures()).name()};
    }
    const auto* const known = std::ranges::find(field_words, field, &Words::field);
    if (known != field_words.end()) return std::string{any_word(random, known->words)};
  }
  if (random.percent(10)) return std::string(random.one_of({100, 300, 1100}), 'n');
  if (random.percent(50)) return std::string{random.among(awkward_texts)};
  return concat("/layers.", random.below(4), '/', any_word(random, "attn mlp norm conv"), '/', common_operator(random));
}

std::string_view runtime_operator(Random& random) {
  return any_word(
      random,
      "Attention MultiHeadAttention GroupQueryAttention QAttention RotaryEmbedding SkipLayerNormalization "
      "SkipSimplifiedLayerNormalization SimplifiedLayerNormalization EmbedLayerNormalization MatMulNBits MatMulBnb4 "
      "FusedMatMul FusedGemm FusedConv NhwcConv QGemm MatMulIntegerToFloat DynamicQuantizeMatMul DynamicQuantizeLSTM "
      "QLinearAdd QLinearMul QLinearConcat QLinearAveragePool QLinearGlobalAveragePool QLinearSigmoid QLinearSoftmax "
      "QLinearWhere GatherBlockQuantized BiasGelu FastGelu QuickGelu BiasSplitGelu GroupNorm MoE QMoE");
}

std::string_view runtime_attribute(Random& random) {
  return any_word(random,
                  "num_heads kv_num_heads qkv_hidden_sizes K N bits block_size transA transB transBatchA transBatchB "
                  "axis gather_axis quantize_axis channels_last hidden_size kernel_shape k past_present_share_buffer");
}

std::string_view common_operator(Random& random) {
  return any_word(random,
                  "Add Add Mul Mul Div Sub MatMul MatMul Conv Gemm Relu Sigmoid Tanh Erf Pow Sqrt Softmax ReduceMean "
                  "BatchNormalization LayerNormalization Reshape Reshape Transpose Concat Concat Slice Split Shape "
                  "Shape Gather Unsqueeze Squeeze Cast Expand Where Equal Less Range ConstantOfShape Neg Min Max Mod "
                  "Identity QuantizeLinear DequantizeLinear If Loop Resize MaxPool");
}

}  // namespace onnxlens::fuzz
