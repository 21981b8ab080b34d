#include <onnxlens/edit/builder.hpp>
#include <onnxlens/schema/attribute.hpp>
#include <onnxlens/schema/onnx_proto.hpp>
#include <onnxlens/wire/file.hpp>
#include <span>
#include <utility>

namespace onnxlens::edit {
namespace {

namespace proto = schema::onnx::proto;
using schema::AttributeKind;
using wire::Writer;

Writer& add_texts(Writer& message, wire::Tag tag, const Names& texts) {
  for (const std::string& text : texts) message.text(tag, text);
  return message;
}

Writer& add_integers(Writer& message, wire::Tag tag, const Integers& values) {
  for (const std::int64_t value : values) message.integer(tag, value);
  return message;
}

Writer entry(std::string_view key, std::string_view value) {
  return Writer{}.text(proto::entry::key, key).text(proto::entry::value, value);
}

Writer element_of(ElementType type) {
  return Writer{}.integer(proto::tensor_type::elem_type, static_cast<std::int64_t>(type));
}

Writer tensor_head(ElementType type, const Integers& dims) {
  Writer message;
  return add_integers(message, proto::tensor::dims, dims)
      .integer(proto::tensor::data_type, static_cast<std::int64_t>(type));
}

Writer named(std::string_view name, const TensorSpec& tensor) {
  return Writer{}.text(proto::tensor::name, name).raw(tensor.message.encoded());
}

Writer attribute_head(std::string_view name, AttributeKind kind) {
  return Writer{}.text(proto::attribute::name, name).integer(proto::attribute::type, static_cast<std::int64_t>(kind));
}

Writer declaration(std::string_view name, const TypeSpec& type) {
  return Writer{}.text(proto::value_info::name, name).message(proto::value_info::type, type.message);
}

Writer encode(const NodeSpec& node) {
  Writer message;
  add_texts(message, proto::node::input, node.inputs);
  add_texts(message, proto::node::output, node.outputs);
  if (!node.name.empty()) message.text(proto::node::name, node.name);
  message.text(proto::node::op_type, node.op);
  for (const AttributeSpec& attribute : node.attributes) message.message(proto::node::attribute, attribute.message);
  if (!node.domain.empty()) message.text(proto::node::domain, node.domain);
  return message;
}

}  // namespace

TypeSpec tensor_type(ElementType type, const Dims& dims) {
  Writer shape;
  for (const Dim& dim : dims) {
    Writer dimension;
    if (const auto* size = std::get_if<std::int64_t>(&dim)) dimension.integer(proto::dimension::dim_value, *size);
    if (const auto* name = std::get_if<std::string>(&dim)) dimension.text(proto::dimension::dim_param, *name);
    shape.message(proto::shape::dim, dimension);
  }
  return {Writer{}.message(proto::type::tensor_type, element_of(type).message(proto::tensor_type::shape, shape))};
}

TypeSpec unranked_tensor_type(ElementType type) {
  return {Writer{}.message(proto::type::tensor_type, element_of(type))};
}

TypeSpec sequence_type(const TypeSpec& element) {
  return {
      Writer{}.message(proto::type::sequence_type, Writer{}.message(proto::holder_type::elem_type, element.message))};
}

TypeSpec optional_type(const TypeSpec& element) {
  return {
      Writer{}.message(proto::type::optional_type, Writer{}.message(proto::holder_type::elem_type, element.message))};
}

TypeSpec map_type(ElementType key, const TypeSpec& value) {
  Writer map;
  map.integer(proto::map_type::key_type, static_cast<std::int64_t>(key))
      .message(proto::map_type::value_type, value.message);
  return {Writer{}.message(proto::type::map_type, map)};
}

TensorSpec raw_tensor(ElementType type, const Integers& dims, std::string_view raw) {
  return {tensor_head(type, dims).text(proto::tensor::raw_data, raw)};
}

TensorSpec float_tensor(const Integers& dims, const Numbers& values) {
  return raw_tensor(ElementType::float32, dims, wire::as_text(std::as_bytes(std::span{values})));
}

TensorSpec int64_tensor(const Integers& dims, const Integers& values) {
  return raw_tensor(ElementType::int64, dims, wire::as_text(std::as_bytes(std::span{values})));
}

TensorSpec string_tensor(const Integers& dims, const Names& values) {
  Writer message = tensor_head(ElementType::string, dims);
  return {add_texts(message, proto::tensor::string_data, values)};
}

TensorSpec zero_tensor(const Integers& dims, ElementType type) {
  std::uint64_t count = 1;
  for (const std::int64_t size : dims) count *= static_cast<std::uint64_t>(size);
  return raw_tensor(type, dims, std::string(schema::packed_size(type, count).value_or(0), '\0'));
}

TensorSpec external_tensor(ElementType type, const Integers& dims, std::string_view location, std::uint64_t offset) {
  return {tensor_head(type, dims)
              .message(proto::tensor::external_data, entry("location", location))
              .message(proto::tensor::external_data, entry("offset", std::to_string(offset)))
              .integer(proto::tensor::data_location, 1)};
}

SparseSpec sparse_tensor(std::string_view name, const Integers& dims, const TensorSpec& values,
                         const Integers& indices) {
  Writer message;
  message.message(proto::sparse_tensor::values, named(name, values));
  message.message(proto::sparse_tensor::indices, int64_tensor({std::ssize(indices)}, indices).message);
  return {add_integers(message, proto::sparse_tensor::dims, dims)};
}

AttributeSpec AttributeSpec::integer(std::string_view name, std::int64_t value) {
  return AttributeSpec{attribute_head(name, AttributeKind::integer).integer(proto::attribute::i, value)};
}

AttributeSpec::AttributeSpec(std::string_view name, float value)
    : message(attribute_head(name, AttributeKind::number).float32(proto::attribute::f, value)) {}

AttributeSpec::AttributeSpec(std::string_view name, std::string_view value)
    : message(attribute_head(name, AttributeKind::text).text(proto::attribute::s, value)) {}

AttributeSpec::AttributeSpec(std::string_view name, const Integers& values)
    : message(attribute_head(name, AttributeKind::integers)) {
  add_integers(message, proto::attribute::ints, values);
}

AttributeSpec::AttributeSpec(std::string_view name, const Numbers& values)
    : message(attribute_head(name, AttributeKind::numbers)) {
  for (const float value : values) message.float32(proto::attribute::floats, value);
}

AttributeSpec::AttributeSpec(std::string_view name, const Names& values)
    : message(attribute_head(name, AttributeKind::texts)) {
  add_texts(message, proto::attribute::strings, values);
}

AttributeSpec::AttributeSpec(std::string_view name, const TensorSpec& value)
    : message(attribute_head(name, AttributeKind::tensor).message(proto::attribute::t, value.message)) {}

AttributeSpec::AttributeSpec(std::string_view name, const SparseSpec& value)
    : message(
          attribute_head(name, AttributeKind::sparse_tensor).message(proto::attribute::sparse_tensor, value.message)) {}

AttributeSpec::AttributeSpec(std::string_view name, const TypeSpec& value)
    : message(attribute_head(name, AttributeKind::type).message(proto::attribute::tp, value.message)) {}

AttributeSpec::AttributeSpec(std::string_view name, const GraphBuilder& value)
    : message(attribute_head(name, AttributeKind::graph).message(proto::attribute::g, value.message())) {}

AttributeSpec::AttributeSpec(std::string_view name, const std::vector<TensorSpec>& values)
    : message(attribute_head(name, AttributeKind::tensors)) {
  for (const TensorSpec& value : values) message.message(proto::attribute::tensors, value.message);
}

AttributeSpec::AttributeSpec(std::string_view name, const std::vector<SparseSpec>& values)
    : message(attribute_head(name, AttributeKind::sparse_tensors)) {
  for (const SparseSpec& value : values) message.message(proto::attribute::sparse_tensors, value.message);
}

AttributeSpec::AttributeSpec(std::string_view name, const std::vector<TypeSpec>& values)
    : message(attribute_head(name, AttributeKind::types)) {
  for (const TypeSpec& value : values) message.message(proto::attribute::type_protos, value.message);
}

AttributeSpec::AttributeSpec(std::string_view name, const std::vector<GraphBuilder>& values)
    : message(attribute_head(name, AttributeKind::graphs)) {
  for (const GraphBuilder& value : values) message.message(proto::attribute::graphs, value.message());
}

GraphBuilder::GraphBuilder(std::string_view name) { message_.text(proto::graph::name, name); }

GraphBuilder& GraphBuilder::input(std::string_view name, const TypeSpec& type) {
  message_.message(proto::graph::input, declaration(name, type));
  return *this;
}

GraphBuilder& GraphBuilder::input(std::string_view name, const Dims& dims, ElementType type) {
  return input(name, tensor_type(type, dims));
}

GraphBuilder& GraphBuilder::output(std::string_view name, const TypeSpec& type) {
  message_.message(proto::graph::output, declaration(name, type));
  return *this;
}

GraphBuilder& GraphBuilder::output(std::string_view name, const Dims& dims, ElementType type) {
  return output(name, tensor_type(type, dims));
}

GraphBuilder& GraphBuilder::output(std::string_view name) {
  message_.message(proto::graph::output, Writer{}.text(proto::value_info::name, name));
  return *this;
}

GraphBuilder& GraphBuilder::value_info(std::string_view name, const TypeSpec& type) {
  message_.message(proto::graph::value_info, declaration(name, type));
  return *this;
}

GraphBuilder& GraphBuilder::initializer(std::string_view name, const TensorSpec& tensor) {
  message_.message(proto::graph::initializer, named(name, tensor));
  return *this;
}

GraphBuilder& GraphBuilder::initializer(const SparseSpec& tensor) {
  message_.message(proto::graph::sparse_initializer, tensor.message);
  return *this;
}

GraphBuilder& GraphBuilder::node(const NodeSpec& node) {
  message_.message(proto::graph::node, encode(node));
  return *this;
}

GraphBuilder& GraphBuilder::node(std::string op, Names inputs, Names outputs, std::vector<AttributeSpec> attributes) {
  return node({std::move(op), std::move(inputs), std::move(outputs), std::move(attributes)});
}

ModelBuilder::ModelBuilder(const GraphBuilder& graph, std::int64_t opset, std::int64_t ir_version) {
  message_.integer(proto::model::ir_version, ir_version).message(proto::model::graph, graph.message());
  this->opset("", opset);
}

ModelBuilder& ModelBuilder::opset(std::string_view domain, std::int64_t version) {
  opsets_.push_back(Writer{}.text(proto::opset::domain, domain).integer(proto::opset::version, version));
  message_.message(proto::model::opset_import, opsets_.back());
  return *this;
}

ModelBuilder& ModelBuilder::producer(std::string_view name, std::string_view version) {
  message_.text(proto::model::producer_name, name).text(proto::model::producer_version, version);
  return *this;
}

ModelBuilder& ModelBuilder::metadata(std::string_view key, std::string_view value) {
  message_.message(proto::model::metadata_props, entry(key, value));
  return *this;
}

ModelBuilder& ModelBuilder::function(const FunctionSpec& function) {
  namespace field = proto::function;
  Writer message;
  message.text(field::name, function.name).text(field::domain, function.domain);
  add_texts(message, field::input, function.inputs);
  add_texts(message, field::output, function.outputs);
  add_texts(message, field::attribute, function.attributes);
  for (const NodeSpec& node : function.nodes) message.message(field::node, encode(node));
  for (const Writer& opset : opsets_) message.message(field::opset_import, opset);
  message_.message(proto::model::functions, message);
  return *this;
}

Status ModelBuilder::save(const std::string& path) const { return wire::write_file(path, encoded()); }

}  // namespace onnxlens::edit
