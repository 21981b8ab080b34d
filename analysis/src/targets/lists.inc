// Made by scripts/generate_targets.py. Do not edit. builtin.cpp names the source of each list.
constexpr std::array<Row, 68> rows{{
{"tensorrt", Support::no, "",
 "AffineGrid Bernoulli BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor CenterCropPad Col2Im Compress "
 "ConcatFromSequence ConvInteger DFT Det DynamicQuantizeLinear ImageDecoder MatMulInteger MaxRoiPool MaxUnpool "
 "MelWeightMatrix Multinomial NegativeLogLikelihoodLoss Optional OptionalGetElement OptionalHasElement QLinearConv "
 "QLinearMatMul RegexFullMatch SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert "
 "SequenceLength SequenceMap SoftmaxCrossEntropyLoss SplitToSequence StringConcat StringNormalizer StringSplit "
 "TfIdfVectorizer Unique"},
{"tensorrt", Support::partial, "9-24",
 "Attention AveragePool Constant CumSum DeformConv DequantizeLinear Dropout EyeLike GRU GridSample Hardmax If LSTM "
 "LayerNormalization Loop LpPool MaxPool OneHot QuantizeLinear RNN RandomNormal RandomNormalLike RandomUniform "
 "RandomUniformLike ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
 "ReduceSum ReduceSumSquare Resize RotaryEmbedding STFT ScatterND Squeeze TensorScatter TopK Unsqueeze"},
{"tensorrt", Support::yes, "9-24",
 "Abs Acos Acosh Add And ArgMax ArgMin Asin Asinh Atan Atanh BatchNormalization BlackmanWindow Cast CastLike Ceil "
 "Celu Clip Concat ConstantOfShape Conv ConvTranspose Cos Cosh DepthToSpace Div Einsum Elu Equal Erf Exp Expand "
 "Flatten Floor Gather GatherElements GatherND Gelu Gemm GlobalAveragePool GlobalLpPool GlobalMaxPool Greater "
 "GreaterOrEqual GroupNormalization HammingWindow HannWindow HardSigmoid HardSwish Identity ImageScaler "
 "InstanceNormalization IsInf IsNaN LRN LeakyRelu Less LessOrEqual Log LogSoftmax LpNormalization MatMul Max Mean "
 "MeanVarianceNormalization Min Mish Mod Mul Neg NonMaxSuppression NonZero Not Or PRelu Pad ParametricSoftplus Pow "
 "RMSNormalization Range Reciprocal Relu Reshape ReverseSequence RoiAlign Round ScaledTanh Scan Scatter "
 "ScatterElements Selu Shape Shrink Sigmoid Sign Sin Sinh Size Slice Softmax Softplus Softsign SpaceToDepth Split "
 "Sqrt Sub Sum Swish Tan Tanh ThresholdedRelu Tile Transpose Trilu Upsample Where Xor"},
{"openvino", Support::no, "",
 "Bernoulli Col2Im DeformConv Det ImageDecoder LpPool MaxUnpool MelWeightMatrix Optional OptionalGetElement "
 "OptionalHasElement RegexFullMatch SequenceErase SequenceLength SequenceMap StringConcat StringNormalizer "
 "StringSplit TfIdfVectorizer com.microsoft.AttnLSTM com.microsoft.BeamSearch com.microsoft.BiasDropout "
 "com.microsoft.BiasSoftmax com.microsoft.BiasSplitGelu com.microsoft.BifurcationDetector "
 "com.microsoft.BitmaskBiasDropout com.microsoft.BitmaskDropout com.microsoft.CDist com.microsoft.ComplexMul "
 "com.microsoft.ComplexMulConj com.microsoft.ConvTransposeWithDynamicPads com.microsoft.CropAndResize "
 "com.microsoft.DecoderAttention com.microsoft.DecoderMaskedMultiHeadAttention "
 "com.microsoft.DecoderMaskedSelfAttention com.microsoft.DequantizeBFP com.microsoft.DequantizeWithOrder "
 "com.microsoft.DynamicQuantizeLSTM com.microsoft.DynamicTimeWarping com.microsoft.EPContext "
 "com.microsoft.ExpandDims com.microsoft.FusedMatMulActivation com.microsoft.GatedRelativePositionBias "
 "com.microsoft.GemmFastGelu com.microsoft.GemmFloat8 com.microsoft.GemmaRotaryEmbedding com.microsoft.GreedySearch "
 "com.microsoft.GridSample com.microsoft.Inverse com.microsoft.Irfft com.microsoft.LongformerAttention "
 "com.microsoft.MatMulBnb4 com.microsoft.MatMulFpQ4 com.microsoft.MatMulInteger16 com.microsoft.MaxpoolWithMask "
 "com.microsoft.MoE com.microsoft.MulInteger com.microsoft.MultiHeadAttention com.microsoft.MurmurHash3 "
 "com.microsoft.NGramRepeatBlock com.microsoft.NhwcConv com.microsoft.NhwcFusedConv com.microsoft.NhwcMaxPool "
 "com.microsoft.PackedAttention com.microsoft.PackedMultiHeadAttention com.microsoft.QAttention com.microsoft.QGemm "
 "com.microsoft.QLinearConv com.microsoft.QLinearGlobalAveragePool com.microsoft.QMoE "
 "com.microsoft.QOrderedAttention com.microsoft.QOrderedGelu com.microsoft.QOrderedLayerNormalization "
 "com.microsoft.QOrderedLongformerAttention com.microsoft.QOrderedMatMul com.microsoft.QuantizeBFP "
 "com.microsoft.QuantizeWithOrder com.microsoft.ReduceSumInteger com.microsoft.RelativePositionBias "
 "com.microsoft.RemovePadding com.microsoft.RestorePadding com.microsoft.Rfft com.microsoft.SampleOp "
 "com.microsoft.Sampling com.microsoft.SkipGroupNorm com.microsoft.Snpe com.microsoft.SparseAttention "
 "com.microsoft.SparseToDenseMatMul com.microsoft.Tokenizer com.microsoft.TorchEmbedding "
 "com.microsoft.TransposeMatMul com.microsoft.UnfoldTensor com.microsoft.Unique com.microsoft.WhisperBeamSearch "
 "com.microsoft.WordConvEmbedding"},
{"openvino", Support::partial, "11+", "ConcatFromSequence SequenceAt SequenceConstruct SequenceEmpty SequenceInsert"},
{"openvino", Support::yes, "1+",
 "ATen Abs Add Affine And ArgMax ArgMin AveragePool BatchNormalization Cast Ceil Clip Concat Constant ConstantFill "
 "Conv ConvTranspose Crop DepthToSpace Div Dropout Elu Equal Exp Flatten Floor GRU Gather Gemm GlobalAveragePool "
 "GlobalLpPool GlobalMaxPool Greater HardSigmoid Hardmax Identity If ImageScaler InstanceNormalization IsFinite LRN "
 "LSTM LeakyRelu Less Log LogSoftmax Loop LpNormalization MatMul Max MaxPool MaxRoiPool Mean "
 "MeanVarianceNormalization Min Mul Neg Not Or PRelu Pad Pow RNN RandomNormal RandomNormalLike RandomUniform "
 "RandomUniformLike Reciprocal ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin "
 "ReduceProd ReduceSum ReduceSumSquare Relu Reshape Selu Shape Sigmoid SimplifiedLayerNormalization Size Slice "
 "Softmax Softplus Softsign SpaceToDepth Split Sqrt Squeeze Sub Sum Tanh Tile TopK Transpose Unsqueeze Upsample Xor "
 "com.microsoft.Attention com.microsoft.BiasAdd com.microsoft.BiasGelu com.microsoft.DequantizeLinear "
 "com.microsoft.DynamicQuantizeMatMul com.microsoft.EmbedLayerNormalization com.microsoft.FastGelu "
 "com.microsoft.FusedConv com.microsoft.FusedGemm com.microsoft.FusedMatMul com.microsoft.GatherND "
 "com.microsoft.Gelu com.microsoft.GroupNorm com.microsoft.GroupQueryAttention com.microsoft.MatMulIntegerToFloat "
 "com.microsoft.MatMulNBits com.microsoft.Pad com.microsoft.QLinearAdd com.microsoft.QLinearAveragePool "
 "com.microsoft.QLinearConcat com.microsoft.QLinearLeakyRelu com.microsoft.QLinearMul "
 "com.microsoft.QLinearReduceMean com.microsoft.QLinearSigmoid com.microsoft.QLinearSoftmax "
 "com.microsoft.QLinearWhere com.microsoft.QuantizeLinear com.microsoft.QuickGelu com.microsoft.Range "
 "com.microsoft.RotaryEmbedding com.microsoft.SimplifiedLayerNormalization com.microsoft.SkipLayerNormalization "
 "com.microsoft.SkipSimplifiedLayerNormalization com.microsoft.Trilu mmdeploy.MMCVRoIAlignRotated "
 "mmdeploy.NMSRotated org.openvinotoolkit.DeformableConv2D org.openvinotoolkit.DetectionOutput "
 "org.openvinotoolkit.ExperimentalDetectronDetectionOutput "
 "org.openvinotoolkit.ExperimentalDetectronGenerateProposalsSingleImage "
 "org.openvinotoolkit.ExperimentalDetectronGroupNorm org.openvinotoolkit.ExperimentalDetectronPriorGridGenerator "
 "org.openvinotoolkit.ExperimentalDetectronROIFeatureExtractor org.openvinotoolkit.ExperimentalDetectronTopKROIs "
 "org.openvinotoolkit.FakeQuantize org.openvinotoolkit.GenerateProposals org.openvinotoolkit.GroupNorm "
 "org.openvinotoolkit.Normalize org.openvinotoolkit.PriorBox org.openvinotoolkit.PriorBoxClustered "
 "org.openvinotoolkit.Swish org.pytorch.aten.adaptive_avg_pool2d"},
{"openvino", Support::yes, "10+",
 "ConvInteger DequantizeLinear IsInf MatMulInteger Mod NonMaxSuppression QLinearConv QLinearMatMul QuantizeLinear "
 "Resize ReverseSequence RoiAlign ThresholdedRelu"},
{"openvino", Support::yes, "11+",
 "BitShift CumSum DynamicQuantizeLinear GatherElements GatherND Range Round ScatterElements ScatterND "
 "SplitToSequence Unique"},
{"openvino", Support::yes, "12+",
 "Celu Einsum GreaterOrEqual LessOrEqual NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss"},
{"openvino", Support::yes, "14+", "HardSwish Trilu"},
{"openvino", Support::yes, "15+", "CastLike"},
{"openvino", Support::yes, "16+", "GridSample"},
{"openvino", Support::yes, "17+", "BlackmanWindow DFT HammingWindow HannWindow LayerNormalization STFT"},
{"openvino", Support::yes, "18+", "BitwiseAnd BitwiseNot BitwiseOr BitwiseXor CenterCropPad GroupNormalization Mish"},
{"openvino", Support::yes, "20+", "AffineGrid Gelu"},
{"openvino", Support::yes, "23+", "Attention"},
{"openvino", Support::yes, "7+", "Acos Asin Atan Cos Multinomial Sin Tan"},
{"openvino", Support::yes, "8+", "Expand Scan"},
{"openvino", Support::yes, "9+",
 "Acosh Asinh Atanh Compress ConstantOfShape Cosh Erf EyeLike IsNaN NonZero OneHot Scatter Shrink Sign Sinh Where"},
{"rknn", Support::no, "",
 "Abs Acos Acosh Asin Asinh Atan Atanh Bernoulli BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor BlackmanWindow "
 "CastLike Ceil Celu CenterCropPad Col2Im Compress ConcatFromSequence ConvInteger Cosh CumSum DFT DeformConv Det "
 "DynamicQuantizeLinear Einsum GatherND GlobalLpPool GridSample GroupNormalization HammingWindow HannWindow Hardmax "
 "IsInf IsNaN Loop LpPool MatMulInteger Mean MelWeightMatrix Multinomial Neg NegativeLogLikelihoodLoss "
 "NonMaxSuppression NonZero Not OneHot Optional OptionalGetElement OptionalHasElement Or QLinearConv QLinearMatMul "
 "RNN RandomNormal RandomNormalLike RandomUniform RandomUniformLike Range Reciprocal ReduceL1 ReduceL2 ReduceLogSum "
 "ReduceLogSumExp ReduceProd ReduceSumSquare Round STFT Scan ScatterElements Selu SequenceAt SequenceConstruct "
 "SequenceEmpty SequenceErase SequenceInsert SequenceLength SequenceMap Shrink Sign Sinh SoftmaxCrossEntropyLoss "
 "Softsign SplitToSequence StringNormalizer Sum Tan TfIdfVectorizer ThresholdedRelu TopK Trilu Unique Xor"},
{"rknn", Support::partial, "", "EyeLike GRU If LogSoftmax Resize RoiAlign Slice Softmax Tile"},
{"rknn", Support::yes, "",
 "Add And ArgMax ArgMin AveragePool BatchNormalization Cast Clip Concat Constant ConstantOfShape Conv ConvTranspose "
 "Cos DepthToSpace DequantizeLinear Div Dropout Elu Equal Erf Exp Expand Flatten Floor Gather GatherElements Gemm "
 "GlobalAveragePool GlobalMaxPool Greater GreaterOrEqual HardSigmoid HardSwish Identity InstanceNormalization LRN "
 "LSTM LayerNormalization LeakyRelu Less LessOrEqual Log LpNormalization MatMul Max MaxPool MaxRoiPool MaxUnpool "
 "MeanVarianceNormalization Min Mish Mod Mul PRelu Pad Pow QuantizeLinear ReduceMax ReduceMean ReduceMin ReduceSum "
 "Relu Reshape ReverseSequence ScatterND Shape Sigmoid Sin Size Softplus SpaceToDepth Split Sqrt Squeeze Sub Tanh "
 "Transpose Unsqueeze Where"},
{"ort-webgpu", Support::partial, "1+", "Conv com.microsoft.Attention com.microsoft.MultiHeadAttention"},
{"ort-webgpu", Support::partial, "10+", "Resize"},
{"ort-webgpu", Support::yes, "", "Constant"},
{"ort-webgpu", Support::yes, "1+",
 "ArgMax ArgMin Concat ConvTranspose Flatten Gather GlobalAveragePool GlobalMaxPool If LayerNormalization MatMul "
 "MaxPool MemcpyFromHost MemcpyToHost Not ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean "
 "ReduceMin ReduceProd ReduceSum ReduceSumSquare Shape SimplifiedLayerNormalization Slice Softmax Split Squeeze "
 "Transpose Unsqueeze com.microsoft.BiasAdd com.microsoft.BiasSplitGelu com.microsoft.FastGelu "
 "com.microsoft.FusedConv com.microsoft.GatherBlockQuantized com.microsoft.Gelu com.microsoft.GroupQueryAttention "
 "com.microsoft.MatMulNBits com.microsoft.QuickGelu com.microsoft.RotaryEmbedding "
 "com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization"},
{"ort-webgpu", Support::yes, "10+", "DequantizeLinear ThresholdedRelu"},
{"ort-webgpu", Support::yes, "11+", "CumSum DepthToSpace GatherElements GatherND Range ScatterND"},
{"ort-webgpu", Support::yes, "12+", "Einsum GreaterOrEqual LessOrEqual"},
{"ort-webgpu", Support::yes, "14+", "HardSwish"},
{"ort-webgpu", Support::yes, "16-19", "GridSample"},
{"ort-webgpu", Support::yes, "17+", "DFT"},
{"ort-webgpu", Support::yes, "2+", "Pad"},
{"ort-webgpu", Support::yes, "20+", "Gelu"},
{"ort-webgpu", Support::yes, "5+", "Reshape"},
{"ort-webgpu", Support::yes, "6+",
 "Abs Cast Ceil Clip Elu Exp Floor HardSigmoid InstanceNormalization LeakyRelu Log Neg Reciprocal Relu Sigmoid Sqrt "
 "Tanh Tile"},
{"ort-webgpu", Support::yes, "7+",
 "Acos Add Asin Atan AveragePool BatchNormalization Cos Div Equal Gemm Greater Less Mul Pow Sin Sub Tan"},
{"ort-webgpu", Support::yes, "8+", "Expand"},
{"ort-webgpu", Support::yes, "9+", "Acosh Asinh Atanh Cosh Erf Sinh Where"},
{"ort-webnn", Support::partial, "1+",
 "com.microsoft.GatherBlockQuantized com.microsoft.GroupQueryAttention com.microsoft.MatMulNBits "
 "com.microsoft.MultiHeadAttention"},
{"ort-webnn", Support::partial, "10+", "ConvInteger"},
{"ort-webnn", Support::partial, "11+", "CumSum GatherND Resize ScatterElements ScatterND"},
{"ort-webnn", Support::partial, "14+", "Trilu"},
{"ort-webnn", Support::partial, "7+",
 "AveragePool BatchNormalization Conv ConvTranspose Dropout GRU GlobalAveragePool GlobalLpPool GlobalMaxPool LSTM "
 "LpPool MaxPool Pad ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
 "ReduceSum ReduceSumSquare Reshape Slice Split Squeeze Tile"},
{"ort-webnn", Support::partial, "8+", "Expand"},
{"ort-webnn", Support::yes, "", "Constant"},
{"ort-webnn", Support::yes, "1+",
 "SimplifiedLayerNormalization com.microsoft.GroupNorm com.microsoft.RotaryEmbedding com.microsoft.SkipGroupNorm "
 "com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization"},
{"ort-webnn", Support::yes, "10+", "DequantizeLinear IsInf MatMulInteger QuantizeLinear"},
{"ort-webnn", Support::yes, "11+", "DynamicQuantizeLinear GatherElements Round"},
{"ort-webnn", Support::yes, "12+", "Einsum GreaterOrEqual LessOrEqual"},
{"ort-webnn", Support::yes, "14+", "HardSwish"},
{"ort-webnn", Support::yes, "18+", "GroupNormalization"},
{"ort-webnn", Support::yes, "20+", "Gelu"},
{"ort-webnn", Support::yes, "23+", "RotaryEmbedding"},
{"ort-webnn", Support::yes, "7+",
 "Abs Add And ArgMax ArgMin Cast Ceil Clip Concat Cos DepthToSpace Div Elu Equal Erf Exp Flatten Floor Gather Gemm "
 "Greater HardSigmoid Identity InstanceNormalization LRN LayerNormalization LeakyRelu Less Log LpNormalization "
 "MatMul Max Min Mul Neg Not Or PRelu Pow Reciprocal Relu Shape Sigmoid Sin Softmax Softplus Softsign Sqrt Sub Tan "
 "Tanh Transpose Unsqueeze Where Xor"},
{"ort-webnn", Support::yes, "9+", "IsNaN Sign"},
{"ort-webgl", Support::no, "",
 "Acosh AffineGrid ArgMax ArgMin Asinh Atanh Attention Bernoulli BitCast BitShift BitwiseAnd BitwiseNot BitwiseOr "
 "BitwiseXor BlackmanWindow CastLike CausalConvWithState Celu CenterCropPad Col2Im Compress ConcatFromSequence "
 "ConstantOfShape ConvInteger Cosh CumProd CumSum DFT DeformConv DequantizeLinear Det DynamicQuantizeLinear Einsum "
 "Erf Expand EyeLike GRU GatherElements GatherND Gelu GlobalLpPool GreaterOrEqual GridSample GroupNormalization "
 "HammingWindow HannWindow HardSigmoid HardSwish Hardmax If ImageDecoder IsInf IsNaN LSTM LayerNormalization "
 "LessOrEqual LinearAttention LogSoftmax Loop LpNormalization LpPool MatMulInteger Max MaxRoiPool MaxUnpool Mean "
 "MeanVarianceNormalization MelWeightMatrix Min Mish Mod Multinomial NegativeLogLikelihoodLoss NonMaxSuppression "
 "NonZero OneHot Optional OptionalGetElement OptionalHasElement QLinearConv QLinearMatMul QuantizeLinear "
 "RMSNormalization RNN RandomNormal RandomNormalLike RandomUniform RandomUniformLike Range Reciprocal ReduceL1 "
 "ReduceL2 ReduceLogSumExp RegexFullMatch ReverseSequence RoiAlign RotaryEmbedding Round STFT Scan Scatter "
 "ScatterElements ScatterND Selu SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert "
 "SequenceLength SequenceMap Shrink Sign Sinh Size SoftmaxCrossEntropyLoss Softplus Softsign SpaceToDepth "
 "SplitToSequence StringConcat StringNormalizer StringSplit Swish TensorScatter TfIdfVectorizer ThresholdedRelu TopK"
 " Trilu Unique Where"},
{"ort-webgl", Support::yes, "", "Constant"},
{"ort-webgl", Support::yes, "1+",
 "Conv ConvTranspose DepthToSpace Flatten Gather GlobalAveragePool GlobalMaxPool Identity LRN MatMul MaxPool Not "
 "ReduceLogSum ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare Shape Slice Softmax Squeeze Transpose "
 "Unsqueeze"},
{"ort-webgl", Support::yes, "1-12", "ReduceSum"},
{"ort-webgl", Support::yes, "10+", "Resize"},
{"ort-webgl", Support::yes, "2+", "Pad"},
{"ort-webgl", Support::yes, "2-12", "Split"},
{"ort-webgl", Support::yes, "4+", "Concat"},
{"ort-webgl", Support::yes, "5+", "Reshape"},
{"ort-webgl", Support::yes, "6+",
 "Abs Cast Ceil Clip Elu Exp Floor InstanceNormalization LeakyRelu Log Neg Relu Sigmoid Sqrt Sum Tanh Tile"},
{"ort-webgl", Support::yes, "7+",
 "Acos Add And Asin Atan AveragePool BatchNormalization Cos Div Dropout Equal Gemm Greater Less Mul Or PRelu Pow Sin"
 " Sub Tan Xor"},
{"ort-webgl", Support::yes, "7-9", "Upsample"},
}};
