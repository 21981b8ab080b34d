#pragma once

#include <onnxlens/schema/element_type.hpp>
#include <onnxlens/wire/message.hpp>
#include <onnxlens/wire/reader.hpp>

// The fields of onnx-ml.proto (onnx 1.22, IR version 13), one namespace for each message. A repeated
// number has its unpacked tag here; `wire::packed` gives the other.
namespace onnxlens::schema::onnx::proto {

using wire::fixed32_tag;
using wire::fixed64_tag;
using wire::length_tag;
using wire::Tag;
using wire::varint_tag;

namespace entry {  // StringStringEntryProto
inline constexpr Tag key = length_tag(1);
inline constexpr Tag value = length_tag(2);
extern const wire::MessageType message;
}  // namespace entry

namespace opset {  // OperatorSetIdProto
inline constexpr Tag domain = length_tag(1);
inline constexpr Tag version = varint_tag(2);
extern const wire::MessageType message;
}  // namespace opset

namespace dimension {  // TensorShapeProto.Dimension
inline constexpr Tag dim_value = varint_tag(1);
inline constexpr Tag dim_param = length_tag(2);
inline constexpr Tag denotation = length_tag(3);
extern const wire::MessageType message;
}  // namespace dimension

namespace shape {  // TensorShapeProto
inline constexpr Tag dim = length_tag(1);
extern const wire::MessageType message;
}  // namespace shape

namespace tensor_type {  // TypeProto.Tensor and TypeProto.SparseTensor
inline constexpr Tag elem_type = varint_tag(1);
inline constexpr Tag shape = length_tag(2);
extern const wire::MessageType message;
}  // namespace tensor_type

namespace holder_type {  // TypeProto.Sequence and TypeProto.Optional
inline constexpr Tag elem_type = length_tag(1);
extern const wire::MessageType message;
}  // namespace holder_type

namespace map_type {  // TypeProto.Map
inline constexpr Tag key_type = varint_tag(1);
inline constexpr Tag value_type = length_tag(2);
extern const wire::MessageType message;
}  // namespace map_type

namespace opaque_type {  // TypeProto.Opaque
inline constexpr Tag domain = length_tag(1);
inline constexpr Tag name = length_tag(2);
extern const wire::MessageType message;
}  // namespace opaque_type

namespace type {  // TypeProto
inline constexpr Tag tensor_type = length_tag(1);
inline constexpr Tag sequence_type = length_tag(4);
inline constexpr Tag map_type = length_tag(5);
inline constexpr Tag denotation = length_tag(6);
inline constexpr Tag opaque_type = length_tag(7);
inline constexpr Tag sparse_tensor_type = length_tag(8);
inline constexpr Tag optional_type = length_tag(9);
extern const wire::MessageType message;
}  // namespace type

namespace value_info {  // ValueInfoProto
inline constexpr Tag name = length_tag(1);
inline constexpr Tag type = length_tag(2);
inline constexpr Tag doc_string = length_tag(3);
inline constexpr Tag metadata_props = length_tag(4);
extern const wire::MessageType message;
}  // namespace value_info

namespace segment {  // TensorProto.Segment
inline constexpr Tag begin = varint_tag(1);
inline constexpr Tag end = varint_tag(2);
extern const wire::MessageType message;
}  // namespace segment

namespace tensor {  // TensorProto
inline constexpr Tag dims = varint_tag(1);
inline constexpr Tag data_type = varint_tag(2);
inline constexpr Tag segment = length_tag(3);
inline constexpr Tag float_data = fixed32_tag(4);
inline constexpr Tag int32_data = varint_tag(5);
inline constexpr Tag string_data = length_tag(6);
inline constexpr Tag int64_data = varint_tag(7);
inline constexpr Tag name = length_tag(8);
inline constexpr Tag raw_data = length_tag(9);
inline constexpr Tag double_data = fixed64_tag(10);
inline constexpr Tag uint64_data = varint_tag(11);
inline constexpr Tag doc_string = length_tag(12);
inline constexpr Tag external_data = length_tag(13);
inline constexpr Tag data_location = varint_tag(14);
inline constexpr Tag metadata_props = length_tag(16);
extern const wire::MessageType message;
/// The field that holds elements of this type when `raw_data` does not.
Tag typed_field(ElementType type);
}  // namespace tensor

namespace sparse_tensor {  // SparseTensorProto
inline constexpr Tag values = length_tag(1);
inline constexpr Tag indices = length_tag(2);
inline constexpr Tag dims = varint_tag(3);
extern const wire::MessageType message;
}  // namespace sparse_tensor

namespace attribute {  // AttributeProto
inline constexpr Tag name = length_tag(1);
inline constexpr Tag f = fixed32_tag(2);
inline constexpr Tag i = varint_tag(3);
inline constexpr Tag s = length_tag(4);
inline constexpr Tag t = length_tag(5);
inline constexpr Tag g = length_tag(6);
inline constexpr Tag floats = fixed32_tag(7);
inline constexpr Tag ints = varint_tag(8);
inline constexpr Tag strings = length_tag(9);
inline constexpr Tag tensors = length_tag(10);
inline constexpr Tag graphs = length_tag(11);
inline constexpr Tag doc_string = length_tag(13);
inline constexpr Tag tp = length_tag(14);
inline constexpr Tag type_protos = length_tag(15);
inline constexpr Tag type = varint_tag(20);
inline constexpr Tag ref_attr_name = length_tag(21);
inline constexpr Tag sparse_tensor = length_tag(22);
inline constexpr Tag sparse_tensors = length_tag(23);
extern const wire::MessageType message;
}  // namespace attribute

namespace device_group {  // IntIntListEntryProto
inline constexpr Tag key = varint_tag(1);
inline constexpr Tag value = varint_tag(2);
extern const wire::MessageType message;
}  // namespace device_group

namespace simple_sharding {  // SimpleShardedDimProto
inline constexpr Tag dim_value = varint_tag(1);
inline constexpr Tag dim_param = length_tag(2);
inline constexpr Tag num_shards = varint_tag(3);
extern const wire::MessageType message;
}  // namespace simple_sharding

namespace sharded_dim {  // ShardedDimProto
inline constexpr Tag axis = varint_tag(1);
inline constexpr Tag simple_sharding = length_tag(2);
extern const wire::MessageType message;
}  // namespace sharded_dim

namespace sharding {  // ShardingSpecProto
inline constexpr Tag tensor_name = length_tag(1);
inline constexpr Tag device = varint_tag(2);
inline constexpr Tag index_to_device_group_map = length_tag(3);
inline constexpr Tag sharded_dim = length_tag(4);
extern const wire::MessageType message;
}  // namespace sharding

namespace node_configuration {  // NodeDeviceConfigurationProto
inline constexpr Tag configuration_id = length_tag(1);
inline constexpr Tag sharding_spec = length_tag(2);
inline constexpr Tag pipeline_stage = varint_tag(3);
extern const wire::MessageType message;
}  // namespace node_configuration

namespace node {  // NodeProto
inline constexpr Tag input = length_tag(1);
inline constexpr Tag output = length_tag(2);
inline constexpr Tag name = length_tag(3);
inline constexpr Tag op_type = length_tag(4);
inline constexpr Tag attribute = length_tag(5);
inline constexpr Tag doc_string = length_tag(6);
inline constexpr Tag domain = length_tag(7);
inline constexpr Tag overload = length_tag(8);
inline constexpr Tag metadata_props = length_tag(9);
inline constexpr Tag device_configurations = length_tag(10);
extern const wire::MessageType message;
}  // namespace node

namespace annotation {  // TensorAnnotation
inline constexpr Tag tensor_name = length_tag(1);
inline constexpr Tag quant_parameter_tensor_names = length_tag(2);
extern const wire::MessageType message;
}  // namespace annotation

namespace graph {  // GraphProto
inline constexpr Tag node = length_tag(1);
inline constexpr Tag name = length_tag(2);
inline constexpr Tag initializer = length_tag(5);
inline constexpr Tag doc_string = length_tag(10);
inline constexpr Tag input = length_tag(11);
inline constexpr Tag output = length_tag(12);
inline constexpr Tag value_info = length_tag(13);
inline constexpr Tag quantization_annotation = length_tag(14);
inline constexpr Tag sparse_initializer = length_tag(15);
inline constexpr Tag metadata_props = length_tag(16);
extern const wire::MessageType message;
}  // namespace graph

namespace function {  // FunctionProto
inline constexpr Tag name = length_tag(1);
inline constexpr Tag input = length_tag(4);
inline constexpr Tag output = length_tag(5);
inline constexpr Tag attribute = length_tag(6);
inline constexpr Tag node = length_tag(7);
inline constexpr Tag doc_string = length_tag(8);
inline constexpr Tag opset_import = length_tag(9);
inline constexpr Tag domain = length_tag(10);
inline constexpr Tag attribute_proto = length_tag(11);
inline constexpr Tag value_info = length_tag(12);
inline constexpr Tag overload = length_tag(13);
inline constexpr Tag metadata_props = length_tag(14);
extern const wire::MessageType message;
}  // namespace function

namespace training_info {  // TrainingInfoProto
inline constexpr Tag initialization = length_tag(1);
inline constexpr Tag algorithm = length_tag(2);
inline constexpr Tag initialization_binding = length_tag(3);
inline constexpr Tag update_binding = length_tag(4);
extern const wire::MessageType message;
}  // namespace training_info

namespace configuration {  // DeviceConfigurationProto
inline constexpr Tag name = length_tag(1);
inline constexpr Tag num_devices = varint_tag(2);
inline constexpr Tag device = length_tag(3);
extern const wire::MessageType message;
}  // namespace configuration

namespace model {  // ModelProto
inline constexpr Tag ir_version = varint_tag(1);
inline constexpr Tag producer_name = length_tag(2);
inline constexpr Tag producer_version = length_tag(3);
inline constexpr Tag domain = length_tag(4);
inline constexpr Tag model_version = varint_tag(5);
inline constexpr Tag doc_string = length_tag(6);
inline constexpr Tag graph = length_tag(7);
inline constexpr Tag opset_import = length_tag(8);
inline constexpr Tag metadata_props = length_tag(14);
inline constexpr Tag training_info = length_tag(20);
inline constexpr Tag functions = length_tag(25);
inline constexpr Tag configuration = length_tag(26);
extern const wire::MessageType message;
}  // namespace model

}  // namespace onnxlens::schema::onnx::proto
