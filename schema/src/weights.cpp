#include <onnxlens/schema/weights.hpp>
#include <onnxlens/wire/checked.hpp>

namespace onnxlens::schema {

bool Weight::holds_parameters() const {
  return !tensor.dims.empty() && tensor.type != ElementType::int64 && tensor.type != ElementType::boolean &&
         tensor.type != ElementType::string;
}

bool is_weight(const Model& model, TensorId id) {
  const TensorEntry& place = model.place(id);
  if (place.role != TensorRole::attribute) return place.role == TensorRole::initializer;
  if (!exists(place.owner)) return false;
  const Operator& op = model.op(place.owner);
  return op.name == "Constant" && op.domain.empty();
}

std::vector<TensorId> weight_ids(const Model& model) {
  std::vector<TensorId> ids;
  for (const TensorId id : model.tensors()) {
    if (is_weight(model, id)) ids.push_back(id);
  }
  return ids;
}

Weight::Weight(const Model& model, TensorId stored) : id(stored), tensor(model.tensor(stored)) {
  if (tensor.storage == Storage::sparse) {
    const Weight values{model, tensor.values};
    elements = values.elements;
    bytes = wire::saturating_add(values.bytes, Weight{model, tensor.indices}.bytes);
  } else if (const std::optional<std::uint64_t> count = tensor.elements()) {
    elements = *count;
    bytes = packed_size(tensor.type, *count).value_or(tensor.external.length.value_or(tensor.stored_bytes));
  }
}

std::string_view weight_name(const Model& model, const Weight& weight) {
  const NodeId owner = model.place(weight.id).owner;
  if (!exists(owner)) return weight.tensor.name;
  const Node node = model.node(owner);
  return node.outputs.empty() ? weight.tensor.name : node.outputs[0];
}

}  // namespace onnxlens::schema
