#pragma once

#include <cstdint>
#include <onnxlens/schema/model.hpp>
#include <string_view>

// What an operator does, in words that hold for every file format.
namespace onnxlens::analysis {

enum class Role : std::uint8_t {
  other,
  // Products and sequence models.
  convolution,
  transposed_convolution,
  matrix_product,
  attention,
  rotary,
  recurrent,
  experts,
  classical,
  // Normalisation. `skip_norm` adds its inputs first; `embed_norm` looks them up first.
  batch_norm,
  layer_norm,
  rms_norm,
  group_norm,
  other_norm,
  skip_norm,
  embed_norm,
  // Activations.
  relu,
  sigmoid,
  hard_sigmoid,
  tanh,
  clip,
  softmax,
  gelu,
  softplus,
  activation,
  // Element by element.
  add,
  subtract,
  multiply,
  divide,
  power,
  square_root,
  reciprocal,
  negate,
  erf,
  sine,
  arithmetic,
  logic,
  select,
  // Many elements to fewer, or to more.
  pool,
  global_pool,
  mean,
  reduce,
  resize,
  detection,
  signal,
  // Moving elements about.
  reshape,
  transpose,
  concat,
  split,
  slice,
  pad,
  expand,
  gather,
  scatter,
  container,
  state,  ///< Reads or writes what one run leaves to the next.
  // Changing the element type, or nothing.
  cast,
  identity,
  quantize,
  fake_quantize,  ///< Quantizes and dequantizes at once.
  dequantize,
  // Values that no input's elements flow into. `random` differs from run to run.
  constant,
  shape,
  fill,
  random,
  // Nodes that hold or call a graph.
  branch,
  loop,
  call,
};

/// The roles that share a colour.
enum class Family : std::uint8_t {
  other,
  convolution,
  linear,
  attention,
  recurrent,
  norm,
  activation,
  arithmetic,
  pooling,
  embedding,
  movement,
  quantization,
  constant,
  control,
};

Role role_of(const schema::Operator& op);
Family family_of(Role role);
/// For a legend: "Convolution".
std::string_view to_string(Family family);

/// The role of each node, looked up once for each distinct operator. The model must outlive it.
class Roles {
 public:
  explicit Roles(const schema::Model& model);
  Role operator[](NodeId node) const { return roles_[model_->operator_id(node)]; }

 private:
  const schema::Model* model_;
  IdVector<OperatorId, Role> roles_;
};

}  // namespace onnxlens::analysis
