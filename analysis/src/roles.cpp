#include <array>
#include <onnxlens/analysis/roles.hpp>

#include "dialect.hpp"

namespace onnxlens::analysis {

Role role_of(const schema::Operator& op) { return exists(op.function) ? Role::call : dialect_of(op.format).role(op); }

Family family_of(Role role) {
  const auto within = [role](Role first, Role last) { return first <= role && role <= last; };
  if (within(Role::convolution, Role::transposed_convolution)) return Family::convolution;
  if (role == Role::matrix_product || role == Role::experts) return Family::linear;
  if (within(Role::attention, Role::rotary)) return Family::attention;
  if (role == Role::recurrent) return Family::recurrent;
  if (role == Role::embed_norm) return Family::embedding;
  if (within(Role::batch_norm, Role::skip_norm)) return Family::norm;
  if (within(Role::relu, Role::activation)) return Family::activation;
  if (within(Role::add, Role::select)) return Family::arithmetic;
  if (within(Role::pool, Role::signal)) return Family::pooling;
  if (within(Role::reshape, Role::identity)) return Family::movement;
  if (within(Role::quantize, Role::dequantize)) return Family::quantization;
  if (within(Role::constant, Role::random)) return Family::constant;
  if (within(Role::branch, Role::call)) return Family::control;
  return Family::other;
}

std::string_view to_string(Family family) {
  static constexpr std::array<std::string_view, 14> names{
      "Other",      "Convolution",  "Linear",    "Attention",     "Recurrent",    "Normalisation",     "Activation",
      "Arithmetic", "Pool, resize", "Embedding", "Data movement", "Quantization", "Constant or shape", "Control flow"};
  return names[static_cast<std::size_t>(family)];
}

Roles::Roles(const schema::Model& model) : model_(&model) {
  for (const OperatorId id : model.operators()) roles_.push_back(role_of(model.op(id)));
}

}  // namespace onnxlens::analysis
