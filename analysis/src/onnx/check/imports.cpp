#include "imports.hpp"

namespace onnxlens::analysis::checks {
namespace {

/// Of several imports of a domain the last holds, but one spelled "ai.onnx" never displaces "".
template <class Table>
Table import_table(const std::vector<schema::Opset>& opsets) {
  Table table;
  for (const schema::Opset& opset : opsets) {
    const schema::Opset*& entry = table[opset.domain];
    if (entry == nullptr || entry->spelled_out || !opset.spelled_out) entry = &opset;
  }
  return table;
}

template <class Table>
const schema::Opset* import_in(const Table& table, std::string_view domain) {
  const auto found = table.find(domain);
  return found == table.end() ? nullptr : found->second;
}

}  // namespace

Imports::Imports(const schema::Model& model)
    : model_(model), own_(import_table<Table>(model.header().opsets)), latest_(model.operators().size()) {
  static constexpr schema::Opset before_imports{"", 1};
  if (own_.empty() && model.header().ir_version.value_or(3) < 3) own_[""] = &before_imports;
  wide_ = own_;
  for (const FunctionId id : model.functions()) {
    functions_.push_back(import_table<Table>(model.function(id).opsets));
    wide_.insert(functions_.back().begin(), functions_.back().end());
  }
}

const schema::Opset* Imports::find(std::string_view domain, FunctionId scope) const {
  return import_in(exists(scope) ? functions_[scope] : own_, domain);
}

const schema::Opset* Imports::model_wide(std::string_view domain) const { return import_in(wide_, domain); }

const Imports::Use& Imports::use(OperatorId op, FunctionId scope) {
  Remembered& latest = latest_[op];
  if (latest.scope != scope) {
    const schema::Operator& named = model_.op(op);
    const schema::Opset* const opset = find(named.domain, scope);
    latest = {scope,
              {opset, opset == nullptr ? nullptr : onnx::find_signature(named.domain, named.name, opset->version)}};
  }
  return latest.use;
}

}  // namespace onnxlens::analysis::checks
