#pragma once

#include <cstdint>
#include <onnxlens/schema/ids.hpp>
#include <onnxlens/schema/type.hpp>
#include <onnxlens/wire/concat.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The tables that opening a model fills. All text is a view that lives as long as the `Model`.
namespace onnxlens::schema {

inline constexpr std::string_view onnx_format = "onnx";
inline constexpr std::string_view openvino_format = "openvino";

/// The empty domain is the standard's, which people know as "ai.onnx".
constexpr std::string_view domain_name(std::string_view domain) { return domain.empty() ? "ai.onnx" : domain; }
/// The domain that a name stands for.
constexpr std::string_view normal_domain(std::string_view name) { return name == "ai.onnx" ? "" : name; }

struct Opset {
  std::string_view domain;  ///< Empty for ai.onnx, however the file spells it.
  std::int64_t version = 0;
  bool spelled_out = false;  ///< The file says "ai.onnx" for the empty domain.
  bool operator==(const Opset& other) const { return domain == other.domain && version == other.version; }
};

/// A set of devices that nodes can be sharded over.
struct DeviceConfiguration {
  std::string_view name;
  std::int32_t device_count = 0;
  std::vector<std::string_view> devices;
};

struct Header {
  std::string_view format;  ///< `onnx_format` or `openvino_format`.
  std::optional<std::int64_t> ir_version;
  std::string_view producer_name;
  std::string_view producer_version;
  std::string_view domain;
  std::int64_t model_version = 0;
  std::string_view doc;
  std::vector<Opset> opsets;
  std::vector<Property> metadata;
  std::vector<DeviceConfiguration> configurations;
  std::uint64_t training_steps = 0;  ///< Entries of training information, whose graphs are not indexed.
  std::uint64_t unknown_fields = 0;  ///< Of the model, its graphs, functions, nodes, attributes and tensors.
  std::uint64_t missing_bytes = 0;   ///< At least this much was cut off a file opened with `partial`.
  std::string_view format_title;     ///< For people: "ONNX".
};

/// The tensors that hold the scale and zero point of a quantized one.
struct QuantizationNote {
  std::string_view tensor;
  std::vector<Property> parameters;
};

/// The main graph, the body of a node such as If or Loop, or the body of a function.
struct Graph {
  std::string_view name;
  std::string_view doc;
  IdRange<NodeId> nodes;               ///< In the file's order.
  std::vector<TensorId> initializers;  ///< Dense and sparse.
  std::vector<DeclarationId> inputs;   ///< With those that have an initializer.
  std::vector<DeclarationId> outputs;
  std::vector<DeclarationId> inner_values;
  std::vector<Property> metadata;
  std::vector<QuantizationNote> quantization;

  GraphId parent = no<GraphId>;  ///< The graph whose values this one sees. It has a lower id.
  NodeId owner = no<NodeId>;     ///< The node whose attribute this is.
  AttributeId attribute = no<AttributeId>;
  std::string_view attribute_name;
  FunctionId function = no<FunctionId>;  ///< The function that this lies in, at any depth.
};

/// One of the distinct operators that nodes use.
struct Operator {
  std::string_view domain;  ///< Empty for the format's own operators: ai.onnx, or OpenVINO's opsets.
  std::string_view name;
  std::string_view overload;
  FunctionId function = no<FunctionId>;  ///< If the model defines it.
  std::string_view format = onnx_format;

  /// "Conv", "com.microsoft.Attention"; with ":overload" if it has one.
  [[nodiscard]] std::string full_name() const {
    return concat(domain, domain.empty() ? "" : ".", name, overload.empty() ? "" : ":", overload);
  }
};

/// A name stands in the path of every node below it, so only this many of its bytes do.
inline constexpr std::size_t longest_in_path = 256;

/// An operator that the model defines itself.
struct Function {
  std::string_view domain;
  std::string_view name;
  std::string_view overload;
  GraphId body = no<GraphId>;  ///< Holds the function's inputs, outputs, doc string and metadata too.
  std::vector<Opset> opsets;
  std::vector<std::string_view> attribute_names;  ///< Those without a default.
  std::vector<AttributeId> attribute_defaults;
  bool has_domain = false;  ///< The file states one, be it empty.

  /// "domain.name", with ":overload" if it has one.
  [[nodiscard]] std::string full_name() const { return Operator{domain, name, overload}.full_name(); }
  [[nodiscard]] std::string name_in_path() const {
    const auto clip = [](std::string_view part) { return part.substr(0, longest_in_path); };
    return Operator{clip(domain), clip(name), clip(overload)}.full_name();
  }
};

struct NodeEntry {
  OperatorId op;
  IdRange<AttributeId> attributes;
};

enum class TensorRole : std::uint8_t { initializer, attribute, sparse_part };

/// Where a tensor stands in the model.
struct TensorEntry {
  GraphId graph;
  NodeId owner;  ///< The node whose attribute holds it, if any.
  TensorRole role;
};

struct Index {
  Header header;
  IdVector<GraphId, Graph> graphs;
  IdVector<FunctionId, Function> functions;
  IdVector<OperatorId, Operator> operators;
  IdVector<NodeId, NodeEntry> nodes;
  IdVector<TensorId, TensorEntry> tensors;
  /// The owners of graphs, ascending, and for each the graphs that it holds.
  std::vector<std::pair<NodeId, IdRange<GraphId>>> bodies;
};

}  // namespace onnxlens::schema
