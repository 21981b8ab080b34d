#pragma once

#include <cstdint>
#include <onnxlens/analysis/roles.hpp>
#include <onnxlens/schema/model.hpp>
#include <optional>

namespace onnxlens::analysis {

/// What a value depends on. A node's outputs get the highest class among what it reads.
enum class Carries : std::uint8_t {
  constant,  ///< Weights alone.
  shape,     ///< The shapes of the inputs, but not their elements.
  data,      ///< The elements of an input, or chance.
};

/// The class of every value. The inputs of bodies and functions, and undefined values, count as data.
class Flow {
 public:
  Flow(const schema::Model& model, const Roles& roles);

  Carries operator[](ValueId value) const { return exists(value) ? classes_[value] : Carries::constant; }
  [[nodiscard]] bool is_data(ValueId value) const { return (*this)[value] == Carries::data; }

  /// For one call of a function: set its inputs, then `update` its nodes in order.
  void set(ValueId value, Carries carries) { classes_[value] = carries; }
  /// Works out the class of a node's outputs from what it reads, and returns it.
  Carries update(NodeId node);

 private:
  const schema::Wiring* wiring_;
  const Roles* roles_;
  IdVector<ValueId, Carries> classes_;
};

/// The stored tensor that a value is, but for casts, dequantization and changes of layout; or none.
TensorId stored_origin(const schema::Model& model, const Roles& roles, ValueId value);

/// Whether a node looks up a table of learned positions. It reads no data, yet is part of the model's figure.
bool looks_up_positions(const schema::Model& model, const Roles& roles, const Flow& flow, NodeId node);

/// The number in a constant of one element, if the model's own file holds it.
std::optional<double> scalar_constant(const schema::Model& model, const Roles& roles, ValueId value);

}  // namespace onnxlens::analysis
