#include "side.hpp"

#include <array>
#include <onnxlens/schema/weights.hpp>
#include <onnxlens/wire/hash.hpp>

#include "../weights/fingerprint.hpp"

namespace onnxlens::analysis::diff {
namespace {

template <class List>
std::uint64_t hash_numbers(std::uint64_t hash, const List& numbers) {
  return wire::hash_text(hash, wire::as_text(std::as_bytes(std::span{numbers.data(), numbers.size()})));
}

std::uint64_t hash_texts(std::uint64_t hash, std::span<const std::string_view> texts) {
  for (const std::string_view text : texts) hash = wire::hash_text(hash, text);
  return hash;
}

std::uint64_t hash_shapes(std::uint64_t hash, const schema::Type& type) {
  if (!type.shape) return type.inner.empty() ? hash : hash_shapes(hash, type.inner.front());
  for (const schema::Dimension& each : *type.shape)
    hash = wire::hash_text(wire::hash_mix(hash, each.size.value_or(-1)), each.name);
  return wire::hash_mix(hash, type.shape->size());
}

std::uint64_t hash_slicing(std::uint64_t hash, const std::optional<schema::Slicing>& slicing) {
  if (!slicing) return wire::hash_mix(hash, 0);
  return hash_numbers(hash,
                      std::array{slicing->axis, slicing->start, slicing->end, slicing->stride, slicing->part_size});
}

std::uint64_t hash_links(std::uint64_t hash, const schema::BodyLinks& links) {
  constexpr std::uint32_t none = UINT32_MAX;
  for (const schema::BodyLinks::Input& input : links.inputs) {
    hash = hash_numbers(hash, std::array{input.outer.value_or(none), input.carried_from.value_or(none)});
    hash = hash_slicing(wire::hash_mix(hash, input.counts_turns ? 1 : 0), input.slicing);
  }
  for (const schema::BodyLinks::Output& output : links.outputs)
    hash = hash_slicing(hash_numbers(hash, std::array{output.inner, output.outer}), output.slicing);
  return wire::hash_mix(hash, links.condition.value_or(none));
}

}  // namespace

Side::Side(const schema::Model& source, bool reads)
    : model(source),
      wiring(source.wiring()),
      roles(source),
      reads_weights(reads),
      stored(wiring.values().size()),
      twin_nodes(source.nodes().size(), no<NodeId>),
      twin_values(wiring.values().size(), no<ValueId>),
      twin_graphs(source.graphs().size(), no<GraphId>),
      contents_(source.tensors().size()),
      payloads_(source, weights::Payloads::Access::samples) {
  for (const ValueId id : wiring.values()) stored[id] = wiring.value(id).initializer;
  for (const TensorId id : model.tensors()) {
    const NodeId owner = model.place(id).owner;
    if (!exists(owner) || !schema::is_weight(model, id) || model.attributes(owner).size() != 1) continue;
    if (const ValueId output = wiring.output(owner); exists(output)) stored[output] = id;
  }
  for (const OperatorId id : model.operators()) {
    operator_hashes_.push_back(wire::hash_text(wire::table_seed(), model.op(id).full_name()));
  }
}

bool Side::is_structure(ValueId leaf) const {
  const schema::Weight weight = schema::describe_weight(model, stored[leaf]);
  if (!weight.tensor.dims.empty()) return !weight.holds_parameters() && weight.elements <= 1024;
  return exists(producer(leaf)) || weight.tensor.type == schema::ElementType::int64;
}

std::string_view Side::name_of(NodeId node) const {
  const schema::Node described = model.node(node);
  return described.name.empty() && !described.outputs.empty() ? described.outputs[0] : described.name;
}

std::uint64_t Side::tensor_hash(TensorId id) const {
  const schema::Tensor tensor = model.tensor(id);
  const std::uint64_t hash = hash_numbers(wire::table_seed() + static_cast<std::uint32_t>(tensor.type), tensor.dims);
  if (tensor.storage == schema::Storage::sparse) {
    return wire::hash_mix(wire::hash_mix(hash, tensor_hash(tensor.values)), tensor_hash(tensor.indices));
  }
  if (tensor.type == schema::ElementType::string) return hash_texts(hash, model.strings(id));
  const Result<wire::Bytes> data = model.data_to_read(id, tensor);
  return wire::hash_text(hash, data ? data->text() : wire::as_text(tensor.raw));
}

std::uint64_t Side::attribute_hash(AttributeId id) const {
  const schema::Attribute attribute = model.attribute(id);
  std::uint64_t hash = wire::hash_text(wire::table_seed() + static_cast<std::uint8_t>(attribute.kind), attribute.name);
  hash = wire::hash_text(wire::hash_text(hash, attribute.reference), attribute.text);
  hash = wire::hash_mix(wire::hash_mix(hash, attribute.integer), std::bit_cast<std::uint32_t>(attribute.number));
  hash = hash_texts(hash_numbers(hash_numbers(hash, attribute.numbers), attribute.integers), attribute.texts);
  for (const TensorId tensor : attribute.tensors) hash = wire::hash_mix(hash, tensor_hash(tensor));
  for (const schema::Type& type : attribute.types) hash = hash_shapes(wire::hash_text(hash, to_string(type)), type);
  for (const GraphId body : attribute.graphs) {
    if (const schema::BodyLinks* const links = model.source().body_links(body)) hash = hash_links(hash, *links);
  }
  return wire::hash_mix(hash, attribute.graphs.size());
}

std::uint64_t Side::outline(ValueId leaf) {
  return is_structure(leaf) ? content(leaf) : hash_numbers(wire::table_seed(), model.tensor(stored[leaf]).dims);
}

std::uint64_t Side::content(ValueId leaf) {
  std::uint64_t& hash = contents_[stored[leaf]];
  if (hash != 0) return hash;
  const schema::Tensor tensor = model.tensor(stored[leaf]);
  hash = hash_numbers(wire::table_seed(), tensor.dims);
  if (!reads_weights && !is_structure(leaf)) return hash;
  // Where the data is missing, the place that it had still tells weights apart.
  const Result<weights::Payload> payload = payloads_.open(stored[leaf]);
  return hash = wire::hash_mix(hash, payload ? weights::sample_hash(*payload, window_) : tensor.external.offset);
}

}  // namespace onnxlens::analysis::diff
