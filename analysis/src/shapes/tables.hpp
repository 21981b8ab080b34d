#pragma once

#include <deque>
#include <onnxlens/analysis/shapes.hpp>
#include <utility>
#include <vector>

#include "algebra.hpp"

namespace onnxlens::analysis::shapes {

/// Interns facts. Their lists must be interned in the same `Algebra`.
class FactPool {
 public:
  explicit FactPool(Algebra& algebra);

  const Fact* intern(const Fact& fact);
  [[nodiscard]] const Fact* unknown() const { return &records_.front(); }
  /// An optional input that a call leaves out.
  [[nodiscard]] const Fact* absent() const { return &records_[1]; }
  /// The number by which `Fact::items` refers to an interned fact.
  static Dim number_of(const Fact* fact) { return std::int64_t{record(fact).id}; }
  [[nodiscard]] const Fact* numbered(Dim number) const { return &records_[number.bits()]; }

  /// An interned fact in the light of all that the algebra has learnt.
  const Fact* current(const Fact* fact) {
    return record(fact).epoch == algebra_.epoch() ? record(fact).current : refresh(fact);
  }

  /// A copy with `change(dim)` for each dimension and element, inner facts included.
  template <class Change>
  Fact mapped(Fact fact, const Change& change) {
    for (DimList* list : {&fact.shape, &fact.value}) {
      if (!list->is_known() || list->is_constant()) continue;
      Dims dims{*list};
      for (Dim& dim : dims) dim = change(dim);
      *list = algebra_.list(dims);
    }
    if (fact.inner != nullptr) fact.inner = intern(mapped(*fact.inner, change));
    if (fact.items.is_known()) {
      Dims items{fact.items};
      for (Dim& item : items) item = number_of(intern(mapped(*numbered(item), change)));
      fact.items = algebra_.list(items);
    }
    return fact;
  }

  /// What holds of a value that is one or the other. Sizes that differ become unknown.
  Fact either(const Fact& a, const Fact& b);

  [[nodiscard]] std::size_t size() const { return records_.size(); }

 private:
  struct Record : Fact {
    std::uint32_t id = 0;
    mutable std::uint32_t epoch = 0;
    mutable const Fact* current = nullptr;
  };

  static const Record& record(const Fact* fact) { return *static_cast<const Record*>(fact); }
  const Fact* refresh(const Fact* fact);
  DimList either(DimList a, DimList b);

  Algebra& algebra_;
  std::uint64_t seed_ = wire::table_seed();
  wire::IdTable table_;
  std::deque<Record> records_;
};

/// The main graph or one call of a function.
struct Frame {
  const Tables* tables = nullptr;
  FunctionId function = no<FunctionId>;
  std::vector<const Fact*> facts;  ///< By `Tables::slot`.
  // Sorted by node once inference ends. A node in a loop may have several entries; the last holds.
  std::vector<std::pair<NodeId, const Frame*>> calls{};
  std::vector<std::pair<NodeId, Dim>> iterations{};
};

/// All that a `Shapes` owns.
struct Tables {
  /// Where a value's fact lies in the frames of its function.
  struct Slot {
    FunctionId function;
    std::uint32_t index;
  };

  [[nodiscard]] Slot slot(ValueId id) const { return slots.empty() ? Slot{no<FunctionId>, to_index(id)} : slots[id]; }

  Algebra algebra;
  FactPool facts{algebra};
  IdVector<ValueId, Slot> slots;  ///< Empty for a model without functions.
  std::deque<Frame> frames;       ///< The main graph's is first.
  std::vector<Contradiction> contradictions;
  std::vector<const Symbol*> symbols;
  std::vector<OperatorId> unknown_operators;
};

}  // namespace onnxlens::analysis::shapes
