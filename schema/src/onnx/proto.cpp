#include <array>
#include <onnxlens/schema/onnx_proto.hpp>

namespace onnxlens::schema::onnx::proto {
namespace {

using wire::FieldType;

constexpr bool single = false;
constexpr bool repeated = true;
constexpr bool bulk = true;

constexpr std::array entry_fields{
    FieldType{entry::key, "key"},
    FieldType{entry::value, "value"},
};
constexpr std::array opset_fields{
    FieldType{opset::domain, "domain"},
    FieldType{opset::version, "version"},
};
constexpr std::array dimension_fields{
    FieldType{dimension::dim_value, "dim_value"},
    FieldType{dimension::dim_param, "dim_param"},
    FieldType{dimension::denotation, "denotation"},
};
constexpr std::array shape_fields{
    FieldType{shape::dim, "dim", repeated, &dimension::message},
};
constexpr std::array tensor_type_fields{
    FieldType{tensor_type::elem_type, "elem_type"},
    FieldType{tensor_type::shape, "shape", single, &shape::message},
};
constexpr std::array holder_type_fields{
    FieldType{holder_type::elem_type, "elem_type", single, &type::message},
};
constexpr std::array map_type_fields{
    FieldType{map_type::key_type, "key_type"},
    FieldType{map_type::value_type, "value_type", single, &type::message},
};
constexpr std::array opaque_type_fields{
    FieldType{opaque_type::domain, "domain"},
    FieldType{opaque_type::name, "name"},
};
constexpr std::array type_fields{
    FieldType{type::tensor_type, "tensor_type", single, &tensor_type::message},
    FieldType{type::sequence_type, "sequence_type", single, &holder_type::message},
    FieldType{type::map_type, "map_type", single, &map_type::message},
    FieldType{type::denotation, "denotation"},
    FieldType{type::opaque_type, "opaque_type", single, &opaque_type::message},
    FieldType{type::sparse_tensor_type, "sparse_tensor_type", single, &tensor_type::message},
    FieldType{type::optional_type, "optional_type", single, &holder_type::message},
};
constexpr std::array value_info_fields{
    FieldType{value_info::name, "name"},
    FieldType{value_info::type, "type", single, &type::message},
    FieldType{value_info::doc_string, "doc_string"},
    FieldType{value_info::metadata_props, "metadata_props", repeated, &entry::message},
};
constexpr std::array segment_fields{
    FieldType{segment::begin, "begin"},
    FieldType{segment::end, "end"},
};
constexpr std::array tensor_fields{
    FieldType{tensor::dims, "dims", repeated},
    FieldType{tensor::data_type, "data_type"},
    FieldType{tensor::segment, "segment", single, &segment::message},
    FieldType{tensor::float_data, "float_data", repeated, nullptr, bulk},
    FieldType{tensor::int32_data, "int32_data", repeated, nullptr, bulk},
    FieldType{tensor::string_data, "string_data", repeated, nullptr, bulk},
    FieldType{tensor::int64_data, "int64_data", repeated, nullptr, bulk},
    FieldType{tensor::name, "name"},
    FieldType{tensor::raw_data, "raw_data", single, nullptr, bulk},
    FieldType{tensor::double_data, "double_data", repeated, nullptr, bulk},
    FieldType{tensor::uint64_data, "uint64_data", repeated, nullptr, bulk},
    FieldType{tensor::doc_string, "doc_string"},
    FieldType{tensor::external_data, "external_data", repeated, &entry::message},
    FieldType{tensor::data_location, "data_location"},
    FieldType{tensor::metadata_props, "metadata_props", repeated, &entry::message},
};
constexpr std::array sparse_tensor_fields{
    FieldType{sparse_tensor::values, "values", single, &tensor::message},
    // Whether a model is valid depends on these numbers.
    FieldType{.tag = sparse_tensor::indices, .name = "indices", .message = &tensor::message, .whole = true},
    FieldType{sparse_tensor::dims, "dims", repeated},
};
constexpr std::array attribute_fields{
    FieldType{attribute::name, "name"},
    FieldType{attribute::f, "f"},
    FieldType{attribute::i, "i"},
    FieldType{attribute::s, "s"},
    FieldType{attribute::t, "t", single, &tensor::message},
    FieldType{attribute::g, "g", single, &graph::message},
    FieldType{attribute::floats, "floats", repeated},
    FieldType{attribute::ints, "ints", repeated},
    FieldType{attribute::strings, "strings", repeated},
    FieldType{attribute::tensors, "tensors", repeated, &tensor::message},
    FieldType{attribute::graphs, "graphs", repeated, &graph::message},
    FieldType{attribute::doc_string, "doc_string"},
    FieldType{attribute::tp, "tp", single, &type::message},
    FieldType{attribute::type_protos, "type_protos", repeated, &type::message},
    FieldType{attribute::type, "type"},
    FieldType{attribute::ref_attr_name, "ref_attr_name"},
    FieldType{attribute::sparse_tensor, "sparse_tensor", single, &sparse_tensor::message},
    FieldType{attribute::sparse_tensors, "sparse_tensors", repeated, &sparse_tensor::message},
};
constexpr std::array device_group_fields{
    FieldType{device_group::key, "key"},
    FieldType{device_group::value, "value", repeated},
};
constexpr std::array simple_sharding_fields{
    FieldType{simple_sharding::dim_value, "dim_value"},
    FieldType{simple_sharding::dim_param, "dim_param"},
    FieldType{simple_sharding::num_shards, "num_shards"},
};
constexpr std::array sharded_dim_fields{
    FieldType{sharded_dim::axis, "axis"},
    FieldType{sharded_dim::simple_sharding, "simple_sharding", repeated, &simple_sharding::message},
};
constexpr std::array sharding_fields{
    FieldType{sharding::tensor_name, "tensor_name"},
    FieldType{sharding::device, "device", repeated},
    FieldType{sharding::index_to_device_group_map, "index_to_device_group_map", repeated, &device_group::message},
    FieldType{sharding::sharded_dim, "sharded_dim", repeated, &sharded_dim::message},
};
constexpr std::array node_configuration_fields{
    FieldType{node_configuration::configuration_id, "configuration_id"},
    FieldType{node_configuration::sharding_spec, "sharding_spec", repeated, &sharding::message},
    FieldType{node_configuration::pipeline_stage, "pipeline_stage"},
};
constexpr std::array node_fields{
    FieldType{node::input, "input", repeated},
    FieldType{node::output, "output", repeated},
    FieldType{node::name, "name"},
    FieldType{node::op_type, "op_type"},
    FieldType{node::attribute, "attribute", repeated, &attribute::message},
    FieldType{node::doc_string, "doc_string"},
    FieldType{node::domain, "domain"},
    FieldType{node::overload, "overload"},
    FieldType{node::metadata_props, "metadata_props", repeated, &entry::message},
    FieldType{node::device_configurations, "device_configurations", repeated, &node_configuration::message},
};
constexpr std::array annotation_fields{
    FieldType{annotation::tensor_name, "tensor_name"},
    FieldType{annotation::quant_parameter_tensor_names, "quant_parameter_tensor_names", repeated, &entry::message},
};
constexpr std::array graph_fields{
    FieldType{graph::node, "node", repeated, &node::message},
    FieldType{graph::name, "name"},
    FieldType{graph::initializer, "initializer", repeated, &tensor::message},
    FieldType{graph::doc_string, "doc_string"},
    FieldType{graph::input, "input", repeated, &value_info::message},
    FieldType{graph::output, "output", repeated, &value_info::message},
    FieldType{graph::value_info, "value_info", repeated, &value_info::message},
    FieldType{graph::quantization_annotation, "quantization_annotation", repeated, &annotation::message},
    FieldType{graph::sparse_initializer, "sparse_initializer", repeated, &sparse_tensor::message},
    FieldType{graph::metadata_props, "metadata_props", repeated, &entry::message},
};
constexpr std::array function_fields{
    FieldType{function::name, "name"},
    FieldType{function::input, "input", repeated},
    FieldType{function::output, "output", repeated},
    FieldType{function::attribute, "attribute", repeated},
    FieldType{function::node, "node", repeated, &node::message},
    FieldType{function::doc_string, "doc_string"},
    FieldType{function::opset_import, "opset_import", repeated, &opset::message},
    FieldType{function::domain, "domain"},
    FieldType{function::attribute_proto, "attribute_proto", repeated, &attribute::message},
    FieldType{function::value_info, "value_info", repeated, &value_info::message},
    FieldType{function::overload, "overload"},
    FieldType{function::metadata_props, "metadata_props", repeated, &entry::message},
};
constexpr std::array training_info_fields{
    FieldType{training_info::initialization, "initialization", single, &graph::message},
    FieldType{training_info::algorithm, "algorithm", single, &graph::message},
    FieldType{training_info::initialization_binding, "initialization_binding", repeated, &entry::message},
    FieldType{training_info::update_binding, "update_binding", repeated, &entry::message},
};
constexpr std::array configuration_fields{
    FieldType{configuration::name, "name"},
    FieldType{configuration::num_devices, "num_devices"},
    FieldType{configuration::device, "device", repeated},
};
constexpr std::array model_fields{
    FieldType{model::ir_version, "ir_version"},
    FieldType{model::producer_name, "producer_name"},
    FieldType{model::producer_version, "producer_version"},
    FieldType{model::domain, "domain"},
    FieldType{model::model_version, "model_version"},
    FieldType{model::doc_string, "doc_string"},
    FieldType{model::graph, "graph", single, &graph::message},
    FieldType{model::opset_import, "opset_import", repeated, &opset::message},
    FieldType{model::metadata_props, "metadata_props", repeated, &entry::message},
    FieldType{model::training_info, "training_info", repeated, &training_info::message},
    FieldType{model::functions, "functions", repeated, &function::message},
    FieldType{model::configuration, "configuration", repeated, &configuration::message},
};

}  // namespace

constinit const wire::MessageType entry::message{entry_fields};
constinit const wire::MessageType opset::message{opset_fields};
constinit const wire::MessageType dimension::message{dimension_fields};
constinit const wire::MessageType shape::message{shape_fields};
constinit const wire::MessageType tensor_type::message{tensor_type_fields};
constinit const wire::MessageType holder_type::message{holder_type_fields};
constinit const wire::MessageType map_type::message{map_type_fields};
constinit const wire::MessageType opaque_type::message{opaque_type_fields};
constinit const wire::MessageType type::message{type_fields};
constinit const wire::MessageType value_info::message{value_info_fields};
constinit const wire::MessageType segment::message{segment_fields};
constinit const wire::MessageType tensor::message{tensor_fields};
constinit const wire::MessageType sparse_tensor::message{sparse_tensor_fields};
constinit const wire::MessageType attribute::message{attribute_fields};
constinit const wire::MessageType device_group::message{device_group_fields};
constinit const wire::MessageType simple_sharding::message{simple_sharding_fields};
constinit const wire::MessageType sharded_dim::message{sharded_dim_fields};
constinit const wire::MessageType sharding::message{sharding_fields};
constinit const wire::MessageType node_configuration::message{node_configuration_fields};
constinit const wire::MessageType node::message{node_fields};
constinit const wire::MessageType annotation::message{annotation_fields};
constinit const wire::MessageType graph::message{graph_fields};
constinit const wire::MessageType function::message{function_fields};
constinit const wire::MessageType training_info::message{training_info_fields};
constinit const wire::MessageType configuration::message{configuration_fields};
constinit const wire::MessageType model::message{model_fields};

}  // namespace onnxlens::schema::onnx::proto
