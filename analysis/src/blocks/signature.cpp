#include "signature.hpp"

#include <algorithm>
#include <bit>
#include <onnxlens/wire/hash.hpp>

namespace onnxlens::analysis::blocks {
namespace {

using wire::hash_mix;
using wire::hash_text;

std::uint64_t attribute_hash(const schema::Model& model, const schema::Attribute& attribute) {
  std::uint64_t hash = hash_text(hash_text(hash_text(1, attribute.name), attribute.text), attribute.reference);
  hash = hash_mix(hash_mix(hash, static_cast<std::uint64_t>(attribute.integer)),
                  std::bit_cast<std::uint32_t>(attribute.number));
  for (const std::int64_t integer : attribute.integers) hash = hash_mix(hash, static_cast<std::uint64_t>(integer));
  for (const float number : attribute.numbers) hash = hash_mix(hash, std::bit_cast<std::uint32_t>(number));
  for (const std::string_view text : attribute.texts) hash = hash_text(hash, text);
  for (const TensorId id : attribute.tensors) {
    for (const std::int64_t size : model.tensor(id).dims) hash = hash_mix(hash, static_cast<std::uint64_t>(size));
  }
  return hash;
}

std::uint64_t add_constants(std::uint64_t hash, DimList dims) {
  for (const Dim dim : dims) hash = hash_mix(hash, static_cast<std::uint64_t>(dim.constant_or(-7)));
  return hash;
}

/// Each copy of a layer picks its own part from an input that stacks all their caches. Each expert picks
/// the tokens that chose its number, and each step of an unrolled loop its own row.
bool picks_own_part(const Network& network, VertexId vertex) {
  constexpr std::ptrdiff_t many = 4;  // Three would be a query, a key and a value.
  const DataGraph& graph = network.graph();
  const Use* const picked = graph.use_at(vertex, 0);
  const Role role = graph[vertex].role;
  if (picked == nullptr) return false;
  if ((role == Role::gather || role == Role::slice) && graph[picked->source].kind == VertexKind::input) return true;
  if ((role != Role::gather && role != Role::logic) || network.input(vertex, 1).integers().size() != 1) return false;
  const std::span<const VertexId> readers = graph.readers(picked->source);
  return std::ranges::count_if(readers.first(std::min<std::size_t>(readers.size(), 4 * many)),
                               [&](VertexId reader) { return graph[reader].role == role; }) >= many;
}

}  // namespace

std::uint64_t signature_of(const Network& network, VertexId vertex) {
  const schema::Model& model = network.model();
  const DataGraph& graph = network.graph();
  const NodeId node = graph[vertex].node;
  // The vertices inside an open call speak for it, whatever its function is named.
  const bool is_open_call = graph[vertex].role == Role::call && !graph.scopes_in(vertex).empty();
  std::uint64_t hash = hash_mix(0, is_open_call ? ~std::uint64_t{0} : to_index(model.operator_id(node)));
  std::uint64_t attributes = 0;  // A sum, since their order means nothing.
  // Each copy of a layer has its own state, under its own name.
  for (const AttributeId id : graph[vertex].role == Role::state ? IdRange<AttributeId>{} : model.attributes(node))
    attributes += attribute_hash(model, model.attribute(id));
  hash = hash_mix(hash_mix(hash, attributes), graph.marks(vertex).empty() ? 0 : 1);

  const std::span<const ValueId> inputs = model.wiring().inputs(node);
  for (std::uint32_t port = 0; port < inputs.size(); ++port) {
    if (!exists(inputs[port]) || graph.use_at(vertex, port) != nullptr) continue;
    const Fact& fact = network.fact(vertex, inputs[port]);
    hash = add_constants(hash_mix(hash_mix(hash, port), static_cast<std::uint64_t>(fact.type)), fact.shape);
    if (fact.type == schema::ElementType::int64 && !picks_own_part(network, vertex))
      hash = add_constants(hash, fact.integers());
  }
  return hash;
}

}  // namespace onnxlens::analysis::blocks
