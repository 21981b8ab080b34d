#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <onnxlens/schema/element_type.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/writer.hpp>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Builds ONNX models. It writes what it is told, valid or not.
//
//     GraphBuilder graph;
//     graph.input("x", {"batch", 3}).node("Relu", {"x"}, {"y"}).output("y", {"batch", 3});
//     ModelBuilder{graph}.save("relu.onnx");
namespace onnxlens::edit {

using schema::ElementType;
using Names = std::vector<std::string>;
using Integers = std::vector<std::int64_t>;
using Numbers = std::vector<float>;

/// A size, a name, or with `{}` neither.
using Dim = std::variant<std::monostate, std::int64_t, std::string>;
using Dims = std::vector<Dim>;

/// An encoded TypeProto.
struct TypeSpec {
  wire::Writer message;
};
TypeSpec tensor_type(ElementType type, const Dims& dims);
TypeSpec unranked_tensor_type(ElementType type);
TypeSpec sequence_type(const TypeSpec& element);
TypeSpec optional_type(const TypeSpec& element);
TypeSpec map_type(ElementType key, const TypeSpec& value);

/// An encoded TensorProto without its name.
struct TensorSpec {
  wire::Writer message;
};
/// `raw` holds the elements, packed and little-endian.
TensorSpec raw_tensor(ElementType type, const Integers& dims, std::string_view raw);
TensorSpec float_tensor(const Integers& dims, const Numbers& values);
TensorSpec int64_tensor(const Integers& dims, const Integers& values);
TensorSpec string_tensor(const Integers& dims, const Names& values);
TensorSpec zero_tensor(const Integers& dims, ElementType type = ElementType::float32);
TensorSpec external_tensor(ElementType type, const Integers& dims, std::string_view location, std::uint64_t offset = 0);

/// An encoded SparseTensorProto.
struct SparseSpec {
  wire::Writer message;
};
/// `indices` are positions in the flattened tensor.
SparseSpec sparse_tensor(std::string_view name, const Integers& dims, const TensorSpec& values,
                         const Integers& indices);

class GraphBuilder;

/// An encoded AttributeProto: `{"axis", 1}`, `{"alpha", 0.2F}`, `{"pads", Integers{1, 1}}`.
struct AttributeSpec {
  template <std::integral T>
  AttributeSpec(std::string_view name, T value) : AttributeSpec(integer(name, static_cast<std::int64_t>(value))) {}
  AttributeSpec(std::string_view name, float value);
  AttributeSpec(std::string_view name, std::string_view value);
  AttributeSpec(std::string_view name, const Integers& values);
  AttributeSpec(std::string_view name, const Numbers& values);
  AttributeSpec(std::string_view name, const Names& values);
  AttributeSpec(std::string_view name, const TensorSpec& value);
  AttributeSpec(std::string_view name, const SparseSpec& value);
  AttributeSpec(std::string_view name, const TypeSpec& value);
  AttributeSpec(std::string_view name, const GraphBuilder& value);
  AttributeSpec(std::string_view name, const std::vector<TensorSpec>& values);
  AttributeSpec(std::string_view name, const std::vector<SparseSpec>& values);
  AttributeSpec(std::string_view name, const std::vector<TypeSpec>& values);
  AttributeSpec(std::string_view name, const std::vector<GraphBuilder>& values);
  explicit AttributeSpec(wire::Writer encoded) : message(std::move(encoded)) {}

  wire::Writer message;

 private:
  static AttributeSpec integer(std::string_view name, std::int64_t value);
};

struct NodeSpec {
  std::string op;
  Names inputs;
  Names outputs;
  std::vector<AttributeSpec> attributes{};
  std::string name{};
  std::string domain{};
};

class GraphBuilder {
 public:
  explicit GraphBuilder(std::string_view name = "graph");

  GraphBuilder& input(std::string_view name, const TypeSpec& type);
  GraphBuilder& input(std::string_view name, const Dims& dims, ElementType type = ElementType::float32);
  GraphBuilder& output(std::string_view name, const TypeSpec& type);
  GraphBuilder& output(std::string_view name, const Dims& dims, ElementType type = ElementType::float32);
  /// An output whose type is left to inference.
  GraphBuilder& output(std::string_view name);
  GraphBuilder& value_info(std::string_view name, const TypeSpec& type);
  GraphBuilder& initializer(std::string_view name, const TensorSpec& tensor);
  GraphBuilder& initializer(const SparseSpec& tensor);
  GraphBuilder& node(const NodeSpec& node);
  GraphBuilder& node(std::string op, Names inputs, Names outputs, std::vector<AttributeSpec> attributes = {});

  [[nodiscard]] const wire::Writer& message() const { return message_; }

 private:
  wire::Writer message_;
};

struct FunctionSpec {
  std::string domain;
  std::string name;
  Names inputs;
  Names outputs;
  std::vector<NodeSpec> nodes;
  Names attributes{};
};

class ModelBuilder {
 public:
  explicit ModelBuilder(const GraphBuilder& graph, std::int64_t opset = 17, std::int64_t ir_version = 8);

  ModelBuilder& opset(std::string_view domain, std::int64_t version);
  ModelBuilder& producer(std::string_view name, std::string_view version);
  ModelBuilder& metadata(std::string_view key, std::string_view value);
  /// The function imports the opsets that the model has so far.
  ModelBuilder& function(const FunctionSpec& function);

  [[nodiscard]] const std::string& encoded() const { return message_.encoded(); }
  [[nodiscard]] Status save(const std::string& path) const;

 private:
  wire::Writer message_;
  std::vector<wire::Writer> opsets_;
};

}  // namespace onnxlens::edit
