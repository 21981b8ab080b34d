#include "tables.hpp"

#include <algorithm>
#include <onnxlens/wire/concat.hpp>

namespace onnxlens::analysis::shapes {
namespace {

template <class T>
T last_entry(const std::vector<std::pair<NodeId, T>>& entries, NodeId node) {
  const auto after = std::ranges::upper_bound(entries, node, {}, &std::pair<NodeId, T>::first);
  return after != entries.begin() && (after - 1)->first == node ? (after - 1)->second : T{};
}

schema::Type type_of(const Fact& fact) {
  schema::Type type{fact.kind, fact.type};
  if (fact.inner != nullptr) type.inner.push_back(type_of(*fact.inner));
  return type;
}

}  // namespace

FactPool::FactPool(Algebra& algebra) : algebra_(algebra) {
  intern({});
  intern({.items = algebra.list({})});
}

const Fact* FactPool::intern(const Fact& fact) {
  const auto address = [](const void* pointer) { return std::bit_cast<std::uintptr_t>(pointer); };
  std::uint64_t hash = wire::hash_mix(seed_ + static_cast<std::uint64_t>(fact.type), address(fact.shape.data()));
  hash = wire::hash_mix(hash + address(fact.inner), address(fact.value.data()) + 3 * address(fact.items.data()));
  std::uint32_t& id =
      table_.claim(hash, [&](std::uint32_t other) { return static_cast<const Fact&>(records_[other]) == fact; });
  if (id == wire::IdTable::absent) {
    id = static_cast<std::uint32_t>(records_.size());
    Record& added = records_.emplace_back(Record{fact, id});
    added.current = &added;
  }
  return &records_[id];
}

const Fact* FactPool::refresh(const Fact* fact) {
  const Record& stale = record(fact);
  stale.current = intern(mapped(*stale.current, [&](Dim dim) { return algebra_.current(dim); }));
  stale.epoch = algebra_.epoch();
  return stale.current;
}

DimList FactPool::either(DimList a, DimList b) {
  if (!a.is_known() || !b.is_known() || a.size() != b.size()) return {};
  Dims dims{a};
  for (std::size_t at = 0; at < dims.size(); ++at) {
    if (dims[at] != b[at]) dims[at] = {};
  }
  return algebra_.list(dims);
}

Fact FactPool::either(const Fact& a, const Fact& b) {
  // Both have one type, so what either knows of it holds.
  Fact joined{a.kind != schema::TypeKind::unknown ? a.kind : b.kind, schema::is_known(a.type) ? a.type : b.type};
  joined.from_data = a.from_data || b.from_data;
  joined.value_from_external = a.value_from_external || b.value_from_external;
  joined.shape_from_external = a.shape_from_external || b.shape_from_external;
  if (a.kind != b.kind) return joined;
  joined.shape = either(a.shape, b.shape);
  if (!a.is_tensor() || a.shape == b.shape) joined.value = either(a.value, b.value);
  if (a.items == b.items) joined.items = a.items;
  if (a.inner == nullptr || b.inner == nullptr) return joined;
  // An empty sequence or optional says nothing against the other's elements.
  if (a.value.at(0) == 0 || b.value.at(0) == 0) {
    joined.inner = a.value.at(0) == 0 ? b.inner : a.inner;
  } else {
    joined.inner = intern(either(*a.inner, *b.inner));
  }
  return joined;
}

}  // namespace onnxlens::analysis::shapes

namespace onnxlens::analysis {

std::string type_text(const Fact& fact) { return to_string(shapes::type_of(fact)); }

std::string to_string(const Fact& fact) {
  if (!fact.is_tensor()) return type_text(fact);
  return concat(schema::traits(fact.type).dtype, ' ', to_string(fact.shape));
}

const Fact& ShapeScope::operator[](ValueId id) const {
  static constexpr Fact nothing{};
  if (frame_ == nullptr || !exists(id)) return nothing;
  const shapes::Tables::Slot slot = frame_->tables->slot(id);
  return slot.function == frame_->function ? *frame_->facts[slot.index] : nothing;
}

ShapeScope ShapeScope::call(NodeId node) const {
  return ShapeScope{frame_ == nullptr ? nullptr : shapes::last_entry(frame_->calls, node)};
}

Dim ShapeScope::iterations(NodeId node) const {
  return frame_ == nullptr ? Dim{} : shapes::last_entry(frame_->iterations, node);
}

Shapes::Shapes(std::shared_ptr<const shapes::Tables> tables)
    : ShapeScope(&tables->frames.front()), tables_(std::move(tables)) {}

std::span<const Contradiction> Shapes::contradictions() const { return tables_->contradictions; }
std::span<const Symbol* const> Shapes::symbols() const { return tables_->symbols; }
std::span<const OperatorId> Shapes::unknown_operators() const { return tables_->unknown_operators; }

}  // namespace onnxlens::analysis
