#include "operator_roles.hpp"

#include <array>
#include <unordered_map>

namespace onnxlens::analysis::onnx {
namespace {

struct RoleRow {
  Role role;
  std::string_view operators;  // Separated by spaces.
};

// ai.onnx and com.microsoft share this table: where both have a name, they mean the same by it.
constexpr std::array role_rows{
    RoleRow{Role::convolution,
            "Conv ConvInteger QLinearConv DeformConv FusedConv NhwcConv NhwcFusedConv CausalConvWithState"},
    RoleRow{Role::transposed_convolution, "ConvTranspose ConvTransposeWithDynamicPads"},
    RoleRow{Role::matrix_product,
            "MatMul Gemm MatMulInteger QLinearMatMul Einsum MatMulNBits MatMulBnb4 FusedMatMul FusedGemm QGemm "
            "MatMulIntegerToFloat DynamicQuantizeMatMul TransposeMatMul GemmFastGelu GemmFloat8 FusedMatMulActivation "
            "MatMulInteger16"},
    RoleRow{Role::attention,
            "Attention MultiHeadAttention GroupQueryAttention QAttention PackedAttention PackedMultiHeadAttention "
            "DecoderAttention DecoderMaskedMultiHeadAttention DecoderMaskedSelfAttention SparseAttention "
            "LongformerAttention PagedAttention LinearAttention"},
    RoleRow{Role::rotary, "RotaryEmbedding"},
    RoleRow{Role::recurrent, "LSTM GRU RNN DynamicQuantizeLSTM"},
    RoleRow{Role::experts, "MoE QMoE"},
    RoleRow{Role::batch_norm, "BatchNormalization"},
    RoleRow{Role::layer_norm, "LayerNormalization"},
    RoleRow{Role::rms_norm, "RMSNormalization SimplifiedLayerNormalization"},
    RoleRow{Role::group_norm, "GroupNormalization InstanceNormalization GroupNorm"},
    RoleRow{Role::other_norm, "LRN LpNormalization MeanVarianceNormalization"},
    RoleRow{Role::skip_norm, "SkipLayerNormalization SkipSimplifiedLayerNormalization SkipGroupNorm"},
    RoleRow{Role::embed_norm, "EmbedLayerNormalization QEmbedLayerNormalization"},
    RoleRow{Role::relu, "Relu"},
    RoleRow{Role::sigmoid, "Sigmoid QLinearSigmoid"},
    RoleRow{Role::hard_sigmoid, "HardSigmoid"},
    RoleRow{Role::tanh, "Tanh"},
    RoleRow{Role::clip, "Clip"},
    RoleRow{Role::softmax, "Softmax LogSoftmax QLinearSoftmax BiasSoftmax"},
    RoleRow{Role::gelu, "Gelu FastGelu BiasGelu QuickGelu"},
    RoleRow{Role::softplus, "Softplus"},
    RoleRow{Role::activation,
            "LeakyRelu PRelu Elu Selu Celu HardSwish Swish Mish Softsign ThresholdedRelu Hardmax Shrink "
            "QLinearLeakyRelu BiasSplitGelu"},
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
            "CumProd Det"},
    RoleRow{Role::logic,
            "And Or Xor Not Equal Less Greater LessOrEqual GreaterOrEqual IsNaN IsInf BitShift BitwiseAnd BitwiseOr "
            "BitwiseXor BitwiseNot"},
    RoleRow{Role::select, "Where Trilu QLinearWhere"},
    RoleRow{Role::pool, "MaxPool AveragePool LpPool QLinearAveragePool NhwcMaxPool"},
    RoleRow{Role::global_pool, "GlobalAveragePool GlobalMaxPool GlobalLpPool QLinearGlobalAveragePool"},
    RoleRow{Role::mean, "ReduceMean QLinearReduceMean"},
    RoleRow{Role::reduce,
            "ReduceSum ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceSumSquare "
            "ArgMax ArgMin TopK"},
    RoleRow{Role::resize, "Resize Upsample GridSample MaxUnpool CropAndResize"},
    RoleRow{Role::detection, "NonMaxSuppression RoiAlign MaxRoiPool"},
    RoleRow{Role::signal, "DFT STFT"},
    RoleRow{Role::reshape, "Reshape Flatten Squeeze Unsqueeze ExpandDims"},
    RoleRow{Role::transpose, "Transpose DepthToSpace SpaceToDepth ReverseSequence Col2Im"},
    RoleRow{Role::concat, "Concat QLinearConcat"},
    RoleRow{Role::split, "Split"},
    RoleRow{Role::slice, "Slice CenterCropPad"},
    RoleRow{Role::pad, "Pad"},
    RoleRow{Role::expand, "Expand Tile"},
    RoleRow{Role::gather, "Gather GatherElements GatherND GatherBlockQuantized"},
    RoleRow{Role::scatter, "Scatter ScatterElements ScatterND TensorScatter Compress NonZero Unique OneHot"},
    RoleRow{Role::container,
            "SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert SequenceLength SplitToSequence "
            "ConcatFromSequence Optional OptionalGetElement OptionalHasElement"},
    RoleRow{Role::cast, "Cast CastLike BitCast"},
    RoleRow{Role::identity, "Identity Dropout"},
    RoleRow{Role::quantize, "QuantizeLinear DynamicQuantizeLinear"},
    RoleRow{Role::dequantize, "DequantizeLinear"},
    RoleRow{Role::constant, "Constant"},
    RoleRow{Role::shape, "Shape Size"},
    RoleRow{Role::fill, "ConstantOfShape Range EyeLike"},
    RoleRow{Role::random, "RandomNormal RandomNormalLike RandomUniform RandomUniformLike Bernoulli Multinomial"},
    RoleRow{Role::branch, "If"},
    RoleRow{Role::loop, "Loop Scan SequenceMap"},
};

const std::unordered_map<std::string_view, Role>& roles_by_name() {
  static const auto table = [] {
    std::unordered_map<std::string_view, Role> roles{256};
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

Role operator_role(const schema::Operator& op) {
  if (op.domain == "ai.onnx.ml") {
    const bool predicts =
        op.name.starts_with("TreeEnsemble") || op.name.ends_with("Classifier") || op.name.ends_with("Regressor");
    return predicts ? Role::classical : Role::other;
  }
  if (!op.domain.empty() && op.domain != "com.microsoft") return Role::other;
  const auto found = roles_by_name().find(op.name);
  return found == roles_by_name().end() ? Role::other : found->second;
}

}  // namespace onnxlens::analysis::onnx
