#pragma once

#include <cstdint>
#include <memory>
#include <onnxlens/schema/external.hpp>
#include <onnxlens/schema/index.hpp>
#include <onnxlens/schema/options.hpp>
#include <onnxlens/schema/source.hpp>
#include <onnxlens/schema/wiring.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens::schema {

/// One level of the way from the main graph, or from a function, down to a node.
struct PathStep {
  std::uint32_t index;         ///< Of a node in its graph.
  std::string_view attribute;  ///< The body that leads on; empty in the last step.
};

/// An open model of any format; `onnx::open` and `schema::open` give one.
///
///     const Result<Model> model = onnx::open("model.onnx");
///     for (const Declaration& input : model->inputs()) use(input.name, to_string(input.type));
///
/// It never changes, so several threads may read it. Copies are cheap and share the file. The text and the
/// references that it hands out are views, valid while any copy lives, so a temporary model hands out none.
/// An id must come from this model.
class Model {
 public:
  /// For format readers. `path` is empty for a pipe or a buffer.
  Model(wire::Bytes file, Index index, std::unique_ptr<const Source> source, std::string path,
        const OpenOptions& options);

  [[nodiscard]] const std::string& path() const&;
  [[nodiscard]] const wire::Bytes& file() const&;
  [[nodiscard]] const Limits& limits() const&;
  [[nodiscard]] const Source& source() const& { return *source_; }
  [[nodiscard]] const Header& header() const& { return index_->header; }

  // Graphs and functions.
  [[nodiscard]] IdRange<GraphId> graphs() const { return index_->graphs.ids(); }
  [[nodiscard]] const Graph& graph(GraphId id = main_graph) const& { return index_->graphs[id]; }
  [[nodiscard]] IdRange<FunctionId> functions() const { return index_->functions.ids(); }
  [[nodiscard]] const Function& function(FunctionId id) const& { return index_->functions[id]; }
  /// The version of a domain that applies in a graph: its function's import, else the model's.
  [[nodiscard]] std::optional<std::int64_t> opset_version(std::string_view domain, GraphId graph = main_graph) const;

  // Declared inputs, outputs and inner values.
  [[nodiscard]] Declaration declaration(DeclarationId id) const& { return source_->declaration(id); }
  [[nodiscard]] std::string_view declaration_name(DeclarationId id) const& { return source_->declaration_name(id); }
  /// The inputs of the main graph that a caller must feed: those without an initializer.
  [[nodiscard]] std::vector<DeclarationId> required_inputs() const;
  /// The names and types of the `required_inputs`, and of the main graph's outputs, in the file's order.
  [[nodiscard]] std::vector<Declaration> inputs() const&;
  [[nodiscard]] std::vector<Declaration> outputs() const&;

  // Nodes.
  [[nodiscard]] IdRange<NodeId> nodes() const { return index_->nodes.ids(); }
  [[nodiscard]] Node node(NodeId id) const& { return source_->node(id); }
  [[nodiscard]] IdRange<OperatorId> operators() const { return index_->operators.ids(); }
  [[nodiscard]] OperatorId operator_id(NodeId id) const { return index_->nodes[id].op; }
  [[nodiscard]] const Operator& op(OperatorId id) const& { return index_->operators[id]; }
  [[nodiscard]] const Operator& op(NodeId id) const& { return op(operator_id(id)); }
  [[nodiscard]] GraphId graph_of(NodeId id) const;
  /// The graphs in a node's attributes, in the file's order.
  [[nodiscard]] IdRange<GraphId> bodies(NodeId id) const;
  /// The way down to a node from the main graph, or from the function that it lies in.
  [[nodiscard]] std::vector<PathStep> path_to(NodeId id) const&;

  // Attributes.
  [[nodiscard]] IdRange<AttributeId> attributes(NodeId id) const { return index_->nodes[id].attributes; }
  [[nodiscard]] std::string_view attribute_name(AttributeId id) const& { return source_->attribute_name(id); }
  [[nodiscard]] Attribute attribute(AttributeId id) const& { return source_->attribute(id); }
  [[nodiscard]] std::optional<Attribute> attribute(NodeId id, std::string_view name) const&;

  // Stored tensors: initializers, those in attributes, and the two parts of each sparse one.
  [[nodiscard]] IdRange<TensorId> tensors() const { return index_->tensors.ids(); }
  [[nodiscard]] std::string_view tensor_name(TensorId id) const& { return source_->tensor_name(id); }
  [[nodiscard]] Tensor tensor(TensorId id) const& { return source_->tensor(id); }
  [[nodiscard]] const TensorEntry& place(TensorId id) const& { return index_->tensors[id]; }
  [[nodiscard]] std::vector<Property> tensor_metadata(TensorId id) const& { return source_->tensor_metadata(id); }
  /// All elements of a dense numeric tensor, packed and little-endian, at any alignment. Raw and
  /// external data are not copied, and the result keeps them alive. It is an error if the amount stored
  /// does not fit the shape.
  [[nodiscard]] Result<wire::Bytes> data(TensorId id) const;
  /// The same for a quick look, given the `tensor` of this id. The result may be a copy that the model owns.
  [[nodiscard]] Result<wire::Bytes> data_to_read(TensorId id, const Tensor& tensor) const& {
    if (tensor.storage != Storage::raw || tensor.bytes() != tensor.at_hand.size()) return data(id);
    return wire::Bytes::borrowing(tensor.at_hand);
  }
  /// The elements of a string tensor.
  [[nodiscard]] std::vector<std::string_view> strings(TensorId id) const& { return source_->strings(id); }
  [[nodiscard]] const ExternalFiles& external_files() const&;

  /// The edges, which are built on first use.
  [[nodiscard]] const Wiring& wiring() const&;

  // What these give would outlive a temporary: keep the model in a variable.
  void attribute(auto...) const&& = delete;
  void attribute_name(auto...) const&& = delete;
  void data_to_read(auto...) const&& = delete;
  void declaration(auto...) const&& = delete;
  void declaration_name(auto...) const&& = delete;
  void external_files(auto...) const&& = delete;
  void file(auto...) const&& = delete;
  void function(auto...) const&& = delete;
  void graph(auto...) const&& = delete;
  void header(auto...) const&& = delete;
  void inputs(auto...) const&& = delete;
  void limits(auto...) const&& = delete;
  void node(auto...) const&& = delete;
  void op(auto...) const&& = delete;
  void outputs(auto...) const&& = delete;
  void path(auto...) const&& = delete;
  void path_to(auto...) const&& = delete;
  void place(auto...) const&& = delete;
  void source(auto...) const&& = delete;
  void strings(auto...) const&& = delete;
  void tensor(auto...) const&& = delete;
  void tensor_metadata(auto...) const&& = delete;
  void tensor_name(auto...) const&& = delete;
  void wiring(auto...) const&& = delete;

 private:
  struct State;

  std::shared_ptr<State> state_;
  const Index* index_;
  const Source* source_;
};

}  // namespace onnxlens::schema

template <>
inline constexpr bool onnxlens::lends_views<onnxlens::schema::Model> = true;
