#include "operator_roles.hpp"

#include <array>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <unordered_map>

namespace onnxlens::analysis::onnx {
namespace {

// Every operator that has a shape rule stands here once. The domains share this table: where two have a name, they
// mean the same by it.
constexpr std::array role_rows{
    RoleRow{Role::convolution,
            "Conv ConvInteger QLinearConv DeformConv FusedConv NhwcConv NhwcFusedConv CausalConvWithState "
            "VarlenCausalConvWithState"},
    RoleRow{Role::transposed_convolution, "ConvTranspose ConvTransposeWithDynamicPads"},
    RoleRow{Role::matrix_product,
            "MatMul Gemm MatMulInteger QLinearMatMul Einsum MatMulNBits MatMulBnb4 FusedMatMul FusedGemm QGemm "
            "MatMulIntegerToFloat DynamicQuantizeMatMul TransposeMatMul GemmFastGelu GemmFloat8 FusedMatMulActivation "
            "MatMulInteger16 MatMulNBitsMlp MatMulNBitsQkv MatMulBlockQuantizedFp4Weight MatMulBlockQuantizedFp8Weight "
            "MatMulFpQ4 QOrderedMatMul SparseToDenseMatMul"},
    RoleRow{Role::attention,
            "Attention MultiHeadAttention GroupQueryAttention QAttention PackedAttention PackedMultiHeadAttention "
            "DecoderAttention DecoderMaskedMultiHeadAttention DecoderMaskedSelfAttention SparseAttention "
            "LongformerAttention PagedAttention LinearAttention GatedDeltaNet FlexAttention QOrderedAttention "
            "QOrderedLongformerAttention"},
    RoleRow{Role::rotary, "RotaryEmbedding MRotaryEmbedding GemmaRotaryEmbedding"},
    RoleRow{Role::recurrent, "LSTM GRU RNN DynamicQuantizeLSTM AttnLSTM"},
    RoleRow{Role::experts, "MoE QMoE"},
    RoleRow{Role::classical,
            "LinearClassifier LinearRegressor SVMClassifier SVMRegressor TreeEnsemble TreeEnsembleClassifier "
            "TreeEnsembleRegressor"},
    RoleRow{Role::batch_norm, "BatchNormalization"},
    RoleRow{Role::layer_norm, "LayerNormalization QOrderedLayerNormalization"},
    RoleRow{Role::rms_norm, "RMSNormalization SimplifiedLayerNormalization"},
    RoleRow{Role::group_norm, "GroupNormalization InstanceNormalization GroupNorm"},
    RoleRow{Role::other_norm, "LRN LpNormalization MeanVarianceNormalization GatedRMSNorm"},
    RoleRow{Role::skip_norm, "SkipLayerNormalization SkipSimplifiedLayerNormalization SkipGroupNorm"},
    RoleRow{Role::embed_norm, "EmbedLayerNormalization QEmbedLayerNormalization"},
    RoleRow{Role::relu, "Relu"},
    RoleRow{Role::sigmoid, "Sigmoid QLinearSigmoid"},
    RoleRow{Role::hard_sigmoid, "HardSigmoid"},
    RoleRow{Role::tanh, "Tanh"},
    RoleRow{Role::clip, "Clip"},
    RoleRow{Role::softmax, "Softmax LogSoftmax QLinearSoftmax BiasSoftmax"},
    RoleRow{Role::gelu, "Gelu FastGelu BiasGelu QuickGelu QOrderedGelu"},
    RoleRow{Role::softplus, "Softplus"},
    RoleRow{Role::activation,
            "LeakyRelu PRelu Elu Selu Celu HardSwish Swish Mish Softsign ThresholdedRelu Hardmax Shrink "
            "QLinearLeakyRelu BiasSplitGelu EngramGate LinearAttentionGate ParametricSoftplus ScaledTanh"},
    RoleRow{Role::add, "Add Sum QLinearAdd BiasAdd"},
    RoleRow{Role::subtract, "Sub"},
    RoleRow{Role::multiply, "Mul QLinearMul"},
    RoleRow{Role::divide, "Div"},
    RoleRow{Role::power, "Pow"},
    RoleRow{Role::square_root, "Sqrt"},
    RoleRow{Role::reciprocal, "Reciprocal"},
    RoleRow{Role::negate, "Neg"},
    RoleRow{Role::erf, "Erf"},
    RoleRow{Role::sine, "Sin Cos"},
    RoleRow{Role::arithmetic,
            "Abs Exp Log Floor Ceil Round Sign Mod Min Max Mean Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh CumSum "
            "CumProd Det Inverse GatedAdd BiasDropout BitmaskBiasDropout ComplexMul ComplexMulConj MulInteger"},
    RoleRow{Role::logic,
            "And Or Xor Not Equal Less Greater LessOrEqual GreaterOrEqual IsNaN IsInf BitShift BitwiseAnd BitwiseOr "
            "BitwiseXor BitwiseNot IsAllFinite"},
    RoleRow{Role::select, "Where Trilu QLinearWhere"},
    RoleRow{Role::pool, "MaxPool AveragePool LpPool QLinearAveragePool NhwcMaxPool MaxpoolWithMask"},
    RoleRow{Role::global_pool, "GlobalAveragePool GlobalMaxPool GlobalLpPool QLinearGlobalAveragePool"},
    RoleRow{Role::mean, "ReduceMean QLinearReduceMean"},
    RoleRow{Role::reduce,
            "ReduceSum ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceSumSquare "
            "ArgMax ArgMin TopK ReduceSumInteger"},
    RoleRow{Role::resize, "Resize Upsample GridSample MaxUnpool CropAndResize"},
    RoleRow{Role::detection, "NonMaxSuppression RoiAlign MaxRoiPool"},
    RoleRow{Role::signal, "DFT STFT Rfft Irfft"},
    RoleRow{Role::reshape, "Reshape Flatten Squeeze Unsqueeze ExpandDims"},
    RoleRow{Role::transpose, "Transpose DepthToSpace SpaceToDepth ReverseSequence Col2Im"},
    RoleRow{Role::concat, "Concat QLinearConcat"},
    RoleRow{Role::split, "Split"},
    RoleRow{Role::slice, "Slice CenterCropPad DynamicSlice"},
    RoleRow{Role::pad, "Pad"},
    RoleRow{Role::expand, "Expand Tile"},
    RoleRow{Role::gather, "Gather GatherElements GatherND GatherBlockQuantized TorchEmbedding"},
    RoleRow{Role::scatter, "Scatter ScatterElements ScatterND TensorScatter Compress NonZero Unique OneHot"},
    RoleRow{Role::container,
            "SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert SequenceLength SplitToSequence "
            "ConcatFromSequence Optional OptionalGetElement OptionalHasElement"},
    RoleRow{Role::cast, "Cast CastLike BitCast"},
    RoleRow{Role::identity, "Identity Dropout BitmaskDropout MemcpyFromHost MemcpyToHost"},
    RoleRow{Role::quantize, "QuantizeLinear DynamicQuantizeLinear QuantizeWithOrder QuantizeBFP"},
    RoleRow{Role::dequantize, "DequantizeLinear DequantizeWithOrder DequantizeBFP"},
    RoleRow{Role::constant, "Constant"},
    RoleRow{Role::shape, "Shape Size"},
    RoleRow{Role::fill, "ConstantOfShape Range EyeLike"},
    RoleRow{Role::random, "RandomNormal RandomNormalLike RandomUniform RandomUniformLike Bernoulli Multinomial"},
    RoleRow{Role::branch, "If"},
    RoleRow{Role::loop, "Loop Scan SequenceMap"},
    // No role fits these.
    RoleRow{Role::other,
            "Affine AffineGrid BlackmanWindow HammingWindow HannWindow ImageDecoder ImageScaler MelWeightMatrix "
            "NegativeLogLikelihoodLoss RegexFullMatch Scale SoftmaxCrossEntropyLoss StringConcat StringNormalizer "
            "StringSplit TfIdfVectorizer"},
    RoleRow{Role::other,
            "ArrayFeatureExtractor Binarizer CastMap CategoryMapper DictVectorizer FeatureVectorizer Imputer "
            "LabelEncoder Normalizer OneHotEncoder Scaler ZipMap Adagrad Adam Gradient Momentum"},
    RoleRow{Role::other,
            "BeamSearch BifurcationDetector CDist DynamicTimeWarping GatedRelativePositionBias GreedySearch "
            "MurmurHash3 NGramHashMapping NGramRepeatBlock RelativePositionBias RemovePadding RestorePadding SampleOp "
            "Sampling Tokenizer UnfoldTensor VarlenNGramHashMapping WhisperBeamSearch WordConvEmbedding"},
};

const std::unordered_map<std::string_view, Role>& roles_by_name() {
  static const auto table = [] {
    std::unordered_map<std::string_view, Role> roles{512};
    for (const RoleRow& row : role_rows) {
      for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
        end = row.operators.find(' ', start);
        roles.emplace(row.operators.substr(start, end - start), row.role);
      }
    }
    return roles;
  }();
  return table;
}

}  // namespace

std::span<const RoleRow> role_table() { return role_rows; }

std::optional<Role> listed_role(const schema::Operator& op) {
  if (!op.domain.empty() && op.domain != "com.microsoft" && !latest_opset(op.domain)) return std::nullopt;
  const auto found = roles_by_name().find(op.name);
  return found == roles_by_name().end() ? std::nullopt : std::optional{found->second};
}

Role operator_role(const schema::Operator& op) { return listed_role(op).value_or(Role::other); }

}  // namespace onnxlens::analysis::onnx
