#include <array>
#include <onnxlens/wire/parse.hpp>

#include "parts.hpp"

namespace onnxlens::analysis::openvino {
namespace {

struct LayerRoles {
  Role role;
  std::string_view types;  // Separated by spaces.
};

// With the names that only execution graphs and counters use: FullyConnected, Gemm, Deconvolution, Pooling and
// Concatenation.
constexpr std::array layer_roles{
    LayerRoles{Role::convolution, "Convolution GroupConvolution DeformableConvolution BinaryConvolution"},
    LayerRoles{Role::transposed_convolution, "ConvolutionBackpropData GroupConvolutionBackpropData Deconvolution"},
    LayerRoles{Role::matrix_product, "MatMul Einsum FullyConnected Gemm"},
    LayerRoles{Role::attention, "ScaledDotProductAttention PagedAttentionExtension"},
    LayerRoles{Role::recurrent, "LSTMCell LSTMSequence GRUCell GRUSequence RNNCell RNNSequence"},
    LayerRoles{Role::batch_norm, "BatchNormInference"},
    LayerRoles{Role::layer_norm, "MVN"},
    LayerRoles{Role::group_norm, "GroupNormalization"},
    LayerRoles{Role::other_norm, "LRN GRN NormalizeL2"},
    LayerRoles{Role::relu, "ReLU Relu"},
    LayerRoles{Role::sigmoid, "Sigmoid"},
    LayerRoles{Role::hard_sigmoid, "HardSigmoid HSigmoid"},
    LayerRoles{Role::tanh, "Tanh"},
    LayerRoles{Role::clip, "Clamp"},
    LayerRoles{Role::softmax, "SoftMax Softmax LogSoftmax"},
    LayerRoles{Role::gelu, "Gelu"},
    LayerRoles{Role::softplus, "SoftPlus"},
    LayerRoles{Role::activation, "PReLU PRelu Elu Selu HSwish Swish Mish SoftSign"},
    LayerRoles{Role::add, "Add"},
    LayerRoles{Role::subtract, "Subtract"},
    LayerRoles{Role::multiply, "Multiply"},
    LayerRoles{Role::divide, "Divide"},
    LayerRoles{Role::power, "Power"},
    LayerRoles{Role::square_root, "Sqrt"},
    LayerRoles{Role::negate, "Negative"},
    LayerRoles{Role::erf, "Erf"},
    LayerRoles{Role::sine, "Sin Cos"},
    LayerRoles{Role::arithmetic,
               "Abs Exp Log Floor Ceiling Round Sign Mod FloorMod Minimum Maximum SquaredDifference Tan Asin Acos Atan "
               "Sinh Cosh Asinh Acosh Atanh CumSum Inverse ErfInv"},
    LayerRoles{Role::logic,
               "LogicalAnd LogicalOr LogicalXor LogicalNot Xor Equal NotEqual Less Greater LessEqual GreaterEqual "
               "IsNaN IsInf IsFinite BitwiseAnd BitwiseOr BitwiseXor BitwiseNot BitwiseLeftShift BitwiseRightShift"},
    LayerRoles{Role::select, "Select"},
    LayerRoles{Role::pool, "MaxPool AvgPool AdaptiveAvgPool AdaptiveMaxPool Pooling"},
    LayerRoles{Role::mean, "ReduceMean"},
    LayerRoles{Role::reduce,
               "ReduceSum ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogicalAnd ReduceLogicalOr TopK "
               "CTCGreedyDecoder CTCGreedyDecoderSeqLen"},
    LayerRoles{Role::resize, "Interpolate GridSample"},
    LayerRoles{Role::detection,
               "NonMaxSuppression MatrixNms MulticlassNms NMSRotated ROIAlign ROIAlignRotated ROIPooling PSROIPooling "
               "DeformablePSROIPooling DetectionOutput Proposal GenerateProposals RegionYolo"},
    LayerRoles{Role::signal, "DFT IDFT RDFT IRDFT STFT ISTFT"},
    LayerRoles{Role::reshape, "Reshape Squeeze Unsqueeze"},
    LayerRoles{Role::transpose,
               "Transpose DepthToSpace SpaceToDepth BatchToSpace SpaceToBatch ShuffleChannels ReorgYolo Reverse "
               "ReverseSequence Roll Col2Im ExtractImagePatches"},
    LayerRoles{Role::concat, "Concat Concatenation"},
    LayerRoles{Role::split, "Split VariadicSplit"},
    LayerRoles{Role::slice, "Slice StridedSlice"},
    LayerRoles{Role::pad, "Pad"},
    LayerRoles{Role::expand, "Broadcast Tile"},
    LayerRoles{Role::gather,
               "Gather GatherElements GatherND GatherTree EmbeddingBagOffsets EmbeddingBagPacked "
               "EmbeddingBagOffsetsSum EmbeddingBagPackedSum EmbeddingSegmentsSum"},
    LayerRoles{Role::scatter,
               "ScatterUpdate ScatterElementsUpdate ScatterNDUpdate SliceScatter NonZero Unique OneHot Bucketize "
               "SearchSorted"},
    LayerRoles{Role::state, "ReadValue Assign"},
    LayerRoles{Role::cast, "Convert ConvertLike"},
    LayerRoles{Role::identity, "Identity Result"},
    LayerRoles{Role::fake_quantize, "FakeQuantize FakeConvert"},
    LayerRoles{Role::shape, "ShapeOf"},
    LayerRoles{Role::fill, "Range Eye PriorBox PriorBoxClustered"},
    LayerRoles{Role::random, "RandomUniform Multinomial"},
    LayerRoles{Role::branch, "If"},
    LayerRoles{Role::loop, "Loop TensorIterator"},
};

}  // namespace

Role layer_role(const schema::Operator& op) {
  if (!op.domain.empty()) return Role::other;
  for (const LayerRoles& row : layer_roles) {
    if (wire::lists_word(row.types, op.name)) return row.role;
  }
  return Role::other;
}

}  // namespace onnxlens::analysis::openvino
