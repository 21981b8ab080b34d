#pragma once

#include <map>
#include <onnxlens/schema/index.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <tuple>

namespace onnxlens::schema::onnx {

/// Gives each distinct operator one id.
class OperatorTable {
 public:
  explicit OperatorTable(IdVector<OperatorId, Operator>& operators) : operators_(operators) {}

  OperatorId intern(const Operator& op) {
    std::uint64_t hash = wire::hash_text(seed_, op.name);
    if (!op.domain.empty() || !op.overload.empty())
      hash = wire::hash_text(wire::hash_text(hash, op.domain), op.overload);
    std::uint32_t& id = ids_.claim(hash, [&](std::uint32_t other) {
      const Operator& known = operators_[OperatorId{other}];
      return wire::same_text(known.name, op.name) && known.domain == op.domain && known.overload == op.overload;
    });
    if (id == wire::IdTable::absent) id = to_index(operators_.add(op));
    return OperatorId{id};
  }

 private:
  IdVector<OperatorId, Operator>& operators_;
  wire::IdTable ids_{128};
  std::uint64_t seed_ = wire::table_seed();
};

/// Tells each operator which function defines it: the first, if several do.
inline void link_functions(Index& index) {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, FunctionId> defined;
  for (const FunctionId id : index.functions.ids()) {
    const Function& function = index.functions[id];
    defined.try_emplace({function.domain, function.name, function.overload}, id);
  }
  for (Operator& op : index.operators) {
    if (const auto found = defined.find({op.domain, op.name, op.overload}); found != defined.end())
      op.function = found->second;
  }
}

}  // namespace onnxlens::schema::onnx
