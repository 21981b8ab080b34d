#include "layer_types.hpp"

#include <array>
#include <onnxlens/wire/parse.hpp>
#include <onnxlens/wire/words.hpp>
#include <string>
#include <unordered_map>

namespace onnxlens::schema::openvino {
namespace {

struct OpsetAdditions {
  std::int64_t opset;
  std::string_view types;  // Separated by spaces.
};

// As of OpenVINO 2026.4, which also takes MVN, ROIPooling and ReorgYolo of opset 2 in opset 1.
constexpr std::int64_t last_complete_opset = 16;
constexpr std::array opset_additions{
    OpsetAdditions{1,
                   "Abs Acos Add Asin Atan AvgPool BatchNormInference BinaryConvolution Broadcast CTCGreedyDecoder "
                   "Ceiling Clamp Concat Constant Convert ConvertLike Convolution ConvolutionBackpropData Cos Cosh "
                   "DeformableConvolution DeformablePSROIPooling DepthToSpace DetectionOutput Divide Elu Equal Erf "
                   "Exp FakeQuantize Floor FloorMod GRN Gather GatherTree Greater GreaterEqual GroupConvolution "
                   "GroupConvolutionBackpropData HardSigmoid Interpolate LRN LSTMCell Less LessEqual Log LogicalAnd "
                   "LogicalNot LogicalOr LogicalXor MVN MatMul MaxPool Maximum Minimum Mod Multiply Negative "
                   "NonMaxSuppression NormalizeL2 NotEqual OneHot PReLU PSROIPooling Pad Parameter Power PriorBox "
                   "PriorBoxClustered Proposal RNNCell ROIPooling Range ReLU ReduceLogicalAnd ReduceLogicalOr "
                   "ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum RegionYolo ReorgYolo Reshape Result Reverse "
                   "ReverseSequence Select Selu ShapeOf ShuffleChannels Sigmoid Sign Sin Sinh SoftMax SpaceToDepth "
                   "Split Sqrt SquaredDifference Squeeze StridedSlice Subtract Tan Tanh TensorIterator Tile TopK "
                   "Transpose Unsqueeze VariadicSplit Xor"},
    OpsetAdditions{2, "BatchToSpace Gelu SpaceToBatch"},
    OpsetAdditions{3,
                   "Assign Bucketize CumSum EmbeddingBagOffsetsSum EmbeddingBagPackedSum EmbeddingSegmentsSum "
                   "ExtractImagePatches GRUCell NonZero ROIAlign ReadValue ScatterElementsUpdate ScatterUpdate"},
    OpsetAdditions{4, "Acosh Asinh Atanh CTCLoss HSwish Mish ReduceL1 ReduceL2 ScatterNDUpdate SoftPlus Swish"},
    OpsetAdditions{5, "GRUSequence GatherND HSigmoid LSTMSequence LogSoftmax Loop RNNSequence Round"},
    OpsetAdditions{6,
                   "CTCGreedyDecoderSeqLen ExperimentalDetectronDetectionOutput "
                   "ExperimentalDetectronGenerateProposalsSingleImage ExperimentalDetectronPriorGridGenerator "
                   "ExperimentalDetectronROIFeatureExtractor ExperimentalDetectronTopKROIs GatherElements"},
    OpsetAdditions{7, "DFT Einsum IDFT Roll"},
    OpsetAdditions{8,
                   "AdaptiveAvgPool AdaptiveMaxPool I420toBGR I420toRGB If MatrixNms MulticlassNms NV12toBGR "
                   "NV12toRGB RandomUniform Slice"},
    OpsetAdditions{9, "Eye GenerateProposals GridSample IRDFT RDFT SoftSign"},
    OpsetAdditions{10, "IsFinite IsInf IsNaN Unique"},
    OpsetAdditions{12, "GroupNormalization"},
    OpsetAdditions{13,
                   "BitwiseAnd BitwiseNot BitwiseOr BitwiseXor FakeConvert Multinomial NMSRotated "
                   "ScaledDotProductAttention"},
    OpsetAdditions{14, "ConvertPromoteTypes Inverse"},
    OpsetAdditions{15,
                   "BitwiseLeftShift BitwiseRightShift Col2Im EmbeddingBagOffsets EmbeddingBagPacked ROIAlignRotated"
                   " STFT SearchSorted SliceScatter StringTensorPack StringTensorUnpack"},
    OpsetAdditions{16, "ISTFT Identity SegmentMax SparseFillEmptyRows"},
    OpsetAdditions{17, "BGRtoNV12 ErfInv GroupedMatMul RGBtoNV12"},
};

constexpr std::string_view former_extensions =
    "ExperimentalDetectronDetectionOutput ExperimentalDetectronGenerateProposalsSingleImage "
    "ExperimentalDetectronPriorGridGenerator ExperimentalDetectronROIFeatureExtractor ExperimentalDetectronTopKROIs "
    "GRUCell Proposal RNNCell";

struct BuiltInType {
  std::string_view name;
  std::int64_t first_opset;
};

/// In any letter case.
const BuiltInType* built_in_type(std::string_view name) {
  static const auto table = [] {
    std::unordered_map<std::string, BuiltInType> types;
    for (const OpsetAdditions& row : opset_additions) {
      wire::for_each_item(row.types, ' ', [&](std::string_view type) {
        types.emplace(lower_case(type), BuiltInType{type, row.opset});
      });
    }
    return types;
  }();
  const auto found = table.find(lower_case(name));
  return found == table.end() ? nullptr : &found->second;
}

}  // namespace

LayerType LayerType::of(std::string_view type, std::string_view version) {
  if ((version == "experimental" || version == "extension") && wire::lists_word(former_extensions, type))
    version = "opset6";
  const BuiltInType* const known = version.starts_with("opset") ? built_in_type(type) : nullptr;
  // OpenVINO builds a model backward from the layers that are spelled exactly so, and skips a "result".
  const bool is_respelled = known != nullptr && known->name != "Result" && known->name != "Assign";
  return {is_respelled ? known->name : type, version};
}

std::optional<std::int64_t> LayerType::opset() const {
  return version.starts_with("opset") ? wire::parse_number<std::int64_t>(version.substr(5)) : std::nullopt;
}

bool LayerType::is_missing() const {
  const std::optional<std::int64_t> number = opset();
  if (!number || *number > last_complete_opset) return false;
  const BuiltInType* const known = built_in_type(name == "Const" ? "Constant" : name);
  return known == nullptr || *number < known->first_opset || (*number > 1 && wire::lists_word("Reverse Xor", name)) ||
         (*number == 2 && wire::lists_word("RNNCell ShuffleChannels", name));
}

}  // namespace onnxlens::schema::openvino
