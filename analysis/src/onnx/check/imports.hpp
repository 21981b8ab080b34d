#pragma once

#include <cstdint>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/hash.hpp>
#include <optional>
#include <string_view>
#include <unordered_map>

namespace onnxlens::analysis::checks {

/// The opsets that a model and its functions import, and so the signature of each node. A lookup takes
/// constant time however many imports there are. Unlike `Model::opset_version`, it is as strict as the
/// standard: a function does not inherit the imports of the model.
class Imports {
 public:
  /// An operator as one function, or the main graph, sees it.
  struct Use {
    const schema::Opset* opset = nullptr;        ///< Null if its domain is not imported.
    const onnx::Signature* signature = nullptr;  ///< Null if the standard does not have it at that opset.
  };

  explicit Imports(const schema::Model& model);

  /// `scope` is none for the model's own imports.
  [[nodiscard]] const schema::Opset* find(std::string_view domain, FunctionId scope) const;
  /// The import that functions must agree with: the model's, else that of the first function with one.
  [[nodiscard]] const schema::Opset* model_wide(std::string_view domain) const;
  const Use& use(OperatorId op, FunctionId scope);

 private:
  using Table = std::unordered_map<std::string_view, const schema::Opset*, wire::TextHash>;
  struct Remembered {
    std::optional<FunctionId> scope;
    Use use;
  };

  const schema::Model& model_;
  Table own_;
  Table wide_;
  IdVector<FunctionId, Table> functions_;
  IdVector<OperatorId, Remembered> latest_;
};

}  // namespace onnxlens::analysis::checks
