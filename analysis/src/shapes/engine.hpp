#pragma once

#include <memory>
#include <onnxlens/wire/text_table.hpp>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "op.hpp"
#include "tables.hpp"

namespace onnxlens::analysis::shapes {

/// Walks the graphs in order and applies each node's rule. It knows no operator and no format.
class Engine {
 public:
  using FindSemantics = Semantics (*)(const schema::Operator& op, std::int64_t opset);

  Engine(const schema::Model& model, const ShapeOptions& options, FindSemantics find);

  Result<Shapes> run();

  [[nodiscard]] const schema::Model& model() const { return model_; }
  [[nodiscard]] const schema::Wiring& wiring() const { return wiring_; }
  Algebra& algebra() { return tables_->algebra; }
  FactPool& facts() { return tables_->facts; }
  [[nodiscard]] Reach reach() const { return reach_; }

  /// In the frame that is running.
  const Fact* fact(ValueId id) { return exists(id) ? facts().current(place(id)) : facts().unknown(); }
  /// Follows a reference to the caller's attribute.
  std::optional<schema::Attribute> attribute(NodeId node, std::string_view name);
  void record(Contradiction contradiction);

  /// A stored tensor, with its elements if they are few.
  Fact stored(TensorId id);
  /// What a declared type says. Sizes that are neither constant nor an input's are unknown.
  Fact declared(const schema::Type& type);

  struct BodyResult {
    FactList outputs;
    bool failed = false;  ///< A node of the body itself cannot run.
  };
  /// Infers a graph that a node holds. Unknown sizes in `inputs` become new symbols.
  BodyResult run_body(GraphId body, std::span<const Fact* const> inputs, Reach reach);
  void set_iterations(NodeId node, Dim count) { frame_->iterations.emplace_back(node, count); }
  /// Whether a body may still be run again to learn more. Nested loops would take exponential time.
  [[nodiscard]] bool may_repeat() const { return work_ < repeat_budget_; }

 private:
  using Attributes = std::vector<std::pair<std::string_view, AttributeId>>;

  struct KnownOperator {
    Semantics semantics{};
    std::int64_t opset = -1;
    FunctionId function = no<FunctionId>;  ///< Whose imports gave `opset`.
    bool reported = false;
  };

  struct SharedCall {
    std::vector<std::uintptr_t> key;
    Frame* frame;
  };

  const Fact*& place(ValueId id) { return frame_->facts[tables_->slot(id).index]; }
  void refuse(std::string cause);
  void spend(std::uint64_t work);

  // engine.cpp
  void lay_out_frames();
  Frame& new_frame(FunctionId function);
  void bind_initializers(GraphId graph);
  bool run_graph(GraphId graph);
  bool run_node(NodeId node, std::span<const NodeId> following);
  void choose_offer(Op& op, std::span<const NodeId> following);
  bool may_run_on(NodeId node, const FactList& outputs, std::span<const NodeId> following);
  KnownOperator& known_operator(NodeId node);
  void finish_outputs(Op& op);
  /// Merges in the declaration, and gives unknown sizes their symbols.
  void define(ValueId id, Fact fact, SymbolKind unknown_kind);

  // declarations.cpp
  void merge_declaration(ValueId id, Fact& fact);
  Fact filled(Fact fact, const Fact& declared);
  void check_rank(std::size_t rank, std::string_view name);

  // inputs.cpp
  Status bind_inputs();

  // calls.cpp
  void measure_calls();
  void call(Op& op, FunctionId function);
  Attributes call_attributes(NodeId node, FunctionId function);
  AttributeId resolve(AttributeId id);

  // publish.cpp
  void publish();

  const schema::Model& model_;
  const schema::Wiring& wiring_;
  const ShapeOptions& options_;
  FindSemantics find_;
  std::shared_ptr<Tables> tables_ = std::make_shared<Tables>();
  std::optional<Error> refusal_;

  IdVector<OperatorId, KnownOperator> operators_;
  wire::TextTable input_names_;  // Of the inputs' dimensions.
  std::vector<Dim> named_dims_;  // What each of those stands for.
  std::unordered_set<std::uint64_t> recorded_;

  IdVector<FunctionId, std::uint32_t> frame_sizes_;
  IdVector<FunctionId, bool> expandable_;
  wire::IdTable shared_table_;
  std::vector<SharedCall> shared_calls_;

  Frame* frame_ = nullptr;
  const Attributes* arguments_ = nullptr;  ///< Of the call that is running, sorted by name.
  Reach reach_ = Reach::always;
  bool is_looking_ahead_ = false;
  unsigned depth_ = 0;
  std::uint64_t work_ = 0;
  std::uint64_t repeat_budget_ = 0;
};

}  // namespace onnxlens::analysis::shapes
