#pragma once

#include <array>
#include <onnxlens/analysis/shapes.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "algebra.hpp"

namespace onnxlens::analysis::shapes {

using schema::ElementType;
using schema::TypeKind;
using Integers = SmallVector<std::int64_t, 8>;
using FactList = SmallVector<const Fact*, 8>;

/// The elements of larger tensors are not followed.
inline constexpr std::size_t max_value_size = 256;

class Engine;
class FactPool;
class Op;

/// What a format knows of one operator at one opset.
struct Semantics {
  /// Where an output's element type comes from, unless the rule sets it.
  struct TypeSource {
    ElementType fixed = ElementType::undefined;
    int input = -1;
  };

  void (*infer)(Op&) = nullptr;
  std::array<TypeSource, 8> types{};  ///< The last stands for all further outputs.
};

/// How sure it is that a node runs.
enum class Reach : std::uint8_t { always, maybe, never };

/// One node, as a rule sees it. Each output starts as a tensor of the usual type and unknown shape.
/// Reading what is absent or out of range gives an unknown, so rules need few checks of their own.
class Op {
 public:
  Op(Engine& engine, NodeId node, std::int64_t opset);

  [[nodiscard]] NodeId node() const { return node_; }
  [[nodiscard]] std::int64_t opset() const { return opset_; }
  [[nodiscard]] std::string_view name() const;

  // Inputs.
  [[nodiscard]] std::size_t input_count() const { return inputs_.size(); }
  [[nodiscard]] bool has(std::size_t at) const {
    return at < inputs_.size() && inputs_[at] != absent_ && (at >= ids_.size() || exists(ids_[at]));
  }
  [[nodiscard]] const Fact& in(std::size_t at) const { return at < inputs_.size() ? *inputs_[at] : *unknown_; }
  [[nodiscard]] ElementType type(std::size_t at) const { return in(at).type; }
  [[nodiscard]] DimList shape(std::size_t at) const { return in(at).shape; }
  [[nodiscard]] Dim dim(std::size_t at, std::int64_t axis) const { return shape(at).at(axis); }
  /// The elements of an input that steers the output's shape; as many unknowns if only their number is known.
  DimList operand(std::size_t at);
  Dim scalar(std::size_t at) { return operand(at).at(0); }
  /// `operand`, if it is all constant.
  std::optional<Integers> constants(std::size_t at);

  /// From here on, the input counts as a tensor of this shape, in contradictions too.
  void stand_in(std::size_t at, DimList shape) {
    if (at < inputs_.size()) inputs_[at] = tensor(type(at), shape);
  }

  /// For a rule that hands its node to another operator's. A null input is left out.
  void restate_inputs(std::span<const Fact* const> inputs) {
    ids_ = {};
    inputs_.clear();
    for (const Fact* const input : inputs) inputs_.push_back(input == nullptr ? absent_ : input);
  }
  /// These hide the node's own of the same names.
  void restate_attributes(std::span<const schema::Attribute> attributes) { restated_ = attributes; }

  // Attributes. One of another kind counts as absent.
  [[nodiscard]] std::optional<schema::Attribute> attribute(std::string_view name) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t other) const {
    return integer(name).value_or(other);
  }
  /// An integer attribute; unknown if absent.
  [[nodiscard]] Dim size(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name, bool other = false) const { return integer(name, other ? 1 : 0) != 0; }
  /// Not known if absent.
  [[nodiscard]] DimList list(std::string_view name) const;
  [[nodiscard]] std::string_view text(std::string_view name, std::string_view other = {}) const;
  /// The items of a list of any kind.
  [[nodiscard]] std::int64_t count(std::string_view name) const;
  [[nodiscard]] ElementType element_type(std::string_view name, ElementType other = ElementType::undefined) const;

  // Outputs.
  [[nodiscard]] std::size_t output_count() const { return outputs_.size(); }
  Fact& out(std::size_t at = 0) { return at < outputs_.size() ? outputs_[at] : spare_; }
  /// Unknown sizes become new symbols.
  void set(std::size_t at, std::span<const Dim> shape) { out(at).shape = intern(shape); }
  void set(std::size_t at, std::initializer_list<Dim> shape) { set(at, std::span{shape.begin(), shape.size()}); }
  /// For the shape of an input, which may be unknown.
  void set(std::size_t at, DimList shape) { out(at).shape = shape; }
  void set_unknown_sizes(std::size_t at, std::size_t rank);
  /// The first output's elements. They are dropped if they do not fit its shape.
  void set_value(std::span<const Dim> elements);
  /// The outputs depend on the inputs' shapes alone.
  void ignore_data() { from_data_ = false; }
  void depend_on_chance() { from_data_ = true; }
  /// What the outputs' unknown sizes are, if not plain ignorance.
  void unknowns_are(SymbolKind kind) { unknown_kind_ = std::min(unknown_kind_, kind); }
  /// A new size that depends on the data, from 0 to `most`.
  Dim data_size(Dim most = {});

  // What the operator requires. In code that always runs, this simplifies other expressions too.
  /// The one size that both must be. If they cannot, the inputs at these places contradict each other.
  Dim agree(Dim a, Dim b, std::string_view message, std::size_t first = 0, std::size_t second = 1);
  void require_equal(Dim a, Dim b);
  void require_at_least(Dim dim, std::int64_t least);
  /// Records a contradiction, and makes the outputs' shapes unknown. Each `{}` stands for a shape.
  void fail(std::string_view message, const Fact* first, const Fact* second = nullptr);
  void fail(std::string_view message) { fail(message, &in(0)); }
  [[nodiscard]] bool failed() const { return failed_; }
  /// The node cannot run because of a node in its bodies, whose contradiction is on record.
  void fail_inside() { failed_inside_ = true; }
  /// The outputs are those of one of two lists. If the nodes that follow can run on only one, they become that.
  void offer(const FactList& first, const FactList& second) { offers_ = {first, second}; }
  /// An axis of the first input counted from the front; nothing, and a contradiction, if out of range.
  std::optional<std::size_t> axis(std::int64_t axis, std::size_t rank);

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] FactPool& facts() const;
  [[nodiscard]] DimList intern(std::span<const Dim> dims) const;
  /// An interned tensor.
  [[nodiscard]] const Fact* tensor(ElementType type, DimList shape, DimList value = {}) const;

 private:
  friend class Engine;

  Engine& engine_;
  NodeId node_;
  std::int64_t opset_;
  std::span<const ValueId> ids_;
  std::span<const schema::Attribute> restated_;
  const Fact* unknown_;
  const Fact* absent_;
  FactList inputs_;
  SmallVector<Fact, 3> outputs_;
  Fact spare_;
  std::vector<FactList> offers_;
  SymbolKind unknown_kind_ = SymbolKind::unknown;
  bool from_data_ = false;
  bool value_from_external_ = false;
  bool shape_from_external_ = false;
  bool failed_ = false;
  bool failed_inside_ = false;
};

}  // namespace onnxlens::analysis::shapes
