#pragma once

#include <cstdint>
#include <memory>
#include <onnxlens/analysis/dim.hpp>
#include <onnxlens/schema/model.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The type and shape of every value. What is stated holds for every input on which the model runs.
//
//     const Result<Shapes> shapes = infer_shapes(model);
//     to_string((*shapes)[value].shape);  // "batch×sequence×768"
namespace onnxlens::analysis {

namespace shapes {
struct Frame;
struct Tables;
}  // namespace shapes

/// What is known of a value. Facts are interned: within one `Shapes`, equal ones have one address.
struct Fact {
  schema::TypeKind kind = schema::TypeKind::unknown;
  schema::ElementType type = schema::ElementType::undefined;  ///< Of a tensor's elements, or of a map's keys.
  DimList shape{};                                            ///< Of a tensor.
  /// The elements of a small tensor, flattened; some may be unknown. Of a sequence, its length. Of an
  /// optional, 1 if it holds something and 0 if not. See `integers`.
  DimList value{};
  const Fact* inner = nullptr;  ///< What all that a sequence, optional or map holds have in common.
  DimList items{};              ///< For inference: the numbers of the facts in a short sequence.

  bool from_data = false;            ///< Its elements depend on an input's elements, or on chance.
  bool value_from_external = false;  ///< `value` reveals numbers read from an external file.
  bool shape_from_external = false;  ///< `shape` may reveal such numbers.

  [[nodiscard]] bool is_tensor() const {
    return kind == schema::TypeKind::tensor || kind == schema::TypeKind::sparse_tensor;
  }
  /// `value`, if this is a tensor of integers or bools.
  [[nodiscard]] DimList integers() const { return is_tensor() && !schema::is_floating(type) ? value : DimList{}; }

  bool operator==(const Fact&) const = default;
};

/// ONNX Runtime's spelling: "tensor(float)", "seq(map(int64,tensor(float)))".
std::string type_text(const Fact& fact);
/// For people: "float32 batch×3", or `type_text` for what is not a tensor.
std::string to_string(const Fact& fact);

struct DimBinding {
  std::string name;  ///< "batch", or "mask[1]" for axis 1 of an input.
  std::int64_t size = 0;
};

struct ShapeBinding {
  std::string input;
  std::vector<std::int64_t> sizes;
};

/// Reads "batch=1" or "batch=1,sequence=128". The error is of kind `usage`.
Result<std::vector<DimBinding>> parse_dim_bindings(std::string_view text);
/// Reads "input=1x3x224x224" or "input=1,3,224,224". The error is of kind `usage`.
Result<ShapeBinding> parse_shape_binding(std::string_view text);

struct ShapeOptions {
  std::vector<DimBinding> dims{};
  /// The names that these give a size to are bound in the other inputs too.
  std::vector<ShapeBinding> shapes{};
  /// Ignores what the file declares of all but the main graph's inputs.
  bool fresh = false;
  /// False reads no small constant from an external file, so that no result can reveal one.
  bool external_values = true;
  /// False allows for a caller who feeds an input that has an initializer (IR 4 and later).
  bool trust_defaults = true;
};

enum class ContradictionKind : std::uint8_t {
  operands,        ///< The node cannot run on inputs of these shapes or types.
  declared_type,   ///< The file declares another type for `value` than the inferred one.
  declared_shape,  ///< The file declares another rank, or another constant size, than the inferred one.
};

struct Contradiction {
  ContradictionKind kind = ContradictionKind::operands;
  NodeId node = no<NodeId>;     ///< None for a declaration of what no node produces.
  ValueId value = no<ValueId>;  ///< For a declaration.
  /// "cannot broadcast 2×3 with 4×3". It names neither node nor value, and may quote the model.
  std::string message;
  const Fact* first = nullptr;   ///< An operand, or what was inferred. Never null.
  const Fact* second = nullptr;  ///< The other operand, or what is declared. Null if only one is at fault.
  bool conditional = false;      ///< It lies in a branch or loop body, which may never run.
};

/// The facts of the main graph, or of one call of a function; in both cases with the bodies nested in
/// it. A view that is valid while its `Shapes` lives.
class ShapeScope {
 public:
  /// Knows nothing.
  ShapeScope() = default;
  explicit ShapeScope(const shapes::Frame* frame) : frame_(frame) {}

  /// An empty fact for `no<ValueId>` and for a value outside this scope.
  const Fact& operator[](ValueId id) const;
  /// The inside of the function that a node of this scope calls. Calls with equal inputs and
  /// attributes may share one scope. It is empty for other nodes, and if the function calls itself.
  [[nodiscard]] ShapeScope call(NodeId node) const;
  /// How often the body of a Loop or Scan of this scope runs; unknown if that depends on more than sizes.
  [[nodiscard]] Dim iterations(NodeId node) const;

  [[nodiscard]] bool empty() const { return frame_ == nullptr; }
  /// Equal for calls that share a scope: a key to remember results by.
  [[nodiscard]] const void* identity() const { return frame_; }

 private:
  const shapes::Frame* frame_ = nullptr;
};

/// The result of inference, which is also the scope of the main graph. Copies are cheap.
class Shapes : public ShapeScope {
 public:
  explicit Shapes(std::shared_ptr<const shapes::Tables> tables);

  /// In the order met, at most one of a kind for each node and value.
  [[nodiscard]] std::span<const Contradiction> contradictions() const;
  /// The inputs' dimensions that are left unbound, then those that depend on data.
  [[nodiscard]] std::span<const Symbol* const> symbols() const;
  /// The operators met that have neither a rule nor a body.
  [[nodiscard]] std::span<const OperatorId> unknown_operators() const;

 private:
  std::shared_ptr<const shapes::Tables> tables_;
};

/// Reads no large tensor. It fails only with `usage`, for a binding that does not fit the model, and
/// with `limit`, for a rank, a depth of calls or a number of expanded nodes past `Model::limits`.
Result<Shapes> infer_shapes(const schema::Model& model, const ShapeOptions& options = {});

}  // namespace onnxlens::analysis
